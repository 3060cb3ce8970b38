package workspace

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/aymanbagabas/go-udiff"

	"trapstreet/internal/base/textfile"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
)

func (p PlanRecord) hashOf(name string) string { return cmp.Or(p.Solution.Files[name], p.Kept[name]) }

// ChangedSince names the solution's files that differ from an earlier run's. Unless the two ran the same
// variant, a file that only one of them has is no change.
func (p PlanRecord) ChangedSince(earlier PlanRecord, sameVariant bool) []string {
	names := slices.Concat(slices.Collect(maps.Keys(p.Solution.Files)), slices.Collect(maps.Keys(earlier.Solution.Files)))
	if len(earlier.Kept) > 0 { // only then is there a hash of its trap.yaml
		names = slices.AppendSeq(names, maps.Keys(p.Kept))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		was := earlier.hashOf(name)
		is := p.hashOf(name)
		return was == is || !sameVariant && (was == "" || is == "")
	})
}

// mostDiffs bounds the work of comparing two solutions that have nothing in common.
const mostDiffs = 50

// Compare is report.Compare, with how the solution's files differ.
func Compare(base, next []FinishedRun) (*compare.Comparison, error) {
	c, err := compare.Runs(Reports(base), Reports(next))
	if err == nil {
		c.Edits = Edits(base[0], next[0])
	}
	return c, err
}

// Edits says how the solution's files differ between two runs. It is empty unless both have their record.
func Edits(base, next FinishedRun) (edits []compare.Edit) {
	before, errBefore := base.PlanRecord()
	after, errAfter := next.PlanRecord()
	if base.Dir == "" || next.Dir == "" || errBefore != nil || errAfter != nil {
		return nil
	}
	was, is := base.Report.Run.Variant, next.Report.Run.Variant
	var pairs [][2]string
	for _, name := range is.Names() { // such as short.txt in one variant, and long.txt in the other
		if from, to := filepath.Clean(was[name]), filepath.Clean(is[name]); from != to && before.Kept[from] != "" && after.Kept[to] != "" {
			pairs = append(pairs, [2]string{from, to})
		}
	}
	for _, name := range after.ChangedSince(before, len(pairs) == 0) {
		isReadByOne := !maps.Equal(was, is) && (before.hashOf(name) == "" || after.hashOf(name) == "") // and so was neither added nor deleted
		if !isReadByOne && !slices.ContainsFunc(pairs, func(pair [2]string) bool { return slices.Contains(pair[:], name) }) {
			pairs = append(pairs, [2]string{name, name})
		}
	}
	for i, pair := range pairs {
		edit := compare.Edit{Base: pair[0], New: pair[1]}
		old, hasOld := base.keptText(before, pair[0])
		now, hasNow := next.keptText(after, pair[1])
		if hasOld && hasNow && i < mostDiffs {
			edit.Diff = udiff.Unified(pair[0], pair[1], old, now)
		}
		edits = append(edits, edit)
	}
	return edits
}

// keptText is empty for a file that the run did not have.
func (r RunDir) keptText(record PlanRecord, name string) (text string, known bool) {
	content, found := r.keptContent(record.Kept[name])
	decoded, _ := textfile.Decode(content)
	return string(decoded), found || record.hashOf(name) == ""
}

// History is the runs that a series has so far, newest first.
type History []*earlierRun

type earlierRun struct {
	RunDir
	variant func() report.Variant
}

// History lists them.
func (s Series) History() (history History) {
	for _, run := range s.Runs() {
		history = append(history, &earlierRun{run, sync.OnceValue(func() report.Variant { return run.glance().variant })})
	}
	return history
}

const mostChanged = 100

// Changed names the files that a new run has changed since the last one of its variant, or else since the last of any.
func (h History) Changed(now PlanRecord, variant report.Variant) []string {
	if len(h) == 0 {
		return nil
	}
	same := slices.IndexFunc(h, func(run *earlierRun) bool { return maps.Equal(run.variant(), variant) })
	earlier, err := h[max(same, 0)].PlanRecord()
	if err != nil {
		return nil
	}
	changed := now.ChangedSince(earlier, same >= 0)
	return changed[:min(len(changed), mostChanged)]
}
