package runner

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/workspace"
)

func byVariant(dirs []string) (groups [][]string) {
	var variants []report.Variant
	for _, dir := range dirs {
		if filepath.Base(dir) == "report.json" {
			dir = filepath.Dir(dir)
		}
		var variant report.Variant
		if r, err := (workspace.RunDir{Dir: dir}).Report(); err == nil { // readShards says what is wrong with it
			variant = r.Run.Variant
		}
		i := slices.IndexFunc(variants, func(other report.Variant) bool { return maps.Equal(other, variant) })
		if i < 0 {
			i = len(groups)
			variants = append(variants, variant)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], dir)
	}
	slices.SortStableFunc(groups, func(a, b []string) int { return strings.Compare(filepath.Base(a[0]), filepath.Base(b[0])) }) // as they ran
	return groups
}

// readShards checks that the shards belong together and cover each case once.
func readShards(dirs []string) ([]sourceRun, error) {
	var shards []sourceRun
	unsupported := 0
	holder, answered := map[int]string{}, map[string]bool{}
	for _, dir := range dirs {
		resolvedDir, _ := paths.ResolveDir(dir)
		shard, err := readSourceRun(workspace.RunDir{ID: filepath.Base(resolvedDir), Dir: cmp.Or(resolvedDir, dir)})
		if err != nil || shard.report.Run.Shard == nil {
			return nil, fmt.Errorf("%s is not a finished shard\n"+
				"name the folders that hold the report.json of each tp run --shard", dir)
		}
		shards = append(shards, shard)
		mine := shard.report.Run.Shard
		unsupported += shard.report.Run.CasesUnsupported
		if what := difference(shards[0], shard); what != "" {
			return nil, fmt.Errorf("%s and %s do not belong together: %s\n"+
				"run all shards with the same code and flags", dirs[0], dir, what)
		}
		if other, twice := holder[mine.Index]; twice {
			return nil, fmt.Errorf("%s and %s are both shard %d/%d\nleave one out", other, dir, mine.Index, mine.Count)
		}
		holder[mine.Index] = dir
		for _, c := range shard.report.Cases {
			if answered[c.ID] {
				return nil, fmt.Errorf("case %s is in more than one shard\nrun the shards again", c.ID)
			}
			answered[c.ID] = true
		}
	}
	planned := shards[0].report.Run.Shard
	for index := 1; index <= planned.Count; index++ {
		if holder[index] == "" {
			return nil, fmt.Errorf("shard %d/%d is missing\nadd its folder", index, planned.Count)
		}
	}
	if len(answered)+unsupported != planned.Cases {
		return nil, fmt.Errorf("the shards have %d of the %d cases\n"+
			"finish the one that stopped early: tp run --resume --retry-failed", len(answered), planned.Cases)
	}
	return shards, nil
}

func difference(first, other sourceRun) string {
	a, b := first.report, other.report
	x, y := a.Run.Shard, b.Run.Shard
	haveState := !first.stateless && !other.stateless
	settings := plan.ChangedSettings(first.record.Dotenv, other.record.Dotenv)
	switch {
	case x.Count != y.Count:
		return "they are shares of a different number"
	case a.Provenance.Solution != b.Provenance.Solution || a.SolutionName != b.SolutionName ||
		!a.Provenance.Solution.Anchored() && x.Solution != y.Solution:
		return "their solutions differ"
	case a.Provenance.Task != b.Provenance.Task || !a.Provenance.Task.Anchored() && x.Task != y.Task:
		return "their tasks differ"
	case a.Run.Sandbox != b.Run.Sandbox:
		return "they were not sandboxed alike"
	case len(settings) > 0:
		return "they differ in " + words.Some(settings)
	case haveState && first.header.Settings.Limits != other.header.Settings.Limits:
		return "their cases had different limits"
	case x.Selection != y.Selection:
		return "they selected different cases"
	default:
		return ""
	}
}
