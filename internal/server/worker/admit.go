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

	"github.com/riverqueue/river"

	"trapstreet/internal/author/check"
	"trapstreet/internal/model"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/server/store"
)

// checkVersion admits a version that was asked for, or checks again one that earlier rules admitted.
func (w *Worker) checkVersion(ctx context.Context, job *river.Job[store.CheckJob]) error {
	return untilDone(func() error {
		version, err := w.store.DueVersion(ctx, job.Args.VersionID)
		if err != nil {
			return err
		}
		result, failure := w.check(ctx, version)
		err = w.store.Write(ctx, func(q store.Queries) error { return recordCheck(ctx, q, version, result, failure) })
		switch {
		case errors.Is(err, store.ErrNotFound): // the version has changed
			return nil
		case failure != nil:
			slog.Warn("a version could not be checked, and will be tried again", "error", failure)
			return errTryAgain
		default:
			return err
		}
	})
}

func recordCheck(ctx context.Context, q store.Queries, version model.Version, result checked, failure error) error {
	switch {
	case failure != nil && version.Admission == model.Checking:
		return q.SetFindings(ctx, version, []model.Finding{{
			Severity: check.Warning, Code: "not-checked-yet", Message: "it could not be checked yet: " + failure.Error(), Remedy: "a worker will try again",
		}})
	case failure != nil:
		return nil
	case version.Admission == model.Admitted:
		hub.WarnIfRefused(version, result.findings)
		return q.SetFindings(ctx, version, result.findings)
	default:
		return conclude(ctx, q, version, result)
	}
}

// Admit checks a version, and admits or refuses it. An error leaves it as it was.
func (w *Worker) Admit(ctx context.Context, version model.Version) ([]model.Finding, error) {
	if version.AwaitsAnswers {
		return nil, hub.ErrNoAnswersYet
	}
	result, err := w.check(ctx, version)
	if err != nil {
		return nil, fmt.Errorf("the version could not be checked: %w\nit is as it was; try again", err)
	}
	err = w.store.Write(ctx, func(q store.Queries) error { return conclude(ctx, q, version, result) })
	if errors.Is(err, store.ErrNotFound) {
		err = errors.New("the version changed while it was checked; admit it again")
	}
	return result.findings, err
}

// checked is what a check has found out about a version.
type checked struct {
	findings []model.Finding
	terms    *model.SiteRuns
}

// conclude has all of an admitted version's stored answers graded again.
func conclude(ctx context.Context, q store.Queries, version model.Version, result checked) error {
	if model.AnyRefuses(result.findings) {
		return q.SetAdmission(ctx, version, model.Refused, result.findings)
	}
	err := q.SetAdmission(ctx, version, model.Admitted, result.findings)
	if err == nil {
		err = q.SetSiteRuns(ctx, version.ID, result.terms)
	}
	if err == nil && result.terms != nil && result.terms.FinalCases > 0 {
		err = q.QueueFinal(ctx, version.ID, hub.FinalBegins(result.terms))
	}
	if err != nil {
		return err
	}
	return q.QueueVersion(ctx, version.ID)
}

// check runs tp check in the sandbox. An error is no fault of the task's, and may pass.
func (w *Worker) check(ctx context.Context, version model.Version) (checked, error) {
	findings, err := w.checkRepository(ctx, version)
	if err != nil {
		return checked{}, err
	}
	var inside struct{ Findings []model.Finding }
	var terms *model.SiteRuns
	printed, err := w.inTask(ctx, version, checkAction, "")
	if err == nil && json.Unmarshal(printed, &inside) != nil {
		err = taskFault("its check gave no result")
	}
	if err == nil && !slices.ContainsFunc(inside.Findings, func(f model.Finding) bool { return f.Code == check.CannotRun }) {
		var ofTerms []model.Finding
		if terms, err = w.termsOf(ctx, version); err == nil {
			ofTerms, err = w.checkTerms(ctx, version, terms)
		}
		findings = append(findings, ofTerms...)
	}
	if isFault := is[taskFault](err); ctx.Err() != nil || err != nil && !isFault {
		return checked{}, cmp.Or(ctx.Err(), err)
	} else if isFault {
		inside.Findings = []model.Finding{{Code: check.CannotRun, Message: err.Error(), Remedy: "put that right, and admit it again"}}
	}
	for _, finding := range inside.Findings {
		if finding.Code == check.CannotRun && strings.Contains(finding.Remedy, judges.AllowUnsandboxedVar) {
			finding.Remedy = "its tests need a sandbox inside the worker's, which Linux denies to root; " +
				"run the server and its workers as an ordinary user"
		} else if finding.Code == check.CannotRun {
			finding.Remedy += "; the operator supplies uv and Python, and the sandbox's PATH is " + strings.Join(w.tools, ":")
		}
		findings = append(findings, finding)
	}
	check.MarkRefusing(findings)
	return checked{findings, terms}, nil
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
	published, err := hub.FindLeaks(ctx, w.repos, version, overlay)
	return slices.Concat(content.Exposures(), published, hub.OtherDirection(version, overlay), content.Unfetched()), err
}
