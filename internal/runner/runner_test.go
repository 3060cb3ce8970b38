package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"trapstreet/internal/config"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/score"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/solvers"
	"trapstreet/internal/task"
	"trapstreet/internal/testkit"
	"trapstreet/internal/workspace"
)

// fakeSolver prints its answer to each case. It fails on those that it has none for.
type fakeSolver struct {
	answers map[string]string
	// interruptAt is a case on which it does not get its turn.
	interruptAt string

	mu  sync.Mutex
	log []string
}

var errInterrupted = errors.New("interrupted")

func (s *fakeSolver) note(event string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = append(s.log, event)
}

func (s *fakeSolver) Start(context.Context) error {
	s.note("start")
	return nil
}

func (s *fakeSolver) Close() { s.note("close") }

func (s *fakeSolver) Solve(_ context.Context, turn solvers.Turn) (solvers.Answer, error) {
	if turn.Case.ID == s.interruptAt {
		return solvers.Answer{}, errInterrupted
	}
	if len(turn.Case.Expected.Files) > 0 {
		return solvers.Answer{}, errors.New("the solver was given the expected files")
	}
	s.note(turn.Case.ID)
	text, has := s.answers[turn.Case.ID]
	answer := solvers.Answer{Result: proc.Result{StdoutBytes: int64(len(text)), Duration: time.Millisecond}}
	if !has {
		answer.ExitCode = 1
	}
	return answer, errors.Join(os.WriteFile(turn.Step.Stdout(), []byte(text), 0o666), os.WriteFile(turn.Step.Stderr(), nil, 0o666))
}

// fakeJudge takes the answer for the score.
type fakeJudge struct{ needs judges.Needs }

func (j fakeJudge) Needs(task.Case) judges.Needs { return j.needs }

func (fakeJudge) Judge(_ context.Context, turn score.Turn) (workspace.Entry, error) {
	metrics := fmt.Appendf(nil, `{"score":%s}`, cmp.Or(workspace.Head(turn.Answer.Stdout(), 100).Text, "0"))
	return workspace.Entry{Metrics: metrics, StdoutBytes: int64(len(metrics))}, os.WriteFile(turn.Step.Stdout(), metrics, 0o666)
}

var quiet = plan.UI{
	Note: func(string) {}, Warn: func(string) {},
	Direction: func(context.Context, report.Origin) report.Direction { return "" },
	Review:    func(context.Context, report.Provenance, string) error { return nil },
}

// newRequest is for a solution and a task with the cases a, b and c, whose programs the fakes replace.
func newRequest(t *testing.T) Request {
	dir := testkit.Isolate(t)
	files := map[string]string{
		"mine/trap.yaml":     "cmd: 'false'\ntasks: {t: {source: ../task}}",
		"task/traptask.yaml": "cases: [a, b, c]\njudge: {cmd: 'false'}",
	}
	for _, id := range []string{"a", "b", "c"} {
		files["task/inputs/"+id+"/question.txt"] = id
		files["task/expected/"+id+"/answer.txt"] = id
	}
	testkit.Write(t, dir, files)
	return Request{Request: plan.Request{Solutions: []string{"mine"}, Workspace: ".trap"}}
}

// execute does a batch's runs with fakes, and returns the last one.
func execute(t *testing.T, b *Batch, err error, solver *fakeSolver) (*Run, error) {
	t.Helper()
	testkit.Must(t, err)
	defer b.Close()
	for _, r := range b.Pending() {
		r.plan.Scorer.Judge = fakeJudge{}
		if r.plan.Solver != nil {
			r.plan.Solver.Solver = solver
		}
	}
	return b.Runs[len(b.Runs)-1], b.Execute(t.Context(), OnCase(func(*Run, report.CaseResult) {}))
}

func run(t *testing.T, req Request, solver *fakeSolver) (*Run, error) {
	t.Helper()
	b, err := Prepare(t.Context(), req, quiet)
	return execute(t, b, err, solver)
}

func want(t *testing.T, r *Run, err error, score float64, solver *fakeSolver, log string) {
	t.Helper()
	testkit.Must(t, err)
	if s := r.Report.Summary; *s.Score != score || !s.Complete {
		t.Errorf("the score is %v, and complete is %v; want %v", *s.Score, s.Complete, score)
	}
	if got := strings.Join(solver.log, " "); got != log {
		t.Errorf("the solver did %q, want %q", got, log)
	}
}

func allRight() *fakeSolver {
	return &fakeSolver{answers: map[string]string{"a": "1", "b": "1", "c": "1"}}
}

func TestASolverLivesOnceForAllRepeats(t *testing.T) {
	req := newRequest(t)
	req.Repeats = 2
	solver := &fakeSolver{answers: map[string]string{"a": "1", "b": "0.5", "c": "0"}}

	r, err := run(t, req, solver)
	want(t, r, err, 0.5, solver, "start a b c a b c close")
}

