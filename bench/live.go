package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"
)

const (
	liveRuns   = 200
	eventEvery = 200 * time.Millisecond
)

func measureLive(l *lab) {
	measureBoardWhileLive(l.host(""), "SQLite: ")
	onPostgres(func(database string) { measureBoardWhileLive(l.host(database), "PostgreSQL: ") })

	h := l.host("")
	defer stop(h.process)
	hanging := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer hanging.Close()
	task := l.task(500, "sleep 0.01", "tp judge exact")
	for _, server := range [][2]string{{"", h.url}, {", when the server hangs", hanging.URL}} {
		run := func(flag string) float64 {
			return l.run(task, "env", "TRAPSTREET_URL="+server[1], "TRAPSTREET_API_KEY="+h.token, l.tp, "run", "--allow-unanchored", flag).seconds
		}
		l.atMost("500 cases of 10 ms with `--live` against without"+server[0], medianOf(7, func() float64 { return run("--live") / run("--no-live") }), 1.02, "×")
	}
}

// measureBoardWhileLive has each event come in a request of its own, and end a case.
func measureBoardWhileLive(h *host, engine string) {
	defer stop(h.process)
	task := h.listedTask("board", casesPerRun)
	load(clients, 2*solutions, func() { h.submit(task, casesPerRun) })

	running, end := context.WithCancel(context.Background())
	var runs sync.WaitGroup
	var events atomic.Int64
	for n := range liveRuns {
		path := "/api/v2/local-runs/" + h.call(http.MethodPut, fmt.Sprint("/api/v2/local-runs/r-", n), `{"snapshot": {"cases_total": 1000}}`).Get("run", "id").Text()
		runs.Go(func() {
			time.Sleep(rand.N(eventEvery))
			for seq, tick := 1, time.Tick(eventEvery); running.Err() == nil; seq++ {
				ack := h.call(http.MethodPost, path+"/events", fmt.Sprintf(`{"events": [{"client_seq": %d, "producer_generation": 1, "type": "case_finished",
					"payload": {"ordinal": %[1]d, "score": 1, "duration_ms": 200, "cost_usd": 0.01}}]}`, seq)).Get("ack_seq").Text()
				if ack != fmt.Sprint(seq) {
					log.Panicf("event %d was acknowledged as %s", seq, ack)
				}
				events.Add(1)
				<-tick
			}
		})
	}
	time.Sleep(time.Second)
	began, before := time.Now(), events.Load()
	for _, page := range [][2]string{{"page", "/tasks/board"}, {"API", "/api/leaderboard?task_id=board"}} {
		times := load(clients, readRequests, func() { h.call(http.MethodGet, page[1], "") })
		h.atMost(engine+"the board's "+page[0]+", p95", percentile(times, 0.95), 50, " ms")
	}
	h.atLeast(engine+"events taken meanwhile, of 1,000 a second", float64(events.Load()-before)/time.Since(began).Seconds(), 950, "/s")
	end()
	runs.Wait()
}
