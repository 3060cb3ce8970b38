package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/author/check"
	"trapstreet/internal/model"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/server/store"
)

const (
	// checkEvery is how often a worker looks for a version that is due for a check.
	checkEvery = 250 * time.Millisecond
	// longestPause is the most that a check waits after failures that may pass.
	longestPause = time.Hour
)

// keepChecking admits the versions that were asked for, and checks again those that earlier rules admitted.
// A check is held by a lease, so that of a worker that died is taken up by the next.
func (w *Worker) keepChecking(ctx context.Context) {
	for ctx.Err() == nil {
		due, err := w.store.HasDueCheck(ctx)
		if due {
			err = w.checkNext(ctx)
		}
		pause := checkEvery
		if ignoreMissing(err) != nil && ctx.Err() == nil {
			slog.Warn("a version could not be checked, and will be tried again", "error", err)
			pause = store.Lease / 5
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

func (w *Worker) checkNext(ctx context.Context) error {
	var version model.Version
	var attempts int
	err := w.store.Write(ctx, func(q store.Queries) (err error) {
		if version.ID, attempts, err = q.ClaimCheck(ctx); err == nil {
			version, err = q.Version(ctx, version.ID)
		}
		return err
	})
	if err != nil {
		return err
	}
	stopRenewing := w.repeatedly(ctx, func(q store.Queries, ctx context.Context) error { return q.HoldCheck(ctx, version, store.Lease) })
	findings, failure := w.check(ctx, version)
	stopRenewing()
	return cmp.Or(w.store.Write(ctx, func(q store.Queries) error {
		switch {
		case failure != nil && version.Admission == model.Checking:
			err = q.SetFindings(ctx, version, []model.Finding{{
				Severity: check.Warning, Code: "not-checked-yet", Message: "it could not be checked yet: " + failure.Error(), Remedy: "a worker will try again",
			}})
			fallthrough
		case failure != nil:
			return cmp.Or(err, q.HoldCheck(ctx, version, min(2*time.Second<<min(attempts, 20), longestPause)))
		case version.Admission == model.Admitted:
			hub.WarnIfRefused(version, findings)
			return q.SetFindings(ctx, version, findings)
		default:
			return conclude(ctx, q, version, findings)
		}
	}), failure)
}

// Admit checks a version, and admits or refuses it. An error leaves it as it was.
func (w *Worker) Admit(ctx context.Context, version model.Version) ([]model.Finding, error) {
	if version.AwaitsAnswers {
		return nil, hub.ErrNoAnswersYet
	}
	findings, err := w.check(ctx, version)
	if err != nil {
		return nil, fmt.Errorf("the version could not be checked: %w\nit is as it was; try again", err)
	}
	err = w.store.Write(ctx, func(q store.Queries) error { return conclude(ctx, q, version, findings) })
	if errors.Is(err, store.ErrNotFound) {
		err = errors.New("the version changed while it was checked; admit it again")
	}
	return findings, err
}

// conclude has all of an admitted version's stored answers graded again.
func conclude(ctx context.Context, q store.Queries, version model.Version, findings []model.Finding) error {
	if model.AnyRefuses(findings) {
		return q.SetAdmission(ctx, version, model.Refused, findings)
	}
	if err := q.SetAdmission(ctx, version, model.Admitted, findings); err != nil {
		return err
	}
	return q.QueueVersion(ctx, version.ID)
}

// check runs tp check in the sandbox. An error is no fault of the task's, and may pass.
func (w *Worker) check(ctx context.Context, version model.Version) ([]model.Finding, error) {
	findings, err := w.checkRepository(ctx, version)
	if err != nil {
		return nil, err
	}
	var checked struct{ Findings []model.Finding }
	printed, err := w.inTask(ctx, version, checkAction, "")
	if err == nil && json.Unmarshal(printed, &checked) != nil {
		err = taskFault("its check gave no result")
	}
	if _, isFault := errors.AsType[taskFault](err); ctx.Err() != nil || err != nil && !isFault {
		return nil, cmp.Or(ctx.Err(), err)
	} else if isFault {
		checked.Findings = []model.Finding{{Code: check.CannotRun, Message: err.Error(), Remedy: "put that right, and admit it again"}}
	}
	for _, finding := range checked.Findings {
		if finding.Code == check.CannotRun && strings.Contains(finding.Remedy, judges.AllowUnsandboxedVar) {
			finding.Remedy = "its tests need a sandbox inside the worker's, which Linux denies to root; " +
				"run the server and its workers as an ordinary user"
		} else if finding.Code == check.CannotRun {
			finding.Remedy += "; the operator supplies uv and Python, and the sandbox's PATH is " + strings.Join(w.tools, ":")
		}
		findings = append(findings, finding)
	}
	check.MarkRefusing(findings)
	return findings, nil
}

// checkRepository finds what the sandbox cannot see.
func (w *Worker) checkRepository(ctx context.Context, version model.Version) ([]model.Finding, error) {
	content, err := w.store.Content(ctx, version.ID)
	if err != nil || version.Overlay == "" {
		return content.Unfetched(), err
	}
	overlay, err := w.store.Overlay(ctx, version)
	if err != nil {
		return nil, err
	}
	published, err := hub.Published(ctx, w.repos, version, overlay)
	return slices.Concat(content.Exposures(), published, hub.OtherDirection(version, overlay), content.Unfetched()), err
}
