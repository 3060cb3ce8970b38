package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/riverqueue/river"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/server/store"
	"trapstreet/internal/task"
)

const errWorkersStopped = taskFault("its worker stopped each time that it was tried")

func (w *Worker) grade(ctx context.Context, job *river.Job[store.GradeJob]) error {
	return untilDone(func() error {
		e, err := w.begin(ctx, job.Args.ID, store.Queries.BeginGrading)
		if err != nil {
			return err
		}
		return w.gradeOnce(ctx, e, job.Attempt)
	})
}

func (w *Worker) gradeOnce(ctx context.Context, e model.Evaluation, attempt int) error {
	if attempt > mostAttempts {
		return w.hub.RecordFailure(ctx, e, errWorkersStopped.Error(), true)
	}
	result, judgeStderr, err := w.score(ctx, e)
	if err == nil {
		slog.Info("graded", "run", e.ID)
		return w.hub.RecordGrade(ctx, e, result, judgeStderr)
	}
	slog.Warn("grading failed", "run", e.ID, "attempt", attempt, "error", err)
	isLasting := is[taskFault](err)
	if ctx.Err() != nil || !isLasting && attempt < mostAttempts {
		return errTryAgain
	}
	return w.hub.RecordFailure(ctx, e, err.Error(), !isLasting || errors.Is(err, errOtherTerms))
}

// score grades the cases that count. If those are hidden, an entry's practice gets its verdicts too.
func (w *Worker) score(ctx context.Context, e model.Evaluation) (_ *report.Report, judgeStderr map[string]string, _ error) {
	if !e.Kind.IsRunOnSite() {
		content, err := w.store.Content(ctx, e.Version.ID)
		if err != nil {
			return nil, nil, err
		}
		return w.judge(ctx, e, content.CaseIDs())
	}
	cases, err := w.casesOf(ctx, e, "")
	if err != nil {
		return nil, nil, err
	}
	if e.Kind == rank.RunOnSite && e.Header.HiddenCases {
		practice, _, err := w.judge(ctx, e, task.IDs(cases.public))
		if err == nil {
			err = w.store.Write(ctx, func(q store.Queries) error { return q.SetPractice(ctx, e.ID, practice.Cases) })
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return w.judge(ctx, e, task.IDs(cases.scoredIn(e.Kind)))
}

func (w *Worker) judge(ctx context.Context, e model.Evaluation, ids []string) (_ *report.Report, judgeStderr map[string]string, _ error) {
	answers, err := os.CreateTemp(w.cacheDir, jobPrefix+"answers-")
	if err != nil {
		return nil, nil, err
	}
	defer os.Remove(answers.Name())
	defer answers.Close()
	if _, err := answers.Write(jsonval.Of(ids)); err != nil {
		return nil, nil, err
	}
	// Only the scores are taken from the sandbox; the rest of a result is what was submitted.
	result := &report.Report{}
	for _, id := range ids {
		text, err := w.store.Answer(ctx, e.ID, id)
		if err != nil {
			return nil, nil, err
		}
		var answer model.Solved
		if err := json.Unmarshal(text, &answer); err != nil {
			return nil, nil, err
		}
		if _, err := answers.Write(text); err != nil {
			return nil, nil, err
		}
		result.Cases = append(result.Cases, answer.Result())
	}
	printed, err := w.inTask(ctx, e.Version, gradeAction, answers.Name())
	if err != nil {
		return nil, nil, err
	}
	judged, err := report.ParseAtMost(printed, len(result.Cases))
	if err != nil || len(judged.Cases) != len(result.Cases) {
		return nil, nil, taskFault(fmt.Sprint("the sandbox gave no result: ", err))
	}
	for i, c := range judged.Cases {
		result.Cases[i].Metrics = c.Metrics
		result.Cases[i].JudgeExitCode = c.JudgeExitCode
	}
	result.GraderMetrics = judged.GraderMetrics
	result.GraderExitCode = judged.GraderExitCode
	err = json.Unmarshal(jsonval.Value(printed).Get("judge_stderr"), &judgeStderr)
	return result, judgeStderr, err
}
