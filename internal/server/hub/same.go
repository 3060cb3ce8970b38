package hub

import (
	"context"
	"path"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/markdown"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/store"
	"trapstreet/internal/task"
)

// mostCompared is how many of a folder's newest versions a commit is compared with, as each is a fetch.
const mostCompared = 3

var describingName = lazyregexp.New(`^(\.\./)*((?i:readme)([._-][a-z]{2}(-[A-Z]{2})?)?\.md|(?i:readme|licen[cs]e|copying)(?i:\.(md|markdown|rst|txt))?|LICEN[CS]E-[A-Z0-9.-]+)$`)

// isSameTask reports whether two commits differ only in what describes the task: its README, the images in that, and the
// licence. With wholeRepo, or when the task uses files outside its folder, those count too.
func isSameTask(a, b repos.Task, wholeRepo bool) bool {
	if a.Files == nil || b.Files == nil {
		return false
	}
	wholeRepo = wholeRepo || a.Version.Tree == "" || b.Version.Tree == ""
	folder := a.Version.Path
	images := slices.Concat(markdown.Images(a.Readme, folder), markdown.Images(b.Readme, folder))
	describes := func(name string) bool {
		isImage := repos.ImageTypes[strings.ToLower(path.Ext(name))] != "" && slices.Contains(images, path.Join(folder, name))
		return (isImage || describingName.MatchString(name)) && !isUsed(a, name)
	}
	for _, files := range []map[string]gitsrc.Entry{a.Files, b.Files} {
		for name, entry := range files {
			switch {
			case config.LeadsUp(name) && !wholeRepo:
			case entry.IsLink && !config.LeadsUp(name): // which may make any file an input
				return false
			case a.Files[name] != b.Files[name] && !describes(name):
				return false
			}
		}
	}
	return true
}

// isUsed reports whether a file belongs to a case, or is named by the task's commands or code.
func isUsed(read repos.Task, name string) bool {
	t := read.Config
	names := func(text string) bool { return strings.Contains(text, path.Base(name)) }
	if names(read.Code) || names(t.Setup.Script) || slices.ContainsFunc(t.Commands(), func(c *config.Command) bool { return slices.ContainsFunc(c.Args, names) }) {
		return true
	}
	holdsIt := func(c task.Case) bool {
		return slices.ContainsFunc(t.FoldersOf(c), func(folder string) bool { return paths.Within(folder, name) })
	}
	return slices.ContainsFunc(t.Cases, holdsIt) || slices.ContainsFunc(t.Skipped, holdsIt)
}

// describedAnew returns the index of the version of which a commit changes only the description, or -1.
// It is not sure of that when a version could not be fetched.
func (h *Hub) describedAnew(ctx context.Context, versions model.Versions, commit repos.Task, wholeRepo func(model.Version) bool) (_ int, isSure bool) {
	isSure = true
	for i, v := range versions[:min(len(versions), mostCompared)] {
		before, err := h.repos.ReadTask(ctx, repos.SourceOf(v))
		if err == nil && isSameTask(before, commit, wholeRepo(v)) {
			return i, true
		}
		isSure = isSure && err == nil
	}
	return -1, isSure
}

// matchDescription is describedAnew for the commit of a run. It remembers what it has found.
func (h *Hub) matchDescription(ctx context.Context, who string, among []store.Candidate, task report.Origin) (int, error) {
	var versions model.Versions
	parts := []string{task.Source()}
	for _, c := range among {
		versions = append(versions, c.Version)
		parts = append(parts, c.Version.ID)
	}
	key := strings.Join(parts, "")
	if i, known := h.described.Get(key); known {
		return i, nil
	}
	if err := h.limits.allow(fetching, who); err != nil {
		return -1, err
	}
	found, err, _ := h.fetches.Do("description of "+key, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchWithin)
		defer cancel()
		i, isSure := -1, false
		commit, err := h.repos.ReadTask(ctx, gitsrc.Source{Repo: string(task.Repo), Rev: string(task.Commit), Subdir: string(task.Subdirectory)})
		if err == nil {
			i, isSure = h.describedAnew(ctx, versions, commit, func(model.Version) bool { return false })
		}
		if isSure {
			h.described.Add(key, i)
		} else if ctx.Err() != nil {
			return -1, fetchTookTooLong(string(task.Repo))
		}
		return i, nil
	})
	return found.(int), err
}
