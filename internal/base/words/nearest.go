package words

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that word was probably meant to be, or "".
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(word)
	best := ""
	bestDistance := min(1+(len(word)+1)/3, 3)
	for _, candidate := range candidates {
		if gap := len(candidate) - len(word); max(gap, -gap) >= bestDistance {
			continue
		}
		if distance := slips(word, strings.ToLower(candidate)); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// slips counts the typing mistakes between two words. Two letters swapped are one.
func slips(a, b string) int {
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return 1
	}
	return distance
}

// DidYouMean returns a second line for a message, or "" when no candidate is near.
func DidYouMean(word string, candidates []string) string {
	if near := Nearest(word, candidates); near != "" {
		return fmt.Sprintf("\ndid you mean %q?", near)
	}
	return ""
}