func TestAResumedRunSolvesOnlyWhatItLacks(t *testing.T) {
	req := newRequest(t)
	first := allRight()
	first.interruptAt = "b"
	if _, err := run(t, req, first); !errors.Is(err, errInterrupted) || !slices.Contains(first.log, "close") {
		t.Fatalf("got %v after %v", err, first.log)
	}

	req.Stored = workspace.Latest
	second := allRight()
	r, err := run(t, req, second)
	want(t, r, err, 1, second, "start b c close")
}

func TestARetryIsANewRunThatKeepsWhatPassed(t *testing.T) {
	req := newRequest(t)
	req.Note = "first try"
	first, err := run(t, req, &fakeSolver{answers: map[string]string{"a": "1", "c": "1"}})
	testkit.Must(t, err)

	req.Stored, req.RetryFailed, req.Note = workspace.Latest, true, ""
	solver := allRight()
	r, err := run(t, req, solver)
	want(t, r, err, 1, solver, "start b close")
	if info := r.Report.Run; info.Source != first.Dir.ID || info.Retries != 1 || info.Note != "first try" {
		t.Errorf("the new run is %+v", info)
	}
}

func TestRejudgingKeepsTheAnswers(t *testing.T) {
	req := newRequest(t)
	first, err := run(t, req, allRight())
	testkit.Must(t, err)

	req.Stored, req.Repeats = workspace.Latest, 2
	unused := &fakeSolver{}
	b, err := Rejudge(t.Context(), req, quiet)
	r, err := execute(t, b, err, unused)
	want(t, r, err, 1, unused, "")
	if info := r.Report.Run; info.Origin != first.Dir.ID || info.Repeat != 2 || info.Group != b.Runs[0].Dir.ID {
		t.Errorf("the second judging is %+v", info)
	}
}

func TestShardsMergeIntoAnOrdinaryRun(t *testing.T) {
	req := newRequest(t)
	var dirs []string
	for index := 1; index <= 2; index++ {
		shard := req
		shard.Shard = plan.Shard{Index: index, Count: 2}
		r, err := run(t, shard, allRight())
		testkit.Must(t, err)
		dirs = append(dirs, r.Dir.Dir)
	}

	unused := &fakeSolver{}
	b, err := Merge(t.Context(), req, dirs, quiet)
	r, err := execute(t, b, err, unused)
	want(t, r, err, 1, unused, "")
	if info := r.Report.Run; info.Shard != nil || info.MergedShards != 2 || info.Source != "" {
		t.Errorf("the merged run is %+v", info)
	}
}

func TestFailFastStartsNoFurtherCase(t *testing.T) {
	req := newRequest(t)
	req.Settings.FailFast = new(true)
	r, err := run(t, req, &fakeSolver{answers: map[string]string{"a": "1", "c": "1"}})
	testkit.Must(t, err)
	if got := r.Report.CaseIDs(); !slices.Equal(got, []string{"a", "b"}) || r.Report.Summary.Complete {
		t.Errorf("%v ran, and complete is %v", got, r.Report.Summary.Complete)
	}
}

func TestAJudgeThatNeedsTheEnvironmentCannotScoreStoredAnswers(t *testing.T) {
	p := &plan.Plan{Scorer: &score.Scorer{}, Cases: []task.Case{{CaseEntry: config.CaseEntry{ID: "a"}}}}
	for needsIt, wantsError := range map[bool]bool{true: true, false: false} {
		p.Scorer.Judge = fakeJudge{judges.Needs{Environment: needsIt}}
		if err := checkVerifiable(p); (err != nil) != wantsError {
			t.Errorf("with the environment needed (%v): %v", needsIt, err)
		}
	}
}

// A case in memory reaches a program and its judge as folders, which are gone afterwards.
func TestACaseNeedNotBeAFolder(t *testing.T) {
	req := newRequest(t)
	testkit.Write(t, ".", map[string]string{
		"mine/trap.yaml":     "cmd: cat\nstdin: question.txt\ntasks: {t: {source: ../task}}",
		"task/traptask.yaml": "cases: [a]\njudge: {cmd: sh judge.sh}",
		"task/judge.sh":      `cat "$(echo "$TRAPTASK_MANIFEST" | sed 's/.*"expected_dir":"\([^"]*\)".*/\1/')/verdict"`,
	})
	b, err := Prepare(t.Context(), req, quiet)
	testkit.Must(t, err)
	defer b.Close()
	r := b.Runs[0]
	r.plan.Cases[0].Inputs = task.InMemory(map[string]string{"question.txt": "from memory"})
	r.plan.Cases[0].Expected = task.InMemory(map[string]string{"verdict": `{"score": 0.25}`})

	testkit.Must(t, b.Execute(t.Context(), OnCase(func(*Run, report.CaseResult) {
		if left, _ := os.ReadDir(r.Dir.TempDir()); len(left) > 0 {
			t.Errorf("%v is left", left)
		}
	})))
	if answer := workspace.Head(r.Dir.Solution("a").Stdout(), 100).Text; answer != "from memory" || *r.Report.Summary.Score != 0.25 {
		t.Errorf("the answer %q scores %v", answer, *r.Report.Summary.Score)
	}
}
