package pages

import (
	"cmp"
	"fmt"
	"slices"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report/atif"
)

// stepPair is one row of two conversations side by side. A side that has no such step has nil.
type stepPair struct {
	base, next *atif.Step
	// parts marks where the two first differ.
	same, parts bool
	// marked is set where the differing words are worth showing. After the two have parted, most words differ.
	marked bool
}

// mostCompared bounds the table of the alignment. Beyond it, steps go by their places.
const mostCompared = 4_000_000

// action is what a step does, whatever words go with it.
type action struct{ source, tools, calls string }

func actionOf(step atif.Step) action {
	a := action{source: step.Source}
	for _, call := range step.ToolCalls {
		a.tools += call.Name + "\x00"
		a.calls += call.Name + "\x00" + fmt.Sprint(jsonval.Digest(call.Arguments))
	}
	return a
}

// likeness is 0 for steps that do not belong in one row.
func likeness(a, b action) int32 {
	switch {
	case a.source != b.source:
		return 0
	case a == b && a.calls != "":
		return 8
	case a.tools == b.tools:
		return 3
	default:
		return 1
	}
}

// align pairs steps so that they are as alike as can be in all.
func align(base, next []atif.Step) (pairs []stepPair) {
	actions := func(steps []atif.Step) (list []action) {
		for _, step := range steps {
			list = append(list, actionOf(step))
		}
		return list
	}
	a, b := actions(base), actions(next)
	// best has the most likeness that the steps from i and j on can reach.
	var table []int32
	best := func(i, j int) int32 {
		if i >= len(a) || j >= len(b) || table == nil {
			return 0
		}
		return table[i*len(b)+j]
	}
	if len(a)*len(b) <= mostCompared {
		table = make([]int32, len(a)*len(b))
		for at := range slices.Backward(table) {
			i, j := at/len(b), at%len(b)
			table[at] = max(best(i+1, j), best(i, j+1), best(i+1, j+1)+likeness(a[i], b[j]))
		}
	}
	for i, j := 0, 0; i < len(a) || j < len(b); {
		var pair stepPair
		isPair := i < len(a) && j < len(b) && (table == nil || likeness(a[i], b[j]) > 0 && best(i, j) == best(i+1, j+1)+likeness(a[i], b[j]))
		onlyBase := !isPair && i < len(a) && best(i, j) == best(i+1, j)
		if isPair || onlyBase {
			pair.base = &base[i]
			i++
		}
		if !onlyBase {
			pair.next = &next[j]
			j++
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// pairSteps marks the first call that differs, and only where none does the first words. A changed system prompt is often
// the change under test, so it is never that place.
func pairSteps(base, next []atif.Step) []stepPair {
	pairs := align(base, next)
	for i, pair := range pairs {
		pairs[i].same = pair.base != nil && pair.next != nil && atif.Same(*pair.base, *pair.next)
	}
	doing := func(step *atif.Step) action { return actionOf(*cmp.Or(step, &atif.Step{})) }
	parting := slices.IndexFunc(pairs, func(pair stepPair) bool { return doing(pair.base).calls != doing(pair.next).calls })
	if parting < 0 {
		parting = slices.IndexFunc(pairs, func(pair stepPair) bool { return !pair.same && cmp.Or(pair.base, pair.next).Source != atif.System })
	}
	for i, pair := range pairs {
		pairs[i].parts = i == parting
		pairs[i].marked = !pair.same && (parting < 0 || i <= parting)
	}
	return pairs
}
