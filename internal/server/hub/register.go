package hub

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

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
	taskID  = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,63}$`)
	notInID = regexp.MustCompile(`[^a-z0-9]+`)
)

// Proposal is a task as the server would register it.
type Proposal struct {
	model.Draft
	Version model.Version
	Content model.Content
}

// Propose fetches a task and fills in what the draft leaves open. It stores nothing.
func (h *Hub) Propose(ctx context.Context, actor model.Account, draft model.Draft) (Proposal, error) {
	if !actor.SignedIn() {
		return Proposal{}, ErrSignIn
	}
	source, err := parseRef(draft.Ref)
	if err == nil {
		err = h.limits.allow(registering, actor.ID)
	}
	if err != nil {
		return Proposal{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, registerWithin)
	defer cancel()
	read, err := h.repos.ReadTask(ctx, source)
	if refusal, ok := errors.AsType[repos.Refusal](err); ok {
		return Proposal{}, Refuse(Invalid, "cannot use %s: %s", source.Repo, refusal)
	}
	if err != nil {
		return Proposal{}, err
	}
	if read.Version.CasesTotal > MaxCases {
		return Proposal{}, Refuse(Invalid, "the task has more than the limit of 100,000 cases; split it")
	}

	p := Proposal{Draft: draft, Version: read.Version, Content: model.Content{
		Readme: read.Readme, Inputs: read.Config.Inputs, HasJudge: read.Config.Judge != nil, ExpectedFiles: read.ExpectedFiles,
		Submodules: read.Submodules[:min(len(read.Submodules), 3)], InLFS: read.InLFS[:min(len(read.InLFS), 3)],
	}}
	for _, c := range read.Config.Cases {
		p.Content.Cases = append(p.Content.Cases, model.CaseInfo{
			ID: c.ID, Description: words.Short(c.Description, 500), Tags: c.Tags[:min(len(c.Tags), mostCaseTags)],
		})
	}
	source.Subdir = p.Version.Path
	heading, paragraph := markdown.Opening(read.Readme)
	p.Ref, p.Version.ID, p.Version.Created = p.Version.Source(), newID(), time.Now()
	p.ID = cmp.Or(strings.TrimSpace(p.ID), slug(source.FolderName()))
	p.Title = cmp.Or(oneLine(p.Title), words.Short(oneLine(cmp.Or(read.Config.Name, heading, p.ID)), longestTitle-1))
	p.Summary = cmp.Or(oneLine(p.Summary), words.Short(oneLine(paragraph), 240))
	p.Direction = cmp.Or(p.Direction, string(read.Config.Direction))
	return p, nil
}

func parseRef(ref string) (gitsrc.Source, error) {
	if ref = strings.TrimSpace(ref); !gitsrc.IsSource(ref) || len(ref) > longestRef {
		return gitsrc.Source{}, Refuse(Invalid,
			"traptask_ref must be a git address, such as https://github.com/owner/repo/tree/main/task")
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
		Metric:    metricSpellings[d.Metric],
		Direction: report.Direction(d.Direction), Created: time.Now(),
	}
	for _, tag := range d.Tags {
		if tag = strings.ToLower(oneLine(tag)); tag != "" && len(task.Tags) <= mostTags && !slices.Contains(task.Tags, tag) {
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
		problem = "ranking_metric must be score or none"
	case !slices.Contains([]report.Direction{"", report.HigherIsBetter, report.LowerIsBetter}, task.Direction):
		problem = "ranking_direction must be desc or asc"
	default:
		return task, nil
	}
	return task, Refuse(Invalid, "%s", problem)
}

// CreateTask registers a task with its first version.
func (h *Hub) CreateTask(ctx context.Context, actor model.Account, draft model.Draft) (TaskAt, error) {
	if _, err := describe(draft); err != nil {
		return TaskAt{}, err
	}
	p, err := h.Propose(ctx, actor, draft)
	if err != nil {
		return TaskAt{}, err
	}
	task, err := describe(p.Draft)
	if err != nil {
		return TaskAt{}, err
	}
	task.OwnerID = actor.ID
	err = h.store.Write(ctx, func(q store.Queries) error {
		if err := q.AddTask(ctx, task); errors.Is(err, store.ErrExists) {
			return Refuse(Conflict, "the id %s is taken; choose another", task.ID)
		} else if err != nil {
			return err
		}
		return addVersion(ctx, q, task, p)
	})
	if err != nil {
		return TaskAt{}, err
	}
	return h.registered(ctx, actor, task.ID, p)
}

// AddVersion registers another commit of the actor's task. One that it has already changes nothing.
func (h *Hub) AddVersion(ctx context.Context, actor model.Account, id, ref string) (TaskAt, error) {
	task, err := h.ownTask(ctx, actor, id)
	if err != nil {
		return task, err
	}
	p, err := h.Propose(ctx, actor, model.Draft{Ref: ref})
	if err != nil {
		return task, err
	}
	for _, v := range task.Versions {
		if gitsrc.SameRepo(v.Repo) == gitsrc.SameRepo(p.Version.Repo) && v.Commit == p.Version.Commit &&
			v.Path == p.Version.Path {
			task.Version = v
			return task, nil
		}
	}
	if err := h.store.Write(ctx, func(q store.Queries) error { return addVersion(ctx, q, task.Task, p) }); err != nil {
		return task, err
	}
	return h.registered(ctx, actor, id, p)
}

func (h *Hub) registered(ctx context.Context, actor model.Account, id string, p Proposal) (TaskAt, error) {
	task, err := h.Task(ctx, actor, id, p.Version.ID)
	task.Warnings = p.Content.Unfetched()
	return task, err
}

func (h *Hub) ownTask(ctx context.Context, actor model.Account, id string) (TaskAt, error) {
	task, err := h.Task(ctx, actor, id, "")
	if err == nil && task.OwnerID != actor.ID {
		err = Refuse(Forbidden, "only the task's owner, %s, can do this", task.Owner)
	}
	return task, err
}

func addVersion(ctx context.Context, q store.Queries, task model.Task, p Proposal) error {
	holders, err := q.Candidates(ctx, task.OwnerID, p.Version.Repo, p.Version.Path)
	if err != nil {
		return err
	}
	for _, holder := range holders {
		// The same files at another commit would draw off the runs that count for someone else's task.
		sameFiles := p.Version.Tree != "" && holder.Version.Tree == p.Version.Tree && holder.Task.OwnerID != task.OwnerID
		if (holder.Version.Commit == p.Version.Commit || sameFiles) && holder.Task.Private == task.Private {
			return Refuse(Conflict, "this version is registered already, as the %s task %s; submit to that one",
				task.Visibility(), holder.Task.ID)
		}
	}
	if err = q.AddVersion(ctx, task, p.Version, p.Content); errors.Is(err, store.ErrExists) {
		return Refuse(Conflict, "this version has just been registered by another request")
	}
	return err
}
