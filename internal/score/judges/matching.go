package judges

import "slices"

// matching gives each wanted item a given one of its own, by augmenting paths (Kuhn's algorithm).
type matching struct {
	fits func(wanted, given int) bool
	// holders has the wanted item that each given one is paired with, or free.
	holders []int
}

const free = -1

func newMatching(given int, fits func(wanted, given int) bool) matching {
	return matching{fits, slices.Repeat([]int{free}, given)}
}

// add reports whether one more wanted item can be paired.
func (m matching) add(wanted int) bool { return m.augment(wanted, map[int]bool{}) }

// augment takes a free item if one fits, and otherwise one whose holder can move on.
func (m matching) augment(wanted int, tried map[int]bool) bool {
	for given, holder := range m.holders {
		if holder == free && m.fits(wanted, given) {
			m.holders[given] = wanted
			return true
		}
	}
	for given, holder := range m.holders {
		if holder == free || tried[given] || !m.fits(wanted, given) {
			continue
		}
		tried[given] = true
		if m.augment(holder, tried) {
			m.holders[given] = wanted
			return true
		}
	}
	return false
}

func inAnyOrder[T any](got, want []T, same func(got, want T) bool) bool {
	if len(got) != len(want) {
		return false
	}
	pairs := newMatching(len(got), func(wanted, given int) bool { return same(got[given], want[wanted]) })
	for wanted := range want {
		if !pairs.add(wanted) {
			return false
		}
	}
	return true
}
