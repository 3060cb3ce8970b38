// Package worker runs tasks' judges and graders for the server, always in the sandbox.
package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/sandbox"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/store"
)

// mostAttempts ends a job that keeps taking its worker down.
const mostAttempts = 4

// Options are what the operator chooses for a worker.
type Options struct {
	// Jobs is how many are done at a time.
	Jobs int
	// SetupNetwork lets setup_cmd use the network.
	SetupNetwork bool
	Timeout      time.Duration
	MemoryBytes  int64
}

// Worker grades runs and checks versions.
type Worker struct {
	Options
	hub      *hub.Hub
	store    *store.Store
	repos    *repos.Fetcher
	cacheDir string
	box      *sandbox.Box
	path     string
}

// NewWorker returns an error where there can be no sandbox.
func NewWorker(
	ctx context.Context, options Options, h *hub.Hub, s *store.Store, fetcher *repos.Fetcher, dataDir string,
) (*Worker, error) {
	w := &Worker{Options: options, hub: h, store: s, repos: fetcher}
	return w, w.buildBox(ctx, dataDir)
}

// Run takes jobs until ctx ends. One that is cut short then goes to another worker.
func (w *Worker) Run(ctx context.Context) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[store.GradeJob]) error {
		return w.grade(ctx, job.Args.ID)
	}))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[store.AdmitJob]) error {
		_, _, err := w.Admit(ctx, job.Args.VersionID)
		return err
	}))
	if w.Jobs < 1 {
		return errors.New("--workers is 0, so there is nothing to do")
	}
	defer w.repeatedly(ctx, store.Queries.QueueAbandoned)()
	for ctx.Err() == nil {
		if err := w.store.Work(ctx, workers, w.Jobs); err != nil && ctx.Err() == nil {
			slog.Warn("the queue cannot be reached", "error", err)
			time.Sleep(time.Second)
		}
	}
	return nil
}

// repeatedly makes a change several times in each lease, until the returned function is called.
func (w *Worker) repeatedly(ctx context.Context, change func(store.Queries, context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(store.Lease / 5):
			}
			if err := w.store.Write(ctx, func(q store.Queries) error { return change(q, ctx) }); err != nil && ctx.Err() == nil {
				slog.Warn("the queue cannot be reached", "error", err)
			}
		}
	})
	return func() { cancel(); running.Wait() }
}

func (w *Worker) grade(ctx context.Context, id string) error {
	var e model.Evaluation
	err := w.store.Write(ctx, func(q store.Queries) (err error) {
		if err = q.Claim(ctx, id); err == nil {
			e, err = q.Evaluation(ctx, id)
		}
		return err
	})
	if err != nil {
		return ignoreMissing(err)
	}
	defer w.repeatedly(ctx, func(q store.Queries, ctx context.Context) error { return q.Renew(ctx, id) })()

	var result *report.Report
	if err = taskFault("its worker stopped each time that it was tried"); e.Attempts <= mostAttempts {
		result, err = w.score(ctx, e)
	}
	if err == nil {
		slog.Info("graded", "run", id)
		return w.hub.RecordGrade(ctx, e, result)
	}
	slog.Warn("grading failed", "run", id, "attempt", e.Attempts, "error", err)
	if _, final := errors.AsType[taskFault](err); ctx.Err() != nil || !final && e.Attempts < mostAttempts {
		return nil // it is tried again when its lease ends
	}
	return w.hub.RecordFailure(ctx, e, err.Error())
}

func ignoreMissing(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

func (w *Worker) score(ctx context.Context, e model.Evaluation) (*report.Report, error) {
	content, err := w.store.Content(ctx, e.Version.ID)
	if err != nil {
		return nil, err
	}
	answers, err := os.CreateTemp(w.cacheDir, "answers-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(answers.Name())
	defer answers.Close()
	// Only the verdicts are taken from the sandbox; the rest of a result is what was submitted.
	result := &report.Report{}
	for _, c := range content.Cases {
		text, err := w.store.Answer(ctx, e.ID, c.ID)
		var answer model.Answer
		if err := errors.Join(err, json.Unmarshal(text, &answer)); err != nil {
			return nil, err
		}
		if _, err := answers.Write(text); err != nil {
			return nil, err
		}
		result.Cases = append(result.Cases, caseOf(answer))
	}
	if _, err := answers.Seek(0, 0); err != nil {
		return nil, err
	}
	printed, err := w.inTask(ctx, e.Version, gradeAction, answers)
	if err != nil {
		return nil, err
	}
	judged, err := report.ParseAtMost(printed, len(result.Cases))
	if err != nil || len(judged.Cases) != len(result.Cases) {
		return nil, taskFault(fmt.Sprint("the sandbox gave no result: ", err))
	}
	for i, c := range judged.Cases {
		result.Cases[i].Metrics, result.Cases[i].JudgeExitCode = c.Metrics, c.JudgeExitCode
	}
	result.GraderMetrics, result.GraderExitCode = judged.GraderMetrics, judged.GraderExitCode
	return result, nil
}

func caseOf(answer model.Answer) report.CaseResult {
	c := report.CaseResult{ID: answer.CaseID, ExitCode: answer.ExitCode, Duration: answer.Duration}
	if answer.CostUSD != nil {
		c.Cost = &report.Cost{ByModel: []report.ModelCost{}, Spend: report.Spend{USD: answer.CostUSD}, Declared: true}
	}
	return c
}
