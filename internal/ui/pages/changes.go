package pages

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"trapstreet/internal/solvers/changes"
)

// mostDiffs are shown unfolded.
const mostDiffs = 20

// changedFile is what each of one or two runs did to a path. A run that left it alone has nil.
type changedFile struct {
	name  string
	sides []*changes.Change
}

// changedFilesOf puts first what a reader looks for: edits to files that were there, and then new files that are not one of a crowd.
func changedFilesOf(records ...changes.Record) (files []changedFile) {
	places, crowds := map[string]int{}, map[string]int{}
	crowdOf := func(name string) string {
		top, _, isInFolder := strings.Cut(name, "/")
		return choose(isInFolder, top, "") + "/" + path.Ext(name)
	}
	for side, record := range records {
		for i, change := range record.Changes {
			if _, isKnown := places[change.Name]; !isKnown {
				places[change.Name] = len(files)
				crowds[crowdOf(change.Name)]++
				files = append(files, changedFile{change.Name, make([]*changes.Change, len(records))})
			}
			files[places[change.Name]].sides[side] = &record.Changes[i]
		}
	}
	order := []changes.Kind{changes.Changed, changes.Deleted, changes.Added, changes.Skipped}
	rank := func(file changedFile) int { return slices.Index(order, cmp.Or(file.sides...).Kind) }
	slices.SortStableFunc(files, func(a, b changedFile) int {
		return cmp.Or(rank(a)-rank(b), crowds[crowdOf(a.name)]-crowds[crowdOf(b.name)])
	})
	return files
}
