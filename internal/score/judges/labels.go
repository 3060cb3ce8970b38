package judges

import (
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
)

// LabelKey is equal for labels that the choice judge cannot tell apart, and empty for one that it cannot use.
func LabelKey(label string) string { return labelSpaces.Replace(bare(label)) }

var labelSpaces = strings.NewReplacer("_", " ", "-", " ")

// chosenLabels looks where an answer states its choice, then at how it opens, and then loosely at all of it.
func chosenLabels(answer string, choices []string) (labels []string, isLoose bool) {
	if corrected := afterRetraction(answer); labelsIn(corrected, choices) != nil {
		answer = corrected
	}
	stated := finalAnswer(answer)
	for _, option := range choices {
		if LabelKey(plain(stated)) == LabelKey(option) {
			return []string{bare(option)}, false
		}
	}
	if label := openingLabel(stated, choices); label != "" {
		return []string{label}, false
	}
	if labels := labelsIn(stated, choices); labels != nil {
		return labels, stated == answer
	}
	return labelsIn(answer, choices), true
}

// openingLabel is the "no" of "No, as there is no true cause."
func openingLabel(text string, choices []string) string {
	text = strings.TrimLeft(strings.ToLower(text), `*" `)
	for _, option := range choices {
		rest, opens := strings.CutPrefix(text, bare(option))
		if gap := afterLabel.FindString(rest); opens && gap != "" && !opensWithALabel(rest[len(gap):], choices) {
			return bare(option)
		}
	}
	return ""
}

func opensWithALabel(text string, choices []string) bool {
	return slices.ContainsFunc(append([]string{"or", "and"}, choices...), func(option string) bool {
		label := bare(option)
		return strings.HasPrefix(text, label) && containsWhole(text[:min(len(label)+1, len(text))], label)
	})
}

// labelsIn looks for longer labels first, so that "not spam" is not also "spam".
func labelsIn(answer string, choices []string) (labels []string) {
	answer = strings.ToLower(answer)
	for _, option := range slices.SortedFunc(slices.Values(choices), func(a, b string) int { return len(b) - len(a) }) {
		label := bare(option)
		if label == "" {
			continue
		}
		if label == "no" {
			answer = plainNo.ReplaceAllString(answer, "$1")
		}
		answer = strings.ReplaceAll(answer, "not "+label, "_")
		if containsWhole(answer, label) {
			labels = append(labels, label)
			answer = strings.ReplaceAll(answer, label, "_")
		}
	}
	return labels
}

var (
	afterLabel = lazyregexp.New(`^[*"]*(?:[,.!]\s+|\s*\n\s*| [-–—] | (?:because|since|as) )`)
	// plainNo is the ordinary word, as in "no idea".
	plainNo = lazyregexp.New(`\bno ([a-z]{3})`)
)
