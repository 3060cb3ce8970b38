// Package score runs a task's judge and grader over answers. A run, tp check and a worker all
// call the one Loop, so an answer gets the same score wherever it is judged.
//
// The loop works from a journal: it does the steps that the journal lacks, and records each as it
// ends. That makes a fresh run, a resumed one, and answers that came from elsewhere the same thing
// to it. They differ only in what the journal holds at the start, and in whether there is a way to
// get the missing answers.
package score

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/parallel"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/env"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/report"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// Set is the answers of one solution to some cases of a task.
type Set struct {
	Scorer  *Scorer
	Journal *workspace.Journal
	Cases   []task.Case
	// Solve, if set, is called for a case that has no answer. It records one, or else leaves the case
	// out. The environment that it returns, if any, is closed once the case has been judged.
	Solve func(context.Context, task.Case) (env.Environment, error)
	// Around, if set, is given the steps that a case lacks, to do them or to return an error.
	Around func(c task.Case, steps func() error) error
	// OnCase, if set, hears of each case that this loop finishes, from any goroutine.
	OnCase func(report.CaseResult)
	// Keys, if set, are masked in all that the steps print, once the judge has seen the answer as it is.
	Keys *redact.Keys
	// Round puts the sets in order. Those of one round take each case in turn, so that they can be compared at any time.
	Round int
	// Ungraded leaves the grader out, for answers that are not a whole run.
	Ungraded bool
	// Done gets the cases' results and the grader's, as soon as the set has them all.
	Done func(*report.Report) error
}

// Loop scores the sets. After an error no case is begun, and
// calling it again on the same journals goes on where it stopped. A Halt stops only its own set.
func Loop(ctx context.Context, jobs Jobs, sets ...Set) error {
	type turn struct {
		*standing
		index int
	}
	standings := make([]standing, len(sets))
	var turns []turn
	for i := range sets {
		standings[i].set = &sets[i]
		for index := range max(len(sets[i].Cases), 1) { // a set without cases needs a turn to finish in
			turns = append(turns, turn{&standings[i], index})
			standings[i].turnsLeft.Add(1)
		}
	}
	if len(sets) > 1 {
		slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Or(a.set.Round-b.set.Round, a.index-b.index) })
	}
	asking := jobs.askingPool()
	err := parallel.Relay(len(turns), jobs.Cases, func(i int, makeRoom func()) error {
		return turns[i].take(ctx, turns[i].index, lane{asking, makeRoom})
	})
	if err != nil {
		return err
	}
	return haltsOf(standings)
}

// Results returns those of the cases that have no step left to do.
func (s *Set) Results() []report.CaseResult {
	collect := func(hasPassMark bool) []report.CaseResult {
		results := make([]report.CaseResult, 0, len(s.Cases))
		for _, c := range s.Cases {
			result, solved := s.Journal.Result(c.ID, hasPassMark)
			result.Tags = c.Tags
			if solved && !s.needsJudge(result) {
				results = append(results, result)
			}
		}
		return results
	}
	scored := report.Report{Cases: collect(s.mayHavePassMark())}
	if s.mayHavePassMark() && !scored.HasPassMark() {
		return collect(false)
	}
	return scored.Cases
}

// mayHavePassMark is all that can be known before every case has its score.
func (s *Set) mayHavePassMark() bool { return s.Scorer.task.Direction != report.LowerIsBetter }

func (s *Set) result(c task.Case) (result report.CaseResult, isSolved bool) {
	result, isSolved = s.Journal.Result(c.ID, s.mayHavePassMark())
	result.Tags = c.Tags
	return result, isSolved
}

func (s *Set) needsJudge(result report.CaseResult) bool {
	return result.JudgeExitCode == nil && s.Scorer.Judge != nil
}

// advance does the steps that a case still lacks.
func (s *Set) advance(ctx context.Context, c task.Case, l lane) error {
	result, solved := s.result(c)
	if solved && !s.needsJudge(result) {
		return nil
	}
	if s.Around == nil {
		return s.doSteps(ctx, c, l)
	}
	return s.Around(c, func() error { return s.doSteps(ctx, c, l) })
}

