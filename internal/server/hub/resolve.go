package hub

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/base/jsonval"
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

// canonical writes an origin the one way, and without any token that its address held.
func canonical(o report.Origin) report.Origin {
	return report.Origin{
		Repo:         report.Text(gitsrc.Canonical(strings.TrimSpace(string(o.Repo)))),
		Commit:       report.Text(strings.ToLower(string(o.Commit))),
		Subdirectory: report.Text(gitsrc.CleanSubdir(string(o.Subdirectory))),
		Issue:        report.Text(gitsrc.Redact(string(o.Issue))),
		Card:         redacted(o.Card), CardDigest: o.CardDigest,
	}
}

// redacted takes any token out of the addresses in a card.
func redacted(card report.Card) report.Card {
	for label, value := range jsonval.Value(card).Members() {
		if len(card) > longestCard { // which is refused
			break
		}
		if clean := gitsrc.Redact(value.Text()); clean != value.Text() {
			card = report.Card(jsonval.Value(card).With(label, jsonval.Of(clean)))
		}
	}
	return card
}

func checkOrigin(side string, o report.Origin) error {
	if len(o.Card)+len(o.CardDigest) > longestCard {
		return Refuse(Invalid, "provenance.%s.adapter is larger than the limit of 16 KiB", side)
	}
	if len(o.Repo)+len(o.Subdirectory)+len(o.Issue) > longestRef || o.Commit != "" && !fullCommit.MatchString(string(o.Commit)) {
		return Refuse(Invalid, "provenance.%s needs a whole commit id, and an address of at most 1,000 bytes", side)
	}
	return nil
}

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

// fetchedTree fetches an anchored origin, unless that has worked before, and returns its folder's tree.
func (h *Hub) fetchedTree(ctx context.Context, who string, o report.Origin) (string, error) {
	repo := string(o.Repo)
	commit := string(o.Commit)
	path := string(o.Subdirectory)
	if tree, err := h.store.FetchedTree(ctx, repo, commit, path); !errors.Is(err, store.ErrNotFound) {
		return tree, err
	}
	if err := h.limits.allow(fetching, who); err != nil {
		return "", err
	}
	return h.fetchOnce(ctx, digest(repo, commit, path), repo, func(ctx context.Context) (string, error) {
		tree, err := h.repos.Tree(ctx, gitsrc.Source{Repo: repo, Rev: commit, Subdir: path})
		if err != nil {
			return "", err
		}
		return tree, h.store.Write(ctx, func(q store.Queries) error { return q.RememberFetched(ctx, repo, commit, path, tree) })
	})
}

// fetchOnce shares a fetch among all who ask for its key. It outlives a caller who gives up, so that the next attempt finds it done.
func (h *Hub) fetchOnce(ctx context.Context, key, repo string, fetch func(context.Context) (string, error)) (string, error) {
	fetched := h.fetches.DoChan(key, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), registerWithin)
		defer cancel()
		return fetch(ctx)
	})
	select {
	case result := <-fetched:
		if !errors.Is(result.Err, context.DeadlineExceeded) {
			return result.Val.(string), result.Err
		}
	case <-time.After(fetchWithin):
	}
	return "", fetchTookTooLong(repo)
}

func fetchTookTooLong(repo string) error {
	return &Error{Unavailable, "fetching " + repo + " took too long; try again", 5}
}
