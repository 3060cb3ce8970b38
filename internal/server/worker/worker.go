// Package worker runs tasks' judges and entrants' solutions for the server, always in the sandbox.
//
// A worker takes jobs from the database's queue. To grade, it starts tp again under a policy that
// shows little but the task, and that second tp, in Inside, calls the same scoring loop as tp run.
// Only scores come back out: the rest of a result is what was submitted.
//
// To run an entry, it builds the commit in sandboxes, and has the runner put each case to it in another.
// The answers are stored as if they had been submitted, and graded by a job of their own.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/riverqueue/river"

	"trapstreet/internal/config"
	"trapstreet/internal/env/backends"
	"trapstreet/internal/model"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/store"
)

// mostAttempts ends a job that keeps taking its worker down.
const mostAttempts = 4

// errTryAgain stands for an error that may pass. The queue keeps what it is told, and the error itself may quote hidden files.
var errTryAgain = errors.New("this attempt failed; the worker's log says why")

// Options are what the operator chooses for a worker.
type Options struct {
	// Jobs is how many are done at a time.
	Jobs int
	// SetupNetwork lets setup_cmd use the network.
	SetupNetwork bool
	Timeout      time.Duration
	MemoryBytes  int64
	// PythonIndex and NPMIndex are where entries' dependencies come from. Without one, they can have none of that language.
	PythonIndex, NPMIndex string
}

// Worker checks versions, runs entries and grades runs.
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
	for _, index := range []string{options.PythonIndex, options.NPMIndex} {
		if address, err := url.Parse(index); index != "" && (err != nil || address.Host == "" || address.User != nil) {
			return nil, errors.New("an index must be an address with no password, as entries can read it\nfor one that needs a login, name a mirror of it")
		}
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
	if w.Jobs < 1 {
		return errors.New("--workers is 0, so there is nothing to do")
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(w.grade))
	river.AddWorker(workers, river.WorkFunc(w.checkVersion))
	river.AddWorker(workers, river.WorkFunc(w.solve))
	river.AddWorker(workers, river.WorkFunc(w.advanceFinal))
	for ctx.Err() == nil {
		if err := w.store.Work(ctx, workers, w.Jobs); err != nil && ctx.Err() == nil {
			slog.Warn("the queue cannot be reached", "error", err)
			time.Sleep(time.Second)
		}
	}
	return nil
}

// begin moves an evaluation on to a job's status, and reads it as it then is.
func (w *Worker) begin(ctx context.Context, id string, moveOn func(store.Queries, context.Context, string) error) (e model.Evaluation, err error) {
	err = w.store.Write(ctx, func(q store.Queries) (err error) {
		if err = moveOn(q, ctx, id); err == nil {
			e, err = q.Evaluation(ctx, id)
		}
		return err
	})
	return e, err
}

func is[E error](err error) bool {
	_, isOne := errors.AsType[E](err)
	return isOne
}

// untilDone repeats a step until it finds nothing to do. Its result is discarded when the version changes meanwhile.
func untilDone(step func() error) error {
	for {
		if err := step(); errors.Is(err, store.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (w *Worker) advanceFinal(ctx context.Context, job *river.Job[store.FinalJob]) error {
	isDone, err := w.hub.AdvanceFinal(ctx, job.Args.VersionID)
	if err == nil && !isDone {
		return river.JobSnooze(time.Second)
	}
	return err
}