func (s *Set) doSteps(ctx context.Context, c task.Case, l lane) error {
	result, solved := s.result(c)
	var environment env.Environment
	if !solved && s.Solve != nil {
		var err error
		environment, err = s.Solve(ctx, c)
		if environment != nil {
			defer environment.Close()
		}
		if err != nil {
			return err
		}
		result, solved = s.result(c)
	}
	if !solved {
		return nil
	}
	if s.needsJudge(result) {
		if err := s.judge(ctx, c, environment, l); err != nil {
			return err
		}
		result, _ = s.result(c)
	}
	if err := s.redactAnswer(c.ID); err != nil {
		return err
	}
	if s.OnCase != nil {
		s.OnCase(result)
	}
	return nil
}

func (s *Set) redactAnswer(caseID string) error {
	if s.Keys == nil {
		return nil
	}
	step := s.Journal.Dir.Solution(caseID)
	if solved, _ := s.Journal.Steps(caseID); !solved.HoldsKey {
		return s.Keys.MaskFiles(redact.Log, step.Stderr())
	}
	if err := step.Mask(s.Keys); err != nil {
		return err
	}
	return s.Journal.Append(workspace.Entry{Event: workspace.Redacted, Case: caseID})
}

// record journals a judge's or grader's step, without keys.
func (s *Set) record(step workspace.Step, entry *workspace.Entry) error {
	if s.Keys != nil {
		if err := step.Mask(s.Keys); err != nil {
			return err
		}
		if entry.CallError != nil {
			entry.CallError.Message = s.Keys.Text(redact.Report, entry.CallError.Message)
		}
		// The file may hold a key in escaped form.
		if masked := s.Keys.JSON(redact.Report, entry.Metrics); !bytes.Equal(masked, entry.Metrics) {
			entry.Metrics = masked
			entry.StdoutBytes = int64(len(masked))
			if err := os.WriteFile(step.Stdout(), masked, 0o666); err != nil {
				return err
			}
		}
	}
	return s.Journal.Record(step, *entry)
}

func (s *Set) judge(ctx context.Context, c task.Case, solved env.Environment, l lane) error {
	defer l.toJudge(s.Scorer.Needs(c))()
	if err := ctx.Err(); err != nil {
		return err
	}
	given := c.Expected.Hash()
	wasEdited := c.Expected.Edited()
	spent := workspace.Entry{Event: workspace.Judging, Case: c.ID}
	entry, err := s.Scorer.meter.During(ctx, s.Journal, spent, s.Journal.Dir.Judge(c.ID), func(ctx context.Context, link meter.Link) (workspace.Entry, error) {
		return s.Scorer.runJudge(ctx, link, s.Journal, c, solved)
	})
	if err != nil {
		return err
	}
	entry.Event, entry.Case, entry.Given = workspace.Judged, c.ID, given
	entry.Latency, entry.Unanswered = nil, ""
	if wasEdited {
		entry.Fault = report.TaskFault
	}
	if answer, _ := s.Journal.Steps(c.ID); answer.WasMasked {
		entry.Fault = report.MaskingFault
	}
	return s.record(s.Journal.Dir.Judge(c.ID), &entry)
}

func (s *Set) finish(ctx context.Context) error {
	scored := &report.Report{Cases: s.Results()}
	if s.Scorer.grader != nil && !s.Ungraded {
		graded, err := s.grade(ctx, scored.Cases)
		if err != nil {
			return err
		}
		scored.GraderMetrics = graded.Metrics
		scored.GraderExitCode = &graded.ExitCode
		scored.GraderCost = s.Journal.Progress().Judging[""].Cost()
	}
	return s.Done(scored)
}

// grade keeps the result of a grader that has summed up these very results before.
func (s *Set) grade(ctx context.Context, results []report.CaseResult) (workspace.Entry, error) {
	given := filehash.Stream(func(w io.Writer) { _, _ = report.WriteCases(w, results) })
	if earlier := s.Journal.Progress().Graded; earlier != nil && earlier.Given == given && earlier.ExitCode == 0 {
		return *earlier, nil
	}
	entry, err := s.Scorer.Grade(ctx, s.Journal, results)
	if err != nil {
		return entry, err
	}
	if entry.CallError != nil && entry.ExitCode == 0 { // its score may rest on an answer that never came
		entry.ExitCode, entry.Metrics = report.ExitProvider, nil
		if err := s.Journal.Dir.Grader().Note(errors.New(entry.CallError.Message)); err != nil {
			return entry, err
		}
	}
	entry.Event, entry.Given = workspace.Graded, given
	err = s.record(s.Journal.Dir.Grader(), &entry)
	return entry, err
}
