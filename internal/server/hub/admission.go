package hub

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"trapstreet/internal/author/check"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/server/store"
)

var errAdminsOnly = Refuse(Forbidden, "this is for administrators")

// Queue lists the versions to admit and the jobs that are not done. Of a private task it has only what admitting
// needs. A finding or a failure may quote hidden answers, so of those it has only the code.
func (h *Hub) Queue(ctx context.Context, actor model.Account) ([]model.PendingVersion, []model.Evaluation, error) {
	if !actor.May(model.Admit, model.Task{}) {
		return nil, nil, errAdminsOnly
	}
	pending, errPending := h.store.PendingVersions(ctx)
	for i, each := range pending {
		check.MarkRefusing(each.Findings)
		if !actor.May(model.See, each.Task) {
			pending[i].Task.Title, pending[i].Version.Repo = each.Task.ID, ""
		}
		if !actor.May(model.See, each.Task) || keptFrom(actor, each.Task, each.Version) {
			for j, finding := range each.Findings {
				each.Findings[j].Message = finding.Code
				each.Findings[j].Remedy = "its owner can read more on the task's page"
			}
		}
	}
	jobs, errJobs := h.store.Unfinished(ctx)
	for i, e := range jobs {
		if !actor.May(model.See, e.Task) {
			jobs[i].Task.Title, jobs[i].Account = e.Task.ID, "an entrant"
		}
		if !actor.May(model.See, e.Task) || keptFrom(actor, e.Task, e.Version) {
			jobs[i].Failure = ""
		}
	}
	return pending, jobs, errors.Join(errPending, errJobs)
}

// warnOfAdmitted tells the operator of the versions that today's rules would refuse.
func (h *Hub) warnOfAdmitted(ctx context.Context) error {
	pending, err := h.store.PendingVersions(ctx)
	for _, each := range pending {
		check.MarkRefusing(each.Findings)
		if each.Version.Admission == model.Admitted {
			WarnIfRefused(each.Version, each.Findings)
		}
	}
	return err
}

// WarnIfRefused is for a version that was admitted by earlier rules. It stays so, as ending a contest is for a person to decide.
func WarnIfRefused(version model.Version, findings []model.Finding) {
	if i := slices.IndexFunc(findings, func(f model.Finding) bool { return f.Refuses }); i >= 0 {
		slog.Warn("an admitted version would now be refused; see /admin", "task", version.TaskID, "commit", version.Commit, "finding", findings[i].Code)
	}
}

// Findings returns those of a version's admission, if the actor manages its task.
func (h *Hub) Findings(ctx context.Context, actor model.Account, task model.Task, version model.Version) ([]model.Finding, error) {
	if version.Admission == "" || !actor.May(model.Manage, task) {
		return nil, nil
	}
	findings, err := h.store.Findings(ctx, version.ID)
	check.MarkRefusing(findings)
	return findings, err
}

// FailedRuns lists those of a version that could not be graded, if the actor manages its task.
func (h *Hub) FailedRuns(ctx context.Context, actor model.Account, task model.Task, version model.Version) ([]model.Evaluation, error) {
	if !actor.May(model.Manage, task) {
		return nil, nil
	}
	return h.store.Failed(ctx, version.ID)
}

var errQueueOutOfDate = Refuse(Conflict, "that page was out of date, so nothing was done; here is the version as it is now")

// AskToAdmit has a worker check a version, and admit it if it passes. Until then it takes no runs, so this
// is refused unless the version is as the actor saw it: in this epoch, if one is given, and not soundly admitted.
func (h *Hub) AskToAdmit(ctx context.Context, actor model.Account, versionID, epoch string) error {
	task, err := h.taskOfVersion(ctx, versionID)
	switch {
	case !actor.May(model.Admit, task.Task):
		return errAdminsOnly
	case err != nil:
		return orMissing(err, "revision", versionID)
	case task.Version.AwaitsAnswers:
		return ErrNoAnswersYet
	case task.Version.Admission == model.Checking: // as after a double click
		return nil
	}
	findings, err := h.store.Findings(ctx, versionID)
	if err != nil {
		return err
	}
	check.MarkRefusing(findings)
	isSound := task.Version.Admission == model.Admitted && !model.AnyRefuses(findings)
	if isSound || epoch != "" && epoch != strconv.FormatInt(task.Version.Epoch, 10) {
		return errQueueOutOfDate
	}
	err = h.store.Write(ctx, func(q store.Queries) error { return q.SetAdmission(ctx, task.Version, model.Checking, nil) })
	if errors.Is(err, store.ErrNotFound) {
		return errQueueOutOfDate
	}
	return err
}

// ErrNoAnswersYet refuses to admit a version.
var ErrNoAnswersYet = Refuse(Conflict, "this version still lacks its hidden answers; its owner uploads them with tp task register --answers")

// RetryJob queues an evaluation that has failed.
func (h *Hub) RetryJob(ctx context.Context, actor model.Account, id string) error {
	if !actor.May(model.Admit, model.Task{}) {
		return errAdminsOnly
	}
	e, err := h.store.Evaluation(ctx, id)
	if err != nil || !e.CanBeRetried() {
		return orMissing(err, "run", id)
	}
	return h.store.Write(ctx, func(q store.Queries) error {
		if e.Kind.IsRunOnSite() { // a final's result is sealed like the others', and an entry may still be owed one
			if err := q.QueueFinal(ctx, e.Version.ID, time.Time{}); err != nil {
				return err
			}
		}
		switch {
		case !e.Kind.IsRunOnSite() || e.Answered > 0:
			return q.QueueOne(ctx, id)
		case e.Version.SiteRuns == nil:
			return Refuse(Conflict, "this version no longer runs anything on site")
		}
		if err := q.QueueSolving(ctx, e); err != nil {
			return orMissing(err, "failed run", id)
		}
		balance, err := q.Balance(ctx, e.AccountID)
		if err == nil && balance < 0 && e.Kind != rank.Final {
			return Refuse(NoCredit, "its sender lacks the credit for the rest of its budget; grant some with tp admin credit")
		}
		return err
	})
}
