package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"

	"trapstreet/internal/author/check"
	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/env"
	"trapstreet/internal/env/host"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/report"
	"trapstreet/internal/score"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// InsideCommand is the hidden command that a worker starts in the sandbox.
const InsideCommand = "in-sandbox"

// What it can be asked to do.
const (
	setUpAction     = "setup"
	checkAction     = "check"
	gradeAction     = "grade"
	questionsAction = "questions"
)

// Inside is a worker's half within the sandbox. It prints its result as JSON.
func Inside(ctx context.Context, action, taskDir string, stdin io.Reader, stdout, stderr io.Writer) error {
	if os.Getenv("HOME") != workDir+"/home" {
		return errors.New("this command is for a worker's own use")
	}
	if err := os.Mkdir(os.Getenv("HOME"), 0o700); err != nil {
		return err
	}
	if action == checkAction || action == gradeAction {
		if err := filecopy.Tree(sourceDir, repoDir); err != nil {
			return err
		}
	}
	vars := env.Vars(os.Environ())
	t, err := task.Open(taskDir)
	if err != nil {
		return err
	}
	var result any
	switch action {
	case setUpAction:
		return host.SetUp(ctx, t.Setup, t.Dir, vars, func(text string) { _, _ = fmt.Fprintln(stderr, text) }, stderr)
	case questionsAction:
		return t.WriteQuestions(questionsDir)
	case checkAction:
		result, err = checkOnSite(ctx, t, vars)
	default:
		result, err = judgeAll(ctx, t, vars, workspace.RunDir{Dir: workDir + "/run"}, json.NewDecoder(stdin))
	}
	if err == nil {
		_, err = stdout.Write(jsonval.Of(result))
	}
	return err
}

// checkOnSite is tp check, for a place that is sent answers alone.
func checkOnSite(ctx context.Context, t *task.Task, vars env.Vars) (*check.Checked, error) {
	if t.HasEnvironments() {
		return nil, errors.New("its verifiers score the state of a container on the entrant's machine, which a server is not sent and so cannot grade")
	}
	if scorer, _ := score.NewScorer(ctx, t, vars); scorer.NeedsOfAny().Transcript {
		return nil, errors.New("the judge reads transcripts, which a server cannot tell from invented ones and so does not grade")
	}
	return check.Check(ctx, t.Dir, vars, check.Options{EveryCase: true})
}

// judged is a report, with the end of the judge's stderr on each case.
type judged struct {
	*report.Report
	Stderr map[string]string `json:"judge_stderr"`
}

const stderrBytes, allStderrBytes = 4000, 4 << 20

// judgeAll is tp run without the solution. The ids of the cases to judge come first, and then their answers.
func judgeAll(ctx context.Context, t *task.Task, vars env.Vars, dir workspace.RunDir, answers *json.Decoder) (result judged, err error) {
	scorer, problems := score.NewScorer(ctx, t, vars)
	if len(problems) > 0 {
		return result, problems
	}
	journal, err := dir.OpenJournal(ctx)
	if err != nil {
		return result, err
	}
	defer journal.Close()
	var ids []string
	if err := answers.Decode(&ids); err != nil {
		return result, err
	}
	isWanted := setOf(ids)
	t.Cases = slices.DeleteFunc(t.Cases, func(c task.Case) bool { return !isWanted[c.ID] })
	for _, c := range t.Cases {
		var answer report.Answer
		if err := answers.Decode(&answer); err != nil || answer.CaseID != c.ID {
			return result, errors.New("the task's cases are not the ones that were registered")
		}
		if err := journal.PutAnswer(answer); err != nil {
			return result, err
		}
	}
	// One at a time, as tp run does, unless the judge is known to share nothing.
	sharesNothing := !slices.ContainsFunc(t.Cases, func(c task.Case) bool { return scorer.Needs(c).TaskCode })
	jobs := 1
	if sharesNothing {
		jobs = runtime.NumCPU()
	}
	defer proc.Supervise()()
	result.Stderr = map[string]string{}
	var mu sync.Mutex
	err = score.Loop(ctx, score.FixedJobs(jobs), score.Set{
		Scorer: scorer, Journal: journal, Cases: t.List(t.Cases),
		OnCase: func(c report.CaseResult) {
			said := workspace.Tail(journal.Dir.Judge(c.ID).Stderr(), int64(min(stderrBytes, allStderrBytes/len(t.Cases))))
			// The disk is held in memory, where the smallest file takes a page. A task's own judge may come back to a case.
			if sharesNothing {
				_ = os.RemoveAll(string(journal.Dir.Solution(c.ID)))
				_ = os.RemoveAll(string(journal.Dir.Judge(c.ID)))
			}
			if said.Text != "" {
				mu.Lock()
				defer mu.Unlock()
				result.Stderr[c.ID] = said.Text
			}
		},
		Done: func(scored *report.Report) error {
			result.Report = scored
			return nil
		},
	})
	return result, err
}

func setOf(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}
