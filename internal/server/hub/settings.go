package hub

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

// edit is a change to a task's settings, worked out and not yet made.
type edit struct {
	before                           TaskAt
	task                             model.Task
	version                          model.Version
	promote, open, hasJudge, isTeams bool
}

// EditTask changes the settings of a task that the actor manages, and says what that does.
func (h *Hub) EditTask(ctx context.Context, actor model.Account, id string, change model.TaskChange) (TaskAt, error) {
	task, err := h.Managed(ctx, actor, id, change.Version)
	if err != nil {
		return task, err
	}
	e, err := h.planEdit(ctx, actor, task, change)
	if err != nil {
		return task, err
	}
	if e.goesPublic() {
		if err := h.fetchSolutions(ctx, actor, id); err != nil {
			return task, err
		}
	}
	err = h.changeTask(ctx, task.Task, withConsent(change.Consent, &task.Review, e.plan(ctx)))
	if err != nil || change.DryRun {
		return task, err
	}
	brief, cancel := context.WithTimeout(ctx, submitWithin)
	defer cancel()
	_ = h.rerank(brief, id) // the upkeep does what is left, and the board says so until then
	task.Task, task.Version = e.task, e.version
	if task.Versions, err = h.store.Versions(ctx, id); err == nil {
		task.Version, err = h.store.Version(ctx, e.version.ID)
	}
	return task, err
}

func (h *Hub) planEdit(ctx context.Context, actor model.Account, task TaskAt, change model.TaskChange) (edit, error) {
	draft := model.Draft{
		Title: *cmp.Or(change.Title, &task.Title), Summary: *cmp.Or(change.Summary, &task.Summary), Tags: *cmp.Or(change.Tags, &task.Tags),
		Visibility: *cmp.Or(change.Visibility, new(task.Visibility())), Metric: *cmp.Or(change.Metric, &task.Metric),
		Direction: *cmp.Or(change.Direction, new(string(task.Version.Direction))),
	}
	t, err := describe(draft)
	switch {
	case err != nil:
		return edit{}, err
	case slices.Contains([]string{t.Title, draft.Visibility, draft.Metric, draft.Direction}, ""):
		return edit{}, Refuse(Invalid, "the title, the visibility and the ranking cannot be empty")
	case change.HiddenAnswers != nil && *change.HiddenAnswers:
		return edit{}, Refuse(Invalid, "to give a version hidden answers, upload them: tp task register --answers")
	}
	t.ID = task.ID
	t.Created = task.Created
	t.OwnerID = task.OwnerID
	t.Owner = task.Owner
	t.Archived = *cmp.Or(change.Archived, &task.Archived)
	if change.Owner != nil {
		owner, err := h.Named(ctx, strings.TrimSpace(*change.Owner))
		t.OwnerID, t.Owner = owner.ID, owner.Name
		if err == nil && owner.IsTeam && !actor.May(model.Manage, t) {
			err = Refuse(Forbidden, "only an admin of %s can give it a task", owner.Name)
		}
		if err != nil {
			return edit{}, err
		}
	}
	former, err := h.Named(ctx, task.Owner)
	if err != nil {
		return edit{}, err
	}
	e := edit{
		before: task, task: t, version: task.Version, isTeams: former.IsTeam,
		promote: change.Default && task.Versions.Default().ID != task.Version.ID, open: change.HiddenAnswers != nil && task.Version.HasHiddenAnswers(),
	}
	e.version.Direction = report.Direction(draft.Direction)
	if e.open {
		content, err := h.store.Content(ctx, e.version.ID)
		e.hasJudge = content.HasJudge
		if err != nil {
			return e, err
		}
	}
	if e.goesPublic() || e.task.OwnerID != task.OwnerID {
		for _, v := range task.Versions {
			if err := h.checkAccess(ctx, actor, v, task.Versions); err != nil {
				return e, err
			}
		}
	}
	return e, h.checkGift(ctx, actor, e)
}

