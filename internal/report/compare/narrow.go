package compare

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// Tagged narrows reports to the cases that have one of the tags in any of them.
func Tagged(tags []string, reports []*report.Report) ([]*report.Report, error) {
	wanted, known := map[string]bool{}, map[string]bool{}
	for _, r := range reports {
		for _, c := range r.Cases {
			for _, tag := range c.Tags {
				known[tag] = true
				wanted[c.ID] = wanted[c.ID] || slices.Contains(tags, tag)
			}
		}
	}
	names := slices.Sorted(maps.Keys(known))
	for _, tag := range tags {
		if len(known) == 0 {
			return nil, fmt.Errorf("no case has the tag %q, or any other\nif the task has tags now, tp rejudge puts them in the report", tag)
		} else if !known[tag] {
			return nil, fmt.Errorf("no case has the tag %q%s\nthe tags are: %.500s", tag, words.DidYouMean(tag, names), strings.Join(names, ", "))
		}
	}
	narrowed := make([]*report.Report, len(reports))
	for i, r := range reports {
		narrowed[i] = r.Only(wanted, "tagged "+strings.Join(tags, " or "))
		if r.Run.CasesSelected > 0 {
			narrowed[i].Run.CasesSelected -= len(r.Cases) - len(narrowed[i].Cases) // any that did not run may have the tag
		}
	}
	return narrowed, nil
}

// Shared narrows reports to the cases that all of them have, as scores on different cases cannot be ranked.
func Shared(reports []*report.Report) ([]*report.Report, error) {
	counts, wanted := map[string]int{}, map[string]bool{}
	changed := map[string]bool{}
	for _, r := range reports {
		hashes := r.CaseHashes()
		if err := reports[0].CheckSameTask(r.Run.Task, hashes); err != nil {
			return nil, err
		}
		maps.Copy(changed, reports[0].ChangedQuestions(hashes))
		for _, c := range r.Cases {
			counts[c.ID]++
			if counts[c.ID] == len(reports) && !changed[c.ID] {
				wanted[c.ID] = true
			}
		}
	}
	if len(wanted) == 0 {
		return nil, errors.New("the runs have no case that they all share\ncompare runs of the same task")
	}
	if len(wanted) == len(counts) && !slices.ContainsFunc(reports, func(r *report.Report) bool { return r.FinishedAt == "" }) {
		return reports, nil
	}
	narrowed := make([]*report.Report, len(reports))
	for i, r := range reports {
		narrowed[i] = r.Only(wanted, "that all the runs have")
		narrowed[i].Run.CasesSelected = 0
	}
	return narrowed, nil
}
