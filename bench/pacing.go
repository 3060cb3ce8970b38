package main

import (
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"golang.org/x/time/rate"

	"trapstreet/internal/testkit"
)

// measurePacing runs against a provider that allows a number of calls a second, and as many at once.
func measurePacing(l *lab) {
	const cases, perSecond = 200, 5
	allowance := rate.NewLimiter(perSecond, perSecond)
	answer := testkit.Provider()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if allowance.Allow() {
			answer.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer server.Close()
	task := l.task(cases, l.tp+" shape direct --model gpt-5", l.tp+" judge number")
	run := l.command(task, l.tp, "run", "-j", "50", "--min-score", "1")
	started := time.Now()
	run.Env = append(run.Env, "OPENAI_BASE_URL="+server.URL, "OPENAI_API_KEY=key")
	if out, err := run.CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	const least = (cases - perSecond) / perSecond
	l.atMost("200 cases at 5 calls a second, `-j 50`, against the least time", time.Since(started).Seconds()/least, 1.3, "×")
}
