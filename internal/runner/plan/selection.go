package plan

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/task"
)

// Selection narrows a task's cases. The zero value selects them all.
type Selection struct {
	// A case needs one of the Tags and one of the Patterns, where there are any.
	Tags, Patterns []string
	Limit          int
	// Sample is how many of those are drawn at random, by Seed.
	Sample, Seed int
	// Among, if set, has the only cases that may be selected.
	Among map[string]float64
	// FailedIn names the run that got those wrong, if that is how they were chosen.
	FailedIn string
}

// IsAll reports whether nothing is left out.
func (s Selection) IsAll() bool {
	return len(s.Tags) == 0 && len(s.Patterns) == 0 && s.Limit == 0 && s.Sample == 0
}

// apply returns the selected cases in the task's order.
func (s Selection) apply(t *task.Task) ([]task.Case, error) {
	wanted, err := s.matchIDs(t)
	if err != nil {
		return nil, err
	}
	var cases []task.Case
	for _, c := range t.Cases {
		tagged := len(s.Tags) == 0 || slices.ContainsFunc(c.Tags, func(tag string) bool { return slices.Contains(s.Tags, tag) })
		_, isAmong := s.Among[c.ID]
		if tagged && (isAmong || s.Among == nil) && (len(s.Patterns) == 0 || wanted[c.ID]) && (s.Limit == 0 || len(cases) < s.Limit) {
			cases = append(cases, c)
		}
	}
	switch {
	case len(cases) > 0:
		return s.draw(cases), nil
	case len(t.Cases) == 0:
		return nil, t.Pos().Problem("no case is selected: the task has none, or skips them all\nlist a case under cases")
	case s.FailedIn != "":
		return nil, fmt.Errorf("none of the selected cases is one that run %s got wrong\ncheck the run, and the task", s.FailedIn)
	case s.Among != nil:
		return nil, errors.New("the baseline has a score for none of the selected cases\ncompare runs of the same task")
	default:
		return nil, fmt.Errorf("no case is selected by --tag %s\n%s", strings.Join(s.Tags, ", "), describeTags(t))
	}
}

// draw keeps the cases that come first in the seed's order. So a larger sample holds a smaller, and a
// case that is added to the task displaces at most one.
func (s Selection) draw(cases []task.Case) []task.Case {
	if s.Sample == 0 || s.Sample >= len(cases) {
		return cases
	}
	drawn := map[string]bool{}
	for _, id := range Shuffled(task.IDs(cases), s.Seed)[:s.Sample] {
		drawn[id] = true
	}
	return slices.DeleteFunc(slices.Clone(cases), func(c task.Case) bool { return !drawn[c.ID] })
}

// Shuffled sorts the ids of cases by their hashes with a seed, which is the same on every machine and in every release.
func Shuffled(ids []string, seed int) []string {
	lots := make(map[string]string, len(ids))
	for _, id := range ids {
		lots[id] = filehash.Bytes(fmt.Appendf(nil, "%d:%s", seed, id))
	}
	slices.SortFunc(ids, func(a, b string) int { return strings.Compare(lots[a], lots[b]) })
	return ids
}

// matchIDs refuses a pattern that matches nothing, as it is a mistake even beside one that does.
func (s Selection) matchIDs(t *task.Task) (map[string]bool, error) {
	wanted := map[string]bool{}
	all := task.IDs(t.Cases)
	var problems []error
	for _, pattern := range s.Patterns {
		matches := matching(pattern, all)
		for _, id := range matches {
			wanted[id] = true
		}
		switch {
		case len(matches) > 0:
		case len(matching(pattern, task.IDs(t.Skipped))) > 0:
			problems = append(problems,
				fmt.Errorf("no case is selected by --case %q: the task skips it\nremove skip from the case", pattern))
		default:
			problems = append(problems, fmt.Errorf("no case is selected by --case %q%s", pattern, words.DidYouMean(pattern, all)))
		}
	}
	return wanted, errors.Join(problems...)
}

var globPart = lazyregexp.New(`(?s)\[!?[^\]\[\\]+\]|.`)

// matching applies a glob. Unlike in path.Match, * crosses the slash in an id such as grp/c1.
func matching(pattern string, all []string) []string {
	if slices.Contains(all, pattern) {
		return []string{pattern}
	}
	expression := globPart.ReplaceAllStringFunc(pattern, func(part string) string {
		switch {
		case part == "*":
			return ".*"
		case part == "?":
			return "."
		case len(part) > 1 && part[0] == '[':
			return strings.Replace(part, "[!", "[^", 1)
		default:
			return regexp.QuoteMeta(part)
		}
	})
	glob, err := regexp.Compile("(?s)^" + expression + "$")
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(all), func(id string) bool { return !glob.MatchString(id) })
}

func describeTags(t *task.Task) string {
	tags := map[string]bool{}
	for _, c := range t.Cases {
		for _, tag := range c.Tags {
			tags[tag] = true
		}
	}
	if len(tags) == 0 {
		return "the task's cases have no tags"
	}
	return fmt.Sprintf("the task's tags are: %.500s", strings.Join(slices.Sorted(maps.Keys(tags)), ", "))
}
