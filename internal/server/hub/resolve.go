package hub

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/store"
)

// fetchWithin lets a submission fetch both sides and still be answered in time.
const fetchWithin = 11 * time.Second

const longestCard = 16 << 10

var fullCommit = lazyregexp.New(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// Resolve finds the version that a run of this task belongs to, among those that the actor can submit to, or in
// the task with this id. It also names the other tasks that would take the run.
func (h *Hub) Resolve(ctx context.Context, actor model.Account, task report.Origin, taskID string) (store.Candidate, []string, error) {
	return h.resolve(ctx, actor, task, taskID, true)
}

func (h *Hub) resolve(ctx context.Context, actor model.Account, task report.Origin, taskID string, nameOthers bool) (found store.Candidate, others []string, _ error) {
	task = canonical(task)
	candidates, err := h.candidates(ctx, actor, task, taskID)
	if err != nil {
		return found, nil, err
	}
	// Private boards go first. An archived one is found only to say that it is.
	var groups [4][]store.Candidate
	for _, c := range candidates {
		switch {
		case c.Task.Archived:
			groups[3] = append(groups[3], c)
		case !c.Task.Private:
			groups[2] = append(groups[2], c)
		case c.Task.OwnerID != actor.ID:
			groups[1] = append(groups[1], c)
		default:
			groups[0] = append(groups[0], c)
		}
	}
	isTeams := func() bool { return found.Task.Private && found.Task.OwnerID != actor.ID }
	for _, among := range groups {
		for len(among) > 0 && (found.Task.ID == "" || (nameOthers || isTeams()) && !among[0].Task.Archived) {
			i, err := h.match(ctx, actor, among, task)
			if err != nil && found.Task.ID == "" {
				return found, nil, err
			}
			if i < 0 {
				break
			}
			match := among[i]
			among = slices.DeleteFunc(among, func(c store.Candidate) bool { return c.Task.ID == match.Task.ID })
			if found.Task.ID == "" {
				found = match
			} else if isTeams() && match.Task.OwnerID != found.Task.OwnerID { // anyone can put a user in a team, so that alone must not decide
				return found, nil, Refuse(Conflict, "the run would count for %s, which is private to the team %s, and for %s; choose with tp submit --to ID",
					found.Task.ID, found.Task.Owner, match.Task.ID)
			} else {
				others = append(others, match.Task.ID)
			}
		}
	}
	if found.Task.ID == "" {
		return found, nil, Refuse(NotFound,
			"commit %s is not a registered version of task %s; run against %s, or ask the task's owner to add your commit",
			gitsrc.Short(string(task.Commit)), candidates[0].Task.ID, candidates[0].Version.Source())
	}
	return found, others, nil
}

// candidates lists the versions of a task's folder, at any commit. There is at least one.
func (h *Hub) candidates(ctx context.Context, actor model.Account, task report.Origin, taskID string) ([]store.Candidate, error) {
	if !task.Anchored() {
		return nil, Refuse(Invalid,
			"the run's task is not anchored to a commit (%.100s), so it matches no registered task; "+
				"commit and push the task, or name its git source in trap.yaml; then run tp rejudge, which keeps the answers, and submit that", cmp.Or(task.Issue, "no repo"))
	}
	candidates, err := h.store.Candidates(ctx, actor.ID, string(task.Repo), string(task.Subdirectory))
	candidates = slices.DeleteFunc(candidates, func(c store.Candidate) bool { return taskID != "" && c.Task.ID != taskID })
	switch {
	case err != nil || len(candidates) > 0:
		return candidates, err
	case taskID == "":
		return nil, Refuse(NotFound, "no task is registered for %.300s; register it at /tasks/new, or with tp task register", task.Source())
	}
	named, err := h.Task(ctx, actor, taskID, "")
	return nil, cmp.Or(err, error(Refuse(NotFound, "the run is of %.300s, and task %s is %s; run against that", task.Source(), taskID, named.Version.Source())))
}

// match returns the index of the version at the task's commit, or else of one with the same files, or else of one that
// differs only in its README and the like, or -1. So an unrelated commit does not strand a paid run.
func (h *Hub) match(ctx context.Context, actor model.Account, among []store.Candidate, task report.Origin) (int, error) {
	if !fullCommit.MatchString(string(task.Commit)) {
		return -1, nil
	}
	if exact := slices.IndexFunc(among, func(c store.Candidate) bool { return c.Version.IsAt(string(task.Commit)) }); exact >= 0 {
		return exact, nil
	}
	who := cmp.Or(actor.ID, "strangers")
	tree, err := h.fetchedTree(ctx, who, task)
	if _, refused := errors.AsType[repos.Refusal](err); refused {
		return -1, nil
	} else if err != nil {
		return -1, err
	}
	if same := slices.IndexFunc(among, func(c store.Candidate) bool { return c.Version.HasTree(tree) }); same >= 0 {
		return same, nil
	}
	return h.matchDescription(ctx, who, among, task)
}
