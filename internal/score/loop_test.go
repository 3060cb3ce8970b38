package score

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/testkit"
	"trapstreet/internal/workspace"
)

// newSet has three cases, and a judge and grader that note each of their runs in the task's log.
func newSet(t *testing.T) (set Set, log func() string) {
	dir := paths.Resolved(t.TempDir())
	testkit.Write(t, dir, map[string]string{
		"traptask.yaml": "cases: [a, b, c]\njudge: {cmd: sh judge.sh}\ngrader: {cmd: sh grader.sh}",
		"judge.sh":      `echo judge >> log; cat "$(echo "$TRAPTASK_MANIFEST" | sed 's/.*"stdout":"\([^"]*\)".*/\1/')"`,
		"grader.sh":     `echo grader >> log; echo '{"score": 7}'`,
	})
	loaded, err := task.Load(dir)
	testkit.Must(t, err)
	scorer, problems := NewScorer(t.Context(), loaded, testkit.Env(dir))
	testkit.Must(t, problems.Err())
	journal, err := workspace.RunDir{Dir: dir + "/run"}.OpenJournal(t.Context())
	testkit.Must(t, err)
	t.Cleanup(journal.Close)
	set = Set{Scorer: scorer, Journal: journal, Cases: loaded.List(loaded.Cases), Done: func(*report.Report) error { return nil }}
	return set, func() string { return strings.Join(strings.Fields(workspace.Head(dir+"/log", 1000).Text), " ") }
}

func TestOnlyAnsweredCasesAreJudged(t *testing.T) {
	set, _ := newSet(t)
	testkit.Must(t, set.Journal.PutAnswer(report.Answer{CaseID: "c", Stdout: "not JSON"}))
	testkit.Must(t, set.Journal.PutAnswer(report.Answer{CaseID: "a", Stdout: `{"score": 0.5}`}))
	var scored *report.Report
	set.Done = func(r *report.Report) error { scored = r; return nil }
	testkit.Must(t, Loop(t.Context(), FixedJobs(2), set))
	if score, _ := scored.Cases[0].Score(); !slices.Equal(scored.CaseIDs(), []string{"a", "c"}) || score != 0.5 ||
		*scored.Cases[1].JudgeExitCode != report.ExitNotJSON || string(scored.GraderMetrics) != `{"score":7}` {
		t.Errorf("got %s", scored.JSON())
	}
}

func TestALoopThatStoppedRepeatsNoStep(t *testing.T) {
	set, log := newSet(t)
	stop := errors.New("stop")
	failure := stop
	set.Solve = func(_ context.Context, c task.Case) (env.Environment, error) {
		if c.ID == "b" && failure != nil {
			return nil, failure
		}
		return nil, set.Journal.PutAnswer(report.Answer{CaseID: c.ID, Stdout: "1"})
	}
	if err := Loop(t.Context(), FixedJobs(1), set); !errors.Is(err, stop) || log() != "judge" {
		t.Fatalf("got %v after %q", err, log())
	}
	failure = nil
	for range 2 {
		testkit.Must(t, Loop(t.Context(), FixedJobs(1), set))
	}
	if log() != "judge judge judge grader" {
		t.Errorf("ran %q", log())
	}
}

type closing struct {
	env.Environment
	onClose func()
}

func (c closing) Close() { c.onClose() }

func TestTheSolutionsEnvironmentStaysOpenForTheJudge(t *testing.T) {
	set, log := newSet(t)
	atClose := "never closed"
	set.Cases, set.Ungraded = set.Cases[:1], true
	set.Solve = func(_ context.Context, c task.Case) (env.Environment, error) {
		return closing{onClose: func() { atClose = log() }}, set.Journal.PutAnswer(report.Answer{CaseID: c.ID, Stdout: "1"})
	}
	testkit.Must(t, Loop(t.Context(), FixedJobs(1), set))
	if atClose != "judge" || log() != "judge" {
		t.Errorf("closed after %q, and ran %q", atClose, log())
	}
}

// crowdJudge notes the most cases that it had at once.
type crowdJudge struct{ now, most *atomic.Int32 }

func (crowdJudge) Needs(task.Case) judges.Needs { return judges.Needs{Processor: true} }

func (j crowdJudge) Judge(context.Context, Turn) (workspace.Entry, error) {
	defer j.now.Add(-1)
	if now := j.now.Add(1); int(now) > runtime.GOMAXPROCS(0) {
		j.most.Store(now)
	}
	time.Sleep(2 * time.Millisecond)
	return workspace.Entry{Metrics: []byte("1")}, nil
}

func TestNoMoreTestsRunThanThereAreCores(t *testing.T) {
	set, _ := newSet(t)
	judge := crowdJudge{new(atomic.Int32), new(atomic.Int32)}
	set.Scorer.Judge, set.Cases = judge, nil
	for i := range 8 * runtime.GOMAXPROCS(0) {
		set.Cases = append(set.Cases, task.Case{CaseEntry: config.CaseEntry{ID: strconv.Itoa(i)}})
		testkit.Must(t, set.Journal.PutAnswer(report.Answer{CaseID: strconv.Itoa(i)}))
	}
	testkit.Must(t, Loop(t.Context(), FixedJobs(256), set))
	if judge.most.Load() != 0 || len(set.Results()) != len(set.Cases) {
		t.Errorf("%d ran at once, and %d were judged", judge.most.Load(), len(set.Results()))
	}
}
