package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"trapstreet/internal/testkit"
)

const (
	clients      = 16
	storedRuns   = 100_000
	solutions    = 1000
	casesPerRun  = 50
	readRequests = 3000
)

// host is a running tp serve, and an administrator of it.
type host struct {
	*lab
	home, url, token string
	flags            []string
	process          *exec.Cmd
	serial           atomic.Int64
}

func (l *lab) host(database string, flags ...string) *host {
	h := &host{lab: l, home: must(os.MkdirTemp(l.dir, "host-"))}
	h.flags = []string{"--data=" + h.home, "--database=" + database}
	h.token = strings.TrimSpace(string(must(h.tpCommand("admin", "user", "add", "ops", "--admin").Output())))
	h.serve(flags...)
	return h
}

func (h *host) serve(flags ...string) {
	h.process = h.tpCommand(append([]string{"serve", "--addr=127.0.0.1:0", "--rate-limit=0", "--allow-repo=file://" + h.dir}, flags...)...)
	h.url = must(testkit.StartServing(h.process))
}

func (h *host) tpCommand(args ...string) *exec.Cmd {
	return h.command(h.home, h.tp, append(args, h.flags...)...)
}

// stop ends a server, and returns its peak memory.
func stop(process *exec.Cmd) float64 {
	check(process.Process.Signal(syscall.SIGTERM))
	_ = process.Wait()
	return peakMegabytes(process.ProcessState)
}

func (h *host) call(method, path, body string) testkit.Reply {
	reply := testkit.Send(method, h.url+path, body, "Authorization", "Bearer "+h.token)
	if reply.Status != http.StatusOK {
		log.Panicf("%s: %d %.300s", path, reply.Status, reply.Body)
	}
	return reply
}

// register commits a task's folder, and registers it under an id.
func (h *host) register(id, dir string) testkit.Origin {
	commit := must(h.command(dir, "sh", "-c",
		"git init -q -b main && git add -A && git commit -qm task && git rev-parse HEAD").Output())
	h.call(http.MethodPost, "/api/tasks", fmt.Sprintf(`{"id": %q, "traptask_ref": "file://%s"}`, id, dir))
	return testkit.Origin{Repo: "file://" + dir, Commit: strings.TrimSpace(string(commit))}
}

func (h *host) listedTask(id string, cases int) testkit.Origin {
	var list strings.Builder
	list.WriteString("cases:\n")
	for n := 1; n <= cases; n++ {
		fmt.Fprintf(&list, "- c%d\n", n)
	}
	write(filepath.Join(h.home, id, "traptask.yaml"), list.String())
	return h.register(id, filepath.Join(h.home, id))
}

func (h *host) submit(task testkit.Origin, cases int) testkit.Reply {
	n := int(h.serial.Add(1))
	metrics := make([]string, cases)
	for i := range metrics {
		right := rand.IntN(solutions) < n%solutions
		metrics[i] = fmt.Sprintf(`{"score": %v, "agent_answer": "%d", "expected": "42", "usd_cost": 0.00%d}`,
			right, rand.Int(), n%997+1)
	}
	return h.call(http.MethodPost, "/api/submit", testkit.Report(task, task, fmt.Sprint("solution-", n%solutions), n, metrics...))
}

// load has its clients share a number of requests, and returns each one's milliseconds.
func load(clients, requests int, send func()) []float64 {
	times := make([]float64, requests)
	var next atomic.Int64
	var all sync.WaitGroup
	for range clients {
		all.Go(func() {
			for n := next.Add(1); n <= int64(requests); n = next.Add(1) {
				started := time.Now()
				send()
				times[n-1] = time.Since(started).Seconds() * 1000
			}
		})
	}
	all.Wait()
	return times
}

func onPostgres(measure func(database string)) {
	postgres := must(testkit.StartPostgres())
	defer postgres.Remove()
	measure(must(postgres.NewDatabase(context.Background())))
}

func measureSQLite(l *lab) { measureBoard(l.host(""), "SQLite: ") }

func measurePostgres(l *lab) {
	onPostgres(func(database string) { measureBoard(l.host(database), "PostgreSQL: ") })
}

func measureBoard(h *host, engine string) {
	defer func() { h.atMost(engine+"the server's memory", stop(h.process), 300, " MB") }()
	// The largest board has a fifth of the runs. The other runs are spread over eight more.
	largest := h.listedTask("largest", casesPerRun)
	for n := range 8 {
		task := h.listedTask(fmt.Sprint("task-", n), casesPerRun)
		load(clients, storedRuns/10, func() { h.submit(task, casesPerRun) })
	}
	load(clients, storedRuns/5, func() { h.submit(largest, casesPerRun) })

	const burst = 2000
	started := time.Now()
	load(clients, burst, func() { h.submit(largest, casesPerRun) })
	rate := burst / time.Since(started).Seconds()
	if board := h.call(http.MethodGet, "/api/leaderboard?task_id=largest", "").Body; !strings.Contains(board, fmt.Sprintf(`"account_runs":%d,`, storedRuns/5+burst)) {
		log.Panicf("runs were lost or doubled: %.500s", board)
	}
	h.atLeast(engine+"submissions, none lost or doubled", rate, 200, "/s")

	read := func(when string) {
		for _, page := range [][2]string{{"page", "/tasks/largest"}, {"API", "/api/leaderboard?task_id=largest"}} {
			times := load(clients, readRequests, func() { h.call(http.MethodGet, page[1], "") })
			h.atMost(engine+"the board's "+page[0]+", p95"+when, percentile(times, 0.95), 50, " ms")
		}
	}
	read("")
	arriving, done := context.WithCancel(context.Background())
	var sender sync.WaitGroup
	sender.Go(func() {
		for tick := time.Tick(50 * time.Millisecond); arriving.Err() == nil; <-tick {
			h.submit(largest, casesPerRun)
		}
	})
	read(", while 20 runs a second arrive")
	done()
	sender.Wait()

	run := h.submit(h.listedTask("long", 10_000), 10_000).Get("run", "id").Text()
	times := load(1, 11, func() { h.call(http.MethodGet, "/runs/"+run, "") })
	h.atMost(engine+"the page of a 10,000-case run", percentile(times, 0.5), 200, " ms")
}