// checkGift keeps a private copy of a public task from being pushed on a user, whose runs it would then draw off.
func (h *Hub) checkGift(ctx context.Context, actor model.Account, e edit) error {
	if !e.task.Private || actor.May(model.Manage, e.task) {
		return nil
	}
	for _, v := range e.before.Versions {
		public, err := h.store.Candidates(ctx, "", v.Repo, v.Path)
		if i := slices.IndexFunc(public, func(c store.Candidate) bool { return c.Task.ID != e.task.ID }); i >= 0 {
			return Refuse(Conflict, "this private task would take the runs that %s sends to the public task %s; give it to a team instead", e.task.Owner, public[i].Task.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e edit) goesPublic() bool { return e.before.Private && !e.task.Private }

func (e edit) describe() (lines []string) {
	say := func(when bool, line string) {
		if when {
			lines = append(lines, line)
		}
	}
	label := e.before.Versions.Label(e.version)
	say(e.goesPublic(), "anyone can see the task, with the README and the questions of each version")
	say(e.goesPublic(), "a run that shows has its note, its crashes and what the judge printed, which often includes the expected answers")
	say(e.goesPublic() && slices.ContainsFunc(e.before.Versions, model.Version.HasHiddenAnswers), "hidden answers stay hidden, and so do the cases of the runs on them")
	say(e.goesPublic(), "all other runs, and transcripts that were sent while it was private, stay private until their senders publish them")
	say(e.task.Private && !e.before.Private, "only "+e.task.Owner+" can see the task and its runs; other entrants lose sight of their own")
	say(e.task.OwnerID != e.before.OwnerID, e.task.Owner+" owns the task, sees its hidden answers and private runs, and alone can give it back")
	leavesTeam := e.isTeams && e.task.OwnerID != e.before.OwnerID
	say(leavesTeam && e.task.Private, "the team "+e.before.Owner+" loses it: its members no longer see the task, nor their own runs on it")
	say(leavesTeam && !e.task.Private, "the team "+e.before.Owner+" loses it: its admins can no longer change it")
	say(e.task.Archived && !e.before.Archived, "the task is archived: it can be read, but is not listed and takes no runs")
	say(!e.task.Archived && e.before.Archived, "the task is listed again, and takes runs")
	say(e.task.Metric != e.before.Metric, "its boards are ranked again: "+words.Ranking(e.task.Metric, string(e.version.Direction)))
	say(e.version.Direction != e.before.Version.Direction, "on version "+label+", "+words.Ranking(model.ByScore, string(e.version.Direction)))
	say(e.promote, "version "+label+" is the default")
	say(e.open, "version "+label+" has no hidden answers, and takes self-reported runs")
	say(e.open && !e.hasJudge, namesNoJudge)
	return lines
}

func (e edit) check(ctx context.Context, q store.Queries) error {
	for _, v := range e.before.Versions {
		if e.task.Private != e.before.Private || e.task.Private && e.task.OwnerID != e.before.OwnerID {
			if err := checkUnclaimed(ctx, q, e.task, v); err != nil {
				return err
			}
		}
	}
	graded, err := q.HasEvaluations(ctx, e.version.ID)
	if e.open && graded {
		return Refuse(Conflict, "runs were graded on this version's hidden answers, and would give them away; add a version without any instead")
	}
	return err
}

func (e edit) plan(ctx context.Context) plan {
	return func(q store.Queries) (review model.Review, apply func() error, err error) {
		if e.before.Versions, err = q.Versions(ctx, e.task.ID); err != nil { // one may have been added since
			return review, nil, err
		}
		review.Changes = e.describe()
		for _, v := range e.before.Versions {
			review.Confirmation += v.ID + v.Overlay + v.AboutCommit
		}
		if e.goesPublic() {
			review.Rows, err = reviewRows(ctx, q, e.task.ID)
		}
		return review, func() error { return e.apply(ctx, q, review.Rows) }, cmp.Or(err, e.check(ctx, q))
	}
}

func (e edit) apply(ctx context.Context, q store.Queries, reviewed []model.ReviewedRow) error {
	steps := []error{q.SaveTask(ctx, e.task)}
	if e.goesPublic() {
		steps = append(steps, publishReviewed(ctx, q, e.task.ID, reviewed))
	}
	for _, v := range e.before.Versions {
		turns := v.ID == e.version.ID && v.Direction != e.version.Direction
		if turns {
			v.Direction = e.version.Direction
		}
		if turns || e.task.Private != e.before.Private || e.task.Metric != e.before.Metric {
			steps = append(steps, q.Rerank(ctx, v))
		}
		if e.task.Private != e.before.Private { // at once, or a row would show a run that is not published
			steps = append(steps, resettleBoard(ctx, q, v.ID))
		}
	}
	if e.promote {
		steps = append(steps, q.Promote(ctx, e.version.ID))
	}
	if e.open {
		steps = append(steps, q.SetOverlay(ctx, e.version.ID, "", nil), q.SetSiteRuns(ctx, e.version.ID, nil))
	}
	return cmp.Or(steps...)
}

// DeleteTask removes a task that the actor manages. One with other people's runs is archived instead.
func (h *Hub) DeleteTask(ctx context.Context, actor model.Account, id string, consent model.Consent) (outcome wire.Deletion, _ error) {
	task, err := h.Managed(ctx, actor, id, "")
	if err != nil {
		return outcome, err
	}
	err = h.changeTask(ctx, task.Task, withConsent(consent, &outcome.Review, func(q store.Queries) (review model.Review, apply func() error, err error) {
		task.Archived, err = hasOthersRuns(ctx, q, actor, id, "")
		if task.Archived {
			review.Changes = []string{"it has other people's runs, so it is archived and not deleted", "it can then be read, but is not listed and takes no runs"}
			return review, func() error { return q.SaveTask(ctx, task.Task) }, err
		}
		review.Changes = []string{"the task, its versions and your runs on it are deleted for good"}
		return review, func() error { return q.DeleteTask(ctx, id) }, err
	}))
	outcome.Deleted, outcome.Archived = !task.Archived, task.Archived
	return outcome, err
}
