package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/testkit"
)

// contest is an admitted task.
type contest struct {
	*host
	task     testkit.Origin
	revision string
	cases    int
}

func (h *host) admit(id string, cases int, judge string) contest {
	task := h.register(id, h.task(cases, "true", judge))
	check(h.tpCommand("admin", "task", "admit", id).Run())
	return contest{h, task, h.call(http.MethodGet, "/api/tasks/"+id, "").Get("revision_id").Text(), cases}
}

func (c contest) enter() string {
	id := c.call(http.MethodPost, "/api/v2/evaluations",
		fmt.Sprintf(`{"revision_id": %q, "client_run_id": "%d", "publish": true, "provenance": {"solution": %s}}`,
			c.revision, c.serial.Add(1), jsonval.Of(c.task))).Get("run", "id").Text()
	answers := make([]string, c.cases)
	for i := range answers {
		answers[i] = fmt.Sprintf(`{"case_id": "c%d", "answer": "wait"}`, i+1)
	}
	c.call(http.MethodPost, "/api/v2/runs/"+id+"/submissions", `{"cases_results": [`+strings.Join(answers, ",")+`]}`)
	return id
}

// drain submits this number of runs, and returns the seconds until all are graded.
func (c contest) drain(runs int) float64 {
	started := time.Now()
	ids := make([]string, runs)
	for i := range ids {
		ids[i] = c.enter()
	}
	for _, id := range ids {
		for c.call(http.MethodGet, "/api/v2/runs/"+id, "").Get("run", "status").Text() != "graded" {
			time.Sleep(20 * time.Millisecond)
		}
	}
	return time.Since(started).Seconds()
}

func measureGrading(l *lab) {
	const cases = 200
	task := l.task(cases, "true", echoJudge)
	write(task+"/solution/trap.yaml", "cmd: 'true'\ntasks: {t: {source: ..}}")
	l.atMost("Added to a process by the sandbox", medianOf(3, func() float64 {
		boxed := l.run(task, l.tp, "run", "solution", "--sandbox")
		bare := l.run(task, l.tp, "run", "solution")
		return (boxed.seconds - bare.seconds) / cases * 1000
	}), 15, " ms")

	alone := l.host("")
	quick := alone.admit("quick", 100, "tp judge number")
	l.atMost("Grading 100 cases with a built-in judge", medianOf(5, func() float64 { return quick.drain(1) }), 3, " s")
	stop(alone.process)

	onPostgres(func(database string) {
		h := l.host(database, "--workers=0", "--daily-quota=0")
		defer stop(h.process)
		waiting := h.admit("waiting", 1, `sh -c 'grep -qrs wait /work/run && sleep 1; echo {}'`)
		var took [2]float64
		for i := range took {
			worker := l.command(l.dir, l.tp, "worker", "--database="+database, "--data="+must(os.MkdirTemp(l.dir, "worker-")))
			check(worker.Start())
			defer stop(worker)
			waiting.drain(4) // so that each has fetched the task
			took[i] = waiting.drain(24)
		}
		l.atLeast("Two workers against one, on jobs that wait", took[0]/took[1], 1.8, "×")
	})
}
