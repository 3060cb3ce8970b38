package hub

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

// successor is a new version, with what it takes over from the one before it.
type successor struct {
	Proposal
	base      model.Version
	isDefault bool
	// added and removed are cases. Files are those that differ, unless base could not be fetched to compare with.
	added, removed, files []string
	isCompared, sameCases bool
	// carries is set when base's hidden answers carry over. With isChecked they need no administrator.
	carries, isChecked bool
	warnings           []model.Finding
}

func (h *Hub) planVersion(ctx context.Context, task TaskAt, p Proposal, wanted model.NewVersion) (*successor, error) {
	next := &successor{Proposal: p, base: task.Version, isDefault: wanted.Default == nil || *wanted.Default}
	content, err := h.store.Content(ctx, next.base.ID)
	// If the default version has no answers to score with, those of the newest version that has are carried over.
	i := slices.IndexFunc(task.Versions, func(v model.Version) bool { return v.Overlay != "" })
	if i >= 0 && err == nil && next.base.Overlay == "" && (next.base.AwaitsAnswers || !content.HasJudge) {
		next.base = task.Versions[i]
		content, err = h.store.Content(ctx, next.base.ID)
	}
	if err != nil {
		return nil, err
	}
	fetching, cancel := context.WithTimeout(ctx, registerWithin)
	defer cancel()
	before, _ := h.repos.ReadTask(fetching, repos.SourceOf(next.base)) // its repository may be gone
	next.compare(content, before.Files)
	// desc is also the default, so nobody may have chosen it. Unless either file says asc, the owner's own setting stays.
	if p.Version.Direction != report.LowerIsBetter && before.Version.Direction != report.LowerIsBetter {
		next.Version.Direction = next.base.Direction
	}
	next.Version.AwaitsAnswers = *cmp.Or(wanted.HiddenAnswers, new(next.base.HasHiddenAnswers()))
	next.carries = wanted.HiddenAnswers == nil && next.base.Overlay != "" && next.sameCases
	next.isChecked = next.base.Admission == model.Admitted && !slices.ContainsFunc(next.files, mayBeCode)
	if !next.Version.AwaitsAnswers {
		next.warnings = otherDirection(next.Version, p.Version.Direction)
	}
	if !next.carries {
		return next, nil
	}
	if err := memory.Reserve(ctx, wire.MaxUploadBytes); err != nil {
		return nil, err
	}
	overlay, err := h.store.Overlay(ctx, next.base)
	if err == nil {
		next.warnings, _ = FindLeaks(ctx, h.repos, next.Version, overlay) // admission looks again
		next.carries = !model.AnyRefuses(next.warnings)
	}
	return next, err
}

func (s *successor) compare(before model.Content, files map[string]gitsrc.Entry) {
	s.added, s.removed = lacking(s.Content.CaseIDs(), before.CaseIDs()), lacking(before.CaseIDs(), s.Content.CaseIDs())
	s.isCompared = files != nil && s.read.Files != nil
	if !s.isCompared {
		return
	}
	inputs := path.Clean(s.Content.Inputs)
	anyLink := false
	isInput := func(name string) bool { return inputs == "." || paths.Within(inputs, name) }
	for _, side := range []map[string]gitsrc.Entry{files, s.read.Files} {
		for name, entry := range side {
			anyLink = anyLink || entry.IsLink && (isInput(name) || paths.Within(name, inputs))
			if files[name] != s.read.Files[name] {
				s.files = append(s.files, name)
			}
		}
	}
	s.files = slices.Compact(slices.Sorted(slices.Values(s.files)))
	// Hidden answers carry over only if the inputs are unchanged. With a link among the inputs, any changed file may be one.
	s.sameCases = slices.Equal(s.Content.CaseIDs(), before.CaseIDs()) && inputs == path.Clean(before.Inputs) && s.Content.InlineHash == before.InlineHash &&
		!slices.ContainsFunc(s.files, func(name string) bool { return isInput(name) || anyLink && !isAbout(name) })
}

func lacking(ids, from []string) []string {
	slices.Sort(from)
	return slices.DeleteFunc(ids, func(id string) bool {
		_, has := slices.BinarySearch(from, id)
		return has
	})
}

// isAbout reports whether a file only describes the task. Hidden answers bring their own traptask.yaml.
func isAbout(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(path.Base(name)), ".")
	return name == config.TaskFile || slices.Contains([]string{"readme", "license"}, stem) && !mayBeCode(name)
}

func mayBeCode(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return name != config.TaskFile && extension != ".md" && repos.ImageTypes[extension] == "" && path.Base(name) != "LICENSE"
}

func (s *successor) add(ctx context.Context, q store.Queries, task model.Task) error {
	if err := addVersion(ctx, q, task, s.Proposal, s.isDefault); err != nil || !s.carries {
		return err
	}
	if err := q.CopyOverlay(ctx, s.base, s.Version.ID); err != nil || !s.isChecked {
		return err
	}
	version, err := q.Version(ctx, s.Version.ID)
	if err != nil {
		return err
	}
	return q.SetAdmission(ctx, version, model.Checking, nil)
}

const namesNoJudge = "it names no judge, so its runs will have no score"

func (s *successor) describe(versions model.Versions) (lines []string) {
	say := func(when bool, format string, args ...any) {
		if when {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	base := append(slices.Clone(versions), s.Version).Label(s.base)
	files := s.files
	if s.Version.Tree != "" && !s.Version.HasHiddenAnswers() {
		files = slices.DeleteFunc(slices.Clone(files), config.LeadsUp)
	}
	say(true, "it has %s and a board of its own; the runs of version %s stay on theirs", words.Count(s.Version.CasesTotal, "case"), base)
	say(len(s.added) > 0, "%s added: %s", words.Count(len(s.added), "case"), words.Some(s.added))
	say(len(s.removed) > 0, "%s removed: %s", words.Count(len(s.removed), "case"), words.Some(s.removed))
	say(len(files) > 0, "%s changed: %s", words.Count(len(files), "file"), words.Some(files))
	say(!s.isCompared, "version %s cannot be fetched now, so their files are not compared", base)
	say(s.Version.Direction != s.base.Direction, "the direction changes: %s", words.Ranking(model.ByScore, string(s.Version.Direction)))
	say(s.carries && s.isChecked, "the hidden answers carry over, and it takes runs once a worker has checked them")
	say(s.carries && !s.isChecked, "the hidden answers carry over, and it takes runs once an administrator has admitted it")
	say(!s.carries && s.Version.AwaitsAnswers, "it takes no runs until it has hidden answers of its own, and is admitted")
	say(s.base.HasHiddenAnswers() && !s.Version.AwaitsAnswers, "it has no hidden answers, so its scores are self-reported")
	say(s.base.HasHiddenAnswers() && !s.Version.AwaitsAnswers && !s.Content.HasJudge, namesNoJudge)
	say(s.isDefault, model.BecomesDefault)
	return lines
}
