// Package checks scores a case by the checks in its traptask.yaml. Each kind of check is one type in a file of its own, and a
// row in the table of kinds; every built-in judge is one too.
//
// A check that the answer fails is a line with a reason. One that could not run is an error, so that it never passes under not.
package checks

import (
	"context"
	"maps"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// kind is a check with its value and options. It is safe for concurrent use.
type kind interface {
	about() about
	run(context.Context, Input, subject) (verdict, error)
}

// about is what a kind says of itself.
type about struct {
	judges.Needs
	// asks names the model that it asks, and reads the task's files that are part of it.
	asks  string
	reads []string
	// threshold is the least score that passes, where that is not 1.
	threshold float64
	// isWhole is set when it is about the case as a whole, and never about each reply in turn.
	isWhole bool
}

// verdict is a kind's score, from 0 to 1, before not and the threshold.
type verdict struct {
	score  float64
	reason string
	// isGraded is set where the reason is worth reading also for full marks.
	isGraded bool
	doubt    report.Doubt
	// isUnseen fails the check also under not.
	isUnseen bool
}

func passUnless(mismatch string) verdict {
	if mismatch != "" {
		return verdict{reason: mismatch}
	}
	return verdict{score: 1}
}

// Input is a solution's work on a case.
type Input struct {
	// Judged is what a built-in judge would be given.
	Judged judges.Input
	Answer workspace.Step
	Solved report.CaseResult
	// RunProgram runs a judge program on a text in place of the solution's stdout, and returns what it printed.
	RunProgram func(_ context.Context, _ *env.Program, answer string) (jsonval.Value, error)
}

// subject is what one check looks at: a reply, or the part that its "of" names.
type subject struct {
	text, reply string
	// part is that part as JSON.
	part    jsonval.Value
	data    jsonval.Value
	seconds float64
	// messages is the conversation up to the reply, and turn its number. They are zero for one question alone.
	messages []config.Message
	turn     int
}

// List is a task's checks.
type List struct {
	task    *task.Task
	setting judges.Setting
	// compiled has the latest checks by their text. Keeping all of a large task's would take far more memory than their text does.
	compiled *lru.Cache[string, *check]
	needs    map[string]judges.Needs
	reads    map[string]bool
}

const mostCompiled = 256

// mostProblems ends the search, as one mistake in the checks of every case is made for each.
const mostProblems = 200

// New finds all that would keep a task's checks from running.
func New(ctx context.Context, t *task.Task, setting judges.Setting) (*List, config.Problems) {
	l := &List{task: t, setting: setting, needs: make(map[string]judges.Needs, len(t.Cases)), reads: map[string]bool{}}
	l.compiled, _ = lru.New[string, *check](mostCompiled)
	var problems config.Problems
	failed := map[config.Pos]bool{}
	for _, c := range t.Cases {
		if c.Inline == nil {
			c = t.List([]task.Case{c})[0] // for its variables
		}
		if len(l.of(c)) == 0 {
			problems = append(problems, c.Pos.Problem("case %q has no checks, so any answer would pass\nadd one, or skip the case", c.ID))
		}
		for _, written := range l.of(c) {
			if failed[written.Pos] {
				continue
			}
			compiled, err := l.compile(ctx, written, c)
			if err != nil {
				failed[written.Pos] = true
				problems = append(problems, written.Pos.Problem("%v", err))
				continue
			}
			l.note(c, compiled.kind.about())
		}
		if len(problems) >= mostProblems {
			break
		}
	}
	return l, problems
}

func (l *List) of(c task.Case) []config.Check { return slices.Concat(l.task.Checks, c.Checks) }

func (l *List) note(c task.Case, a about) {
	l.needs[c.ID] = l.needs[c.ID].Or(a.Needs)
	for _, name := range a.reads {
		l.reads[name] = true
	}
}

// Needs is all that a case's checks need.
func (l *List) Needs(c task.Case) judges.Needs { return l.needs[c.ID] }

// Reads names the task's files that are part of its checks, by their paths from its folder.
func (l *List) Reads() []string { return slices.Sorted(maps.Keys(l.reads)) }

// Asks names a model for each call that a case's checks make.
func (l *List) Asks(c task.Case) (models []string) {
	for _, written := range l.of(c) {
		if compiled, err := l.compile(context.Background(), written, c); err == nil && compiled.kind.about().asks != "" {
			models = append(models, compiled.kind.about().asks)
		}
	}
	return models
}
