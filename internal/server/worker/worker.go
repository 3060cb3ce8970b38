// Package worker runs tasks' judges and graders for the server, always in the sandbox.
//
// A worker takes jobs from the database's queue. For each it starts tp again under a policy that
// shows little but the task, and that second tp, in Inside, calls the same scoring loop as tp run.
// Only scores come back out: the rest of a result is what was submitted.
package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/env/backends"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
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
	tools    []string
}

// NewWorker returns an error where there can be no sandbox.
func NewWorker(
	ctx context.Context, options Options, h *hub.Hub, s *store.Store, fetcher *repos.Fetcher, dataDir string,
) (*Worker, error) {
	cacheDir, err := filepath.Abs(filepath.Join(dataDir, cacheName))
	if err != nil {
		return nil, err
	}
	w := &Worker{Options: options, hub: h, store: s, repos: fetcher, cacheDir: cacheDir, tools: toolDirs()}
	// Trying a job's own policy now keeps a fault of the machine from being taken for a task's.
	if _, err := backends.New(ctx, config.SandboxOn, w.policy()); err != nil {
		return nil, err
	}
	return w, os.MkdirAll(cacheDir, 0o700)
}

// Run takes jobs until ctx ends. One that is cut short then goes to another worker.
func (w *Worker) Run(ctx context.Context) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[store.GradeJob]) error {
		return w.grade(ctx, job.Args.ID)
	}))
	if w.Jobs < 1 {
		return errors.New("--workers is 0, so there is nothing to do")
	}
	defer w.repeatedly(ctx, store.Queries.QueueAbandoned)()
	var checking sync.WaitGroup
	defer checking.Wait()
	checking.Go(func() { w.keepChecking(ctx) })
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
	var judgeStderr map[string]string
	err = taskFault("its worker stopped each time that it was tried")
	if e.Attempts <= mostAttempts {
		result, judgeStderr, err = w.score(ctx, e)
	}
	if err == nil {
		slog.Info("graded", "run", id)
		return w.hub.RecordGrade(ctx, e, result, judgeStderr)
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

func (w *Worker) score(ctx context.Context, e model.Evaluation) (_ *report.Report, judgeStderr map[string]string, _ error) {
	content, err := w.store.Content(ctx, e.Version.ID)
	if err != nil {
		return nil, nil, err
	}
	answers, err := os.CreateTemp(w.cacheDir, jobPrefix+"answers-")
	if err != nil {
		return nil, nil, err
	}
	defer os.Remove(answers.Name())
	defer answers.Close()
	// Only the scores are taken from the sandbox; the rest of a result is what was submitted.
	result := &report.Report{}
	for _, c := range content.Cases {
		text, err := w.store.Answer(ctx, e.ID, c.ID)
		if err != nil {
			return nil, nil, err
		}
		var answer report.Answer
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
