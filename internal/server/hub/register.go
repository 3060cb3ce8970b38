package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/markdown"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/store"
)

// Limits on a task.
const (
	MaxCases       = 100_000
	longestTitle   = 200
	longestSummary = 1000
	mostTags       = 20
	longestTag     = 40
	// mostCaseTags is how many of a case's tags are kept to be shown.
	mostCaseTags   = 50
	longestRef     = 1000
	registerWithin = 90 * time.Second
)

var (
	taskID  = lazyregexp.New(`^[a-z0-9][a-z0-9-]{0,63}$`)
	notInID = lazyregexp.New(`[^a-z0-9]+`)
)

// Proposal is a task as the server would register it.
type Proposal struct {
	model.Draft
	Version model.Version
	Content model.Content
	read    repos.Task
}

// Propose fetches a task and fills in what the draft leaves open. It stores nothing.
func (h *Hub) Propose(ctx context.Context, actor model.Account, draft model.Draft) (Proposal, error) {
	return h.propose(ctx, actor, draft, nil)
}

// propose is Propose for a task that may have versions already.
func (h *Hub) propose(ctx context.Context, actor model.Account, draft model.Draft, versions model.Versions) (Proposal, error) {
	if !actor.SignedIn() {
		return Proposal{}, ErrSignIn
	}
	source, err := parseRef(draft.Ref)
	if err != nil {
		return Proposal{}, err
	}
	if err := h.limits.allow(registering, actor.ID); err != nil {
		return Proposal{}, err
	}
	if err := h.checkReserved(ctx, actor, source.Repo); err != nil { // before the fetch, whose errors tell what is there
		return Proposal{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, registerWithin)
	defer cancel()
	read, err := h.repos.ReadTask(ctx, source)
	if refusal, ok := errors.AsType[repos.Refusal](err); ok {
		return Proposal{}, Refuse(Invalid, "cannot use %s: %s", source.Repo, refusal)
	}
	if err == nil {
		err = h.checkAccess(ctx, actor, read.Version, versions)
	}
	if err != nil {
		return Proposal{}, err
	}
	if read.Version.CasesTotal > MaxCases {
		return Proposal{}, Refuse(Invalid, "the task has more than the limit of 100,000 cases; split it")
	}

	p := Proposal{Draft: draft, Version: read.Version, read: read, Content: model.Content{
		Readme: read.Readme, Inputs: read.Config.Inputs, InlineHash: read.Config.InlineHash(),
		HasJudge: read.Config.HasJudge(), ExpectedFiles: read.ExpectedFiles,
		Submodules: read.Submodules[:min(len(read.Submodules), 3)], InLFS: read.InLFS[:min(len(read.InLFS), 3)],
	}}
	if read.Config.HasEnvironments() {
		for _, warning := range read.Config.Warnings[:min(len(read.Config.Warnings), 20)] {
			p.Content.LeftOut = append(p.Content.LeftOut, warning.Error())
		}
	}
	for _, c := range read.Config.Cases {
		p.Content.Cases = append(p.Content.Cases, model.CaseInfo{
			ID: c.ID, Description: words.Short(c.Description, 500), Tags: c.Tags[:min(len(c.Tags), mostCaseTags)],
		})
	}
	source.Subdir = p.Version.Path
	heading, paragraph := markdown.Opening(read.Readme)
	p.Ref = p.Version.Source()
	p.Version.ID = newID()
	p.Version.Created = time.Now()
	p.ID = cmp.Or(strings.TrimSpace(p.ID), slug(source.FolderName()))
	p.Title = cmp.Or(oneLine(p.Title), words.Short(oneLine(cmp.Or(read.Config.Name, heading, p.ID)), longestTitle-1))
	if !p.HasSummary {
		p.Summary = cmp.Or(oneLine(p.Summary), words.Short(oneLine(paragraph), 240))
	}
	p.Direction = cmp.Or(p.Direction, string(read.Config.Direction))
	return p, nil
}

func parseRef(ref string) (gitsrc.Source, error) {
	ref = strings.TrimSpace(ref)
	if !gitsrc.IsSource(ref) || len(ref) > longestRef {
		return gitsrc.Source{}, Refuse(Invalid,
			"that is not a git address; give one such as https://github.com/owner/repo/tree/main/task")
	}
	source, err := gitsrc.Parse(ref)
	if err != nil {
		return source, Refuse(Invalid, "%s", gitsrc.Redact(err.Error()))
	}
	return source, nil
}

func slug(name string) string {
	id := notInID.ReplaceAllString(strings.ToLower(name), "-")
	return cmp.Or(strings.Trim(id[:min(len(id), 64)], "-"), "task")
}

var metricSpellings = map[string]string{
	"": model.ByScore, "score": model.ByScore, "total_score": model.ByScore,
	"none": model.NoRanking, "no_ranking": model.NoRanking,
}

// describe checks a draft, in which anything may still be empty.
func describe(d model.Draft) (model.Task, error) {
	task := model.Task{
		ID: strings.TrimSpace(d.ID), Title: oneLine(d.Title), Summary: oneLine(d.Summary), Private: d.Visibility == model.Private,
		Metric: metricSpellings[d.Metric], Created: time.Now(),
	}
	for _, tag := range d.Tags {
		tag = strings.ToLower(oneLine(tag))
		if tag != "" && len(task.Tags) <= mostTags && !slices.Contains(task.Tags, tag) {
			task.Tags = append(task.Tags, tag)
		}
	}
	var problem string
	switch {
	case task.ID != "" && !taskID.MatchString(task.ID) || task.ID == "new":
		problem = `an id has up to 64 of a-z, 0-9 and -, does not start with -, and is not "new"`
	case utf8.RuneCountInString(task.Title) > longestTitle || utf8.RuneCountInString(task.Summary) > longestSummary:
		problem = "a title has at most 200 characters, and a summary 1,000"
	case len(task.Tags) > mostTags ||
		slices.ContainsFunc(task.Tags, func(tag string) bool { return utf8.RuneCountInString(tag) > longestTag }):
		problem = "a task has at most 20 tags, of 40 characters each"
	case !slices.Contains([]string{"", model.Public, model.Private}, d.Visibility):
		problem = "visibility must be public or private"
	case task.Metric == "":
		problem = fmt.Sprintf("this server cannot rank by %.40q: the ranking metric must be score or none; "+
			"to rank by something else, have the task's grader give it as the score", d.Metric)
	case !slices.Contains([]report.Direction{"", report.HigherIsBetter, report.LowerIsBetter}, report.Direction(d.Direction)):
		problem = "the ranking direction must be desc or asc"
	default:
		return task, nil
	}
	return task, Refuse(Invalid, "%s", problem)
}

// CreateTask registers a task with its first version.
func (h *Hub) CreateTask(ctx context.Context, actor model.Account, draft model.Draft) (TaskAt, error) {
	owner, err := actor, error(nil)
	if draft.Owner != "" {
		owner, err = h.Named(ctx, draft.Owner)
	}
	if err == nil && !actor.May(model.Manage, model.Task{OwnerID: owner.ID}) {
		err = Refuse(Forbidden, "a new task can be yours, or that of a team that you are an admin of, which %s is not", owner.Name)
	}
	if _, errDraft := describe(draft); cmp.Or(errDraft, err) != nil {
		return TaskAt{}, cmp.Or(errDraft, err)
	}
	if _, err := h.store.Task(ctx, draft.ID); err == nil { // before a fetch, which its owner does not need for a new version
		return TaskAt{}, idTaken(draft.ID)
	}
	p, err := h.Propose(ctx, actor, draft)
	if err != nil {
		return TaskAt{}, err
	}
	task, err := describe(p.Draft)
	if err != nil {
		return TaskAt{}, err
	}
	task.OwnerID, p.Version.TaskID = owner.ID, task.ID
	p.Version.Direction = report.Direction(p.Direction)
	p.Version.AwaitsAnswers = draft.HiddenAnswers
	err = h.store.Write(ctx, func(q store.Queries) error {
		if err := q.AddTask(ctx, task); errors.Is(err, store.ErrExists) {
			return idTaken(task.ID)
		} else if err != nil {
			return err
		}
		return addVersion(ctx, q, task, p, true)
	})
	if err != nil {
		return TaskAt{}, err
	}
	return h.registered(ctx, actor, p)
}

func idTaken(id string) error { return Refuse(Conflict, "the id %s is taken; choose another", id) }

// HasCreated reports whether the actor's task is already as a draft would make it, as after a double click.
func (h *Hub) HasCreated(ctx context.Context, actor model.Account, draft model.Draft) bool {
	task, err := h.Managed(ctx, actor, draft.ID, "")
	wanted, _ := describe(draft)
	return err == nil && task.Version.Source() == draft.Ref && task.Private == wanted.Private && task.Metric == wanted.Metric &&
		task.Title == cmp.Or(wanted.Title, task.Title) && strings.EqualFold(task.Owner, cmp.Or(draft.Owner, actor.Name))
}

func (h *Hub) registered(ctx context.Context, actor model.Account, p Proposal) (TaskAt, error) {
	h.fetchedQuestions(ctx, p.Version) // while the repository is known to be there
	task, err := h.Task(ctx, actor, p.Version.TaskID, p.Version.ID)
	task.Warnings = p.Content.Unfetched()
	return task, err
}

func addVersion(ctx context.Context, q store.Queries, task model.Task, p Proposal, asDefault bool) error {
	if err := checkUnclaimed(ctx, q, task, p.Version); err != nil {
		return err
	}
	err := q.AddVersion(ctx, task, p.Version, p.Content)
	if errors.Is(err, store.ErrExists) {
		return Refuse(Conflict, "this version has just been registered by another request")
	}
	if err != nil || !asDefault {
		return err
	}
	return q.Promote(ctx, p.Version.ID)
}
