package main

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"trapstreet/internal/testkit"
)

// standInUSD is what a call to testkit.Provider costs, for the model of these tasks.
const standInUSD = 0.002

// arena is a server whose provider takes its time, and counts its calls.
type arena struct {
	*host
	provider *httptest.Server
	calls    atomic.Int64
	delay    atomic.Int64
}

func (l *lab) arena(database string) *arena {
	a := &arena{}
	answering := testkit.Provider()
	a.provider = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.calls.Add(1)
		time.Sleep(time.Duration(a.delay.Load()))
		answering.ServeHTTP(w, r)
	}))
	a.host = l.host(database, "--workers=0", "--daily-quota=0")
	check(a.tpCommand("admin", "credit", "ops", "10000").Run())
	return a
}

func (a *arena) vars() []string {
	return []string{"ANTHROPIC_BASE_URL=" + a.provider.URL, "ANTHROPIC_API_KEY=the-hosts-own-key", "TRAPSTREET_API_KEY=" + a.token}
}

func (a *arena) startWorker() (stopIt func()) {
	worker := a.tpCommand("worker", "--workers=1")
	worker.Env = append(worker.Env, a.vars()...)
	check(worker.Start())
	return func() { stop(worker) }
}

// contest registers and admits a task, with a solution in the same repository.
func (a *arena) contest(id string, cases int) (dir string) {
	dir = must(os.MkdirTemp(a.dir, "contest-"))
	var text strings.Builder
	text.WriteString("site_runs: {models: [claude-haiku-4-5], budget_usd: 5}\ncases:\n")
	for i := range cases {
		fmt.Fprintf(&text, "  - {id: c%d, input: word%[1]d, checks: [exact: word%[1]d]}\n", i)
	}
	write(dir+"/traptask.yaml", text.String())
	write(dir+"/solution/trap.yaml", "cmd: tp shape direct --model claude-haiku-4-5\ntasks: {t: {source: ..}}")
	a.register(id, dir)
	check(a.tpCommand("admin", "task", "admit", id).Run())
	return dir
}

func (a *arena) timed(args ...string) float64 {
	command := a.command(a.home, a.tp, args...)
	command.Env = append(command.Env, a.vars()...)
	started := time.Now()
	if printed, err := command.CombinedOutput(); err != nil {
		check(fmt.Errorf("%w: %s", err, printed))
	}
	return time.Since(started).Seconds()
}

func (a *arena) enter(id, dir string, flags ...string) float64 {
	return a.timed(append([]string{"submit", "--run-on-site", "--server", a.url, "--to", id, "git+file://" + dir + "#subdirectory=solution"}, flags...)...)
}

func (a *arena) charged() float64 {
	printed := string(must(a.tpCommand("admin", "credit", "ops", "0").CombinedOutput()))
	return 10000 - must(strconv.ParseFloat(strings.TrimSpace(printed[strings.LastIndexByte(printed, '$')+1:]), 64))
}

func measureSiteRuns(l *lab) {
	a := l.arena("")
	stopWorker := a.startWorker()
	for _, size := range []struct {
		cases int
		delay time.Duration
	}{{100, 500 * time.Millisecond}, {1000, 0}, {4, 500 * time.Millisecond}} {
		id := fmt.Sprint("cases-", size.cases)
		dir := a.contest(id, size.cases)
		a.delay.Store(int64(size.delay))
		l.atMost(fmt.Sprintf("On site against a local sandbox, %d cases, %v a call", size.cases, size.delay), medianOf(3, func() float64 {
			local := a.timed("run", dir+"/solution", "--allow-unanchored", "--sandbox=proxy-only", "-j", "4", "-w", must(os.MkdirTemp(a.dir, "runs-")))
			return a.enter(id, dir) / local
		}), 1.2, "×")
	}
	stopWorker()
	stop(a.process)
	a.provider.Close()

	onPostgres(func(database string) {
		a := l.arena(database)
		defer a.provider.Close()
		defer stop(a.process)
		a.delay.Store(int64(2 * time.Second))
		dir := a.contest("waiting", 4)
		drain := func(workers int) float64 {
			for range 16 {
				a.enter("waiting", dir, "--wait=0.001")
			}
			before, started := a.graded(), time.Now()
			for range workers {
				defer a.startWorker()()
			}
			for a.graded() < before+16 {
				time.Sleep(50 * time.Millisecond)
			}
			return time.Since(started).Seconds()
		}
		l.atLeast("Four workers against one, on 16 waiting entries", drain(1)/drain(4), 3.5, "×")
		l.atMost("Charges that differ from the provider's count", math.Round(math.Abs(a.charged()/standInUSD-float64(a.calls.Load()))*1000)/1000, 0, " calls")
	})
}

func (a *arena) graded() float64 {
	runs, _ := a.call(http.MethodGet, "/api/leaderboard?task_id=waiting", "").Get("entries").At("0.runs").Number()
	return runs
}
