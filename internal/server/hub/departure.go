package hub

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
)

// DeleteAccount removes the actor's own, and says what becomes of its rows, tasks and teams.
func (h *Hub) DeleteAccount(ctx context.Context, actor model.Account, password string, consent model.Consent) (model.Review, error) {
	if !consent.DryRun {
		if refusal := h.checkPassword(actor, password); refusal != nil {
			review, err := h.deleteAccount(ctx, actor.ID, model.Consent{DryRun: true})
			return review, cmp.Or(err, refusal)
		}
	}
	return h.deleteAccount(ctx, actor.ID, consent)
}

func (h *Hub) deleteAccount(ctx context.Context, id string, consent model.Consent) (review model.Review, _ error) {
	err := h.store.Write(ctx, withConsent(consent, &review, func(q store.Queries) (model.Review, func() error, error) {
		d := departure{q: q}
		err := d.plan(ctx, id)
		return model.Review{Changes: d.lines}, d.apply, err
	}))
	return review, orMissing(err, "user", id)
}

// departure is the deletion of an account, worked out in a transaction. Other people's runs outlast it.
type departure struct {
	q     store.Queries
	user  model.Account
	lines []string
	steps []func() error
}

func (d *departure) say(format string, args ...any) {
	d.lines = append(d.lines, fmt.Sprintf(format, args...))
}

func (d *departure) then(step func() error) { d.steps = append(d.steps, step) }

func (d *departure) apply() error {
	for _, step := range d.steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (d *departure) plan(ctx context.Context, id string) (err error) {
	if err := d.q.LockAccount(ctx, id); err != nil {
		return err
	}
	if d.user, err = d.q.Account(ctx, id); err != nil {
		return err
	}
	d.say("the account %s is deleted for good, with its tokens and any live or unpublished runs, and anyone can then take the name", d.user.Name)
	if err := d.planRows(ctx); err != nil {
		return err
	}
	if err := d.planTasks(ctx, d.user); err != nil {
		return err
	}
	for _, teamID := range slices.Sorted(maps.Keys(d.user.Teams)) {
		if err := d.planTeam(ctx, teamID); err != nil {
			return err
		}
	}
	if d.user.Admin {
		d.say("the server loses an administrator; its operator makes one with tp admin user promote")
	}
	d.then(func() error { return d.q.DeleteAccount(ctx, id) })
	return nil
}

func (d *departure) planRows(ctx context.Context) error {
	sent, err := d.q.SentBy(ctx, d.user.ID)
	for _, on := range sent {
		d.say("deleted from the board of %s: %s with %s, and any answers and transcripts", on.TaskID, words.Count(on.Rows, "row"), words.Count(on.Runs, "run"))
	}
	if len(sent) == 0 {
		d.say("it has no rows on any board")
	}
	return err
}

// planTasks is for the user, or for a team that ends with them.
func (d *departure) planTasks(ctx context.Context, owner model.Account) error {
	tasks, err := d.q.TasksOf(ctx, owner.ID)
	if err != nil {
		return err
	}
	// A team without members is an owner that nobody can act for.
	heir := model.Account{ID: newID(), IsTeam: true}
	heir.Name = "deleted-" + heir.ID[:8]
	addHeir := sync.OnceValue(func() error { return d.q.AddAccount(ctx, heir) })
	for _, task := range tasks {
		if task, err = d.q.LockTask(ctx, task.ID); err != nil {
			return err
		}
		isKept, err := hasOthersRuns(ctx, d.q, d.user, task.ID, "")
		if err != nil {
			return err
		}
		if !isKept {
			d.say("the task %s is deleted, as nobody else has runs on it", task.ID)
			d.then(func() error { return d.q.DeleteTask(ctx, task.ID) })
			continue
		}
		d.say("the task %s has other people's runs, so it is archived and stays %s; the server's operator can give it a new owner", task.ID, task.Visibility())
		task.OwnerID, task.Archived = heir.ID, true
		d.then(addHeir)
		d.then(func() error { return d.q.SaveTask(ctx, task) })
	}
	return nil
}

func (d *departure) planTeam(ctx context.Context, id string) error {
	if err := d.q.LockAccount(ctx, id); err != nil {
		return err
	}
	team, errTeam := d.q.Account(ctx, id)
	others, err := d.q.Teammates(ctx, id, d.user.ID)
	keeps, errKeeps := hasReservedRepos(ctx, d.q, team.Name)
	switch {
	case cmp.Or(errTeam, err, errKeeps) != nil:
		return cmp.Or(errTeam, err, errKeeps)
	case len(others) == 0 && keeps:
		d.say("the team %s is left without members, and stays, as the server keeps repositories to it; the operator can appoint an admin", team.Name)
		return d.planTasks(ctx, team)
	case len(others) == 0:
		d.say("the team %s has nobody else, and is deleted", team.Name)
		err = d.planTasks(ctx, team)
		d.then(func() error { return d.q.DeleteAccount(ctx, id) })
	case d.user.Teams[id] == model.TeamAdmin && others[0].Teams[id] != model.TeamAdmin:
		d.say("the team %s keeps its tasks; %s becomes its admin, and so sees its hidden answers", team.Name, others[0].Name)
		d.then(func() error { return d.q.SetRole(ctx, id, others[0].ID, model.TeamAdmin) })
	default:
		d.say("it leaves the team %s, which keeps its tasks", team.Name)
	}
	return err
}
