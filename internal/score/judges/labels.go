package judges

import (
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
)

// LabelKey is equal for labels that the choice judge cannot tell apart, and empty for one that it cannot use.
func LabelKey(label string) string { return labelSpaces.Replace(bare(label)) }

var labelSpaces = strings.NewReplacer("_", " ", "-", " ")

// chosenLabels looks where an answer states its choice, then at how it opens, and then at all of it.
func (j *choice) chosenLabels(answer string) []string {
	if corrected := afterRetraction(answer); labelsIn(corrected, j.choices) != nil {
		answer = corrected
	}
	stated := finalAnswer(answer)
	for _, option := range j.choices {
		if LabelKey(plain(stated)) == LabelKey(option) {
			return []string{bare(option)}
		}
	}
	for _, option := range j.choices { // "No, as there is no true cause."
		rest, opens := strings.CutPrefix(strings.TrimLeft(strings.ToLower(stated), `*" `), bare(option))
		if gap := afterLabel.FindString(rest); opens && gap != "" && !j.opensWithALabel(rest[len(gap):]) {
			return []string{bare(option)}
		}
	}
	if labels := labelsIn(stated, j.choices); labels != nil {
		return labels
	}
	return labelsIn(answer, j.choices)
}

func (j *choice) opensWithALabel(text string) bool {
	return slices.ContainsFunc(append([]string{"or", "and"}, j.choices...), func(option string) bool {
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
