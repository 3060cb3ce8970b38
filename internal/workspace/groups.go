package workspace

import (
	"fmt"
	"maps"
	"slices"

	"trapstreet/internal/base/jsonval"
)

// Group returns the repeats that a run is one of, in order, or else the run alone.
// A repeat that was retried is there in its newest form.
func (s Series) Group(member RunDir) []RunDir {
	header, _ := member.Header()
	if header.Run.Group == "" {
		return []RunDir{member}
	}
	byRepeat := map[int]RunDir{}
	for _, run := range slices.Backward(s.Workspace.Runs(member.Key, member.Alias)) {
		if other, _ := run.Header(); other.Run.Group == header.Run.Group {
			byRepeat[other.Run.Repeat] = run
		}
	}
	return inOrder(byRepeat)
}

// FinishedGroup is the Group of a Finished run, all of which must have finished.
func (s Series) FinishedGroup(id string) ([]RunDir, error) {
	run, err := s.Finished(id)
	if err != nil {
		return nil, err
	}
	group := s.Group(run)
	if !allFinished(group) {
		return nil, fmt.Errorf("run %s is one of several repeats, and not all have finished\n"+
			"go on with them: tp run --resume=%s", run.ID, run.ID)
	}
	return group, nil
}

// Batch returns the Group of each variant that one command ran along with a run, or else that run's alone.
func (s Series) Batch(member RunDir) (groups [][]RunDir) {
	header, _ := member.Header()
	if header.Run.Batch == "" {
		return [][]RunDir{s.Group(member)}
	}
	var variants []string
	byRepeat := map[string]map[int]RunDir{}
	for _, run := range slices.Backward(s.Workspace.Runs(member.Key, member.Alias)) {
		if other, _ := run.Header(); other.Run.Batch == header.Run.Batch {
			variant := string(jsonval.Of(other.Run.Variant))
			if byRepeat[variant] == nil {
				variants = append(variants, variant)
				byRepeat[variant] = map[int]RunDir{}
			}
			byRepeat[variant][other.Run.Repeat] = run
		}
	}
	for _, variant := range variants {
		groups = append(groups, inOrder(byRepeat[variant]))
	}
	return groups
}

func inOrder(byRepeat map[int]RunDir) (group []RunDir) {
	for _, repeat := range slices.Sorted(maps.Keys(byRepeat)) {
		group = append(group, byRepeat[repeat])
	}
	return group
}

// FinishedBatch is the Batch of the Latest finished run, all of which must have finished. An id stands for its Group alone.
func (s Series) FinishedBatch(id string) ([][]RunDir, error) {
	group, err := s.FinishedGroup(id)
	if err != nil || id != Latest {
		return [][]RunDir{group}, err
	}
	groups := s.Batch(group[0])
	if !allFinished(slices.Concat(groups...)) {
		return nil, fmt.Errorf("run %s is one of several variants, and not all have finished\n"+
			"go on with them: tp run --resume=%[1]s, or take that one alone with --run %[1]s", group[0].ID)
	}
	return groups, nil
}

func allFinished(runs []RunDir) bool {
	return !slices.ContainsFunc(runs, func(run RunDir) bool { return !run.Finished() })
}
