package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"golang.org/x/time/rate"
)

// measurePacing runs at default flags against a provider that takes a second, and allows a number of calls a second, and as many at once.
func measurePacing(l *lab) {
	const cases, perSecond = 1319, 20
	allowance := rate.NewLimiter(perSecond, perSecond)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if allowance.Allow() {
			answerAfter(time.Second, w, r)
			return
		}
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer server.Close()
	dir := must(os.MkdirTemp(l.dir, "pacing-"))
	rows := []byte("question,answer\n")
	for n := range cases {
		rows = fmt.Appendf(rows, "What is %d less %d?,18\n", n+18, n)
	}
	write(dir+"/cases.csv", string(rows))
	l.run(dir, l.tp, "import", "cases.csv", "task")
	taken := l.run(dir, l.tp, "run", "task", "--model", "any@"+server.URL, "--min-score", "1")
	const least = float64(cases-perSecond)/perSecond + 1
	l.atMost("1,319 cases at 20 calls a second, against the least time", taken.seconds/least, 1.15, "×")
}
