package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// handIn sends a run's answers as its cases end. A server takes one answer to a case, so those that a
// retry may yet replace are left to tp submit.
type handIn struct {
	sheet     answerSheet
	clientID  string
	wasMasked func(caseID string) bool

	mu      sync.Mutex
	waiting []report.CaseResult
	// final is the run's report, once it has one.
	final *report.Report
}

// whyNotGradable finds what can be known without asking the server.
func whyNotGradable(run Underway) error {
	switch r := run.Report; {
	case !r.Provenance.Task.Anchored():
		return errors.New("the task is not anchored to a commit")
	case len(run.Selected) < r.Run.CasesTotal:
		return fmt.Errorf("the run has %d of the task's %d cases, and a server grades only whole runs", len(run.Selected), r.Run.CasesTotal)
	}
	return nil
}

func newHandIn(c *Client, clientID string, run Underway) *handIn {
	h := &handIn{sheet: answerSheet{client: c, run: run.FinishedRun}, clientID: clientID + model.SiteSuffix, wasMasked: run.WasMasked}
	for _, result := range run.Report.Cases {
		h.add(result)
	}
	return h
}

func mayBeRetried(c report.CaseResult) bool { return c.ExitCode != 0 || c.Fault != "" }

func (h *handIn) add(c report.CaseResult) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !mayBeRetried(c) {
		h.waiting = append(h.waiting, c)
	}
}

func (h *handIn) finish(r *report.Report) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.final = r
}

func (h *handIn) open(ctx context.Context) error {
	c := h.sheet.client
	to, err := c.Resolve(ctx, h.sheet.run.Report.Provenance.Task)
	if HasStatus(err, http.StatusNotFound) || err == nil && !to.Admitted {
		return errors.New("the server does not grade this version of the task")
	}
	if err != nil {
		return err
	}
	if to.Visibility == model.Public && !h.sheet.run.Report.Provenance.Solution.Anchored() {
		return errors.New("the solution is not anchored to a commit, so the run could never be published on this public board")
	}
	server, err := c.capabilities(ctx)
	if err != nil {
		return err
	}
	h.sheet.to, h.sheet.isWhole = to, server.Features.WholeRuns.Supported
	return h.sheet.open(ctx, h.clientID)
}

// flush sends all that waits.
func (h *handIn) flush(ctx context.Context) error {
	if h.sheet.opened.Run.ID == "" {
		if err := h.open(ctx); err != nil {
			return err
		}
	}
	h.mu.Lock()
	left, final := h.waiting, h.final
	h.mu.Unlock()
	for len(left) > 0 {
		taken, err := h.sheet.handIn(ctx, left, h.check())
		if err != nil {
			return err
		}
		left = left[taken:]
		h.mu.Lock()
		h.waiting = h.waiting[taken:]
		h.mu.Unlock()
	}
	if final == nil {
		return nil
	}
	if failed := slices.DeleteFunc(slices.Clone(final.Cases), func(c report.CaseResult) bool { return !mayBeRetried(c) }); len(failed) > 0 {
		return fmt.Errorf("%s failed, and a server takes one answer to each\ntp submit sends the rest; to redo them first: tp run --resume --retry-failed",
			words.Count(len(failed), "case"))
	}
	if len(final.Cases) < final.Summary.CasesTotal {
		return errors.New("the run stopped short of some cases, and a server grades only whole runs")
	}
	return h.sheet.client.describe(ctx, h.sheet.opened.Run.ID, workspace.FinishedRun{RunDir: h.sheet.run.RunDir, Report: final})
}

// check holds an answer to the same rules as tp submit does.
func (h *handIn) check() func(report.Answer) error {
	known := h.sheet.client.secretsOf(h.sheet.run)
	return func(answer report.Answer) error {
		if h.wasMasked(answer.CaseID) {
			return errMasked(answer.CaseID)
		}
		return known.checkAnswer(answer)
	}
}
