package judges

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"trapstreet/internal/base/words"
)

var (
	// statedLetter has a second group when another letter is offered too, as in "B or C".
	statedLetter = regexp.MustCompile(`(?i:answer)(?i: is)?[\s:*]*(?i:option )?[(\[*]*([A-J])\b[)\]*]*(\s*(?:,|/|or|and)\s*\(?[A-J]\b)?`)
	// ruledOut is a letter that the answer rejects.
	ruledOut = regexp.MustCompile(`(?i:\bnot|n['’]t)(?: be)?(?i: option)? [(*]*[A-J]\b|\b[A-J][)*]* is (?:wrong|incorrect|not)\b`)
	// openingLetter is followed by its option's own text, as in "B) Vitamin C", and furtherOption by another.
	openingLetter = regexp.MustCompile(`^[(*\[]*([A-J])[).:\]][)*]*\s+.*\pL\pL`)
	furtherOption = regexp.MustCompile(`\n[-(*\s]*[A-J][).:]|\b[A-J]\)|\bor [A-J]\b`)
	// A letter before an ordinary word is "A" the article or "I" the speaker.
	looseLetter = regexp.MustCompile(`\b[AI](?: (?:or|and|is)\b|['’]\w| [a-z])|\b[A-J]\b`)
)

func bare(text string) string {
	return strings.ToLower(strings.TrimFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
}

// IsLetter reports whether a text is the letter of a choice.
func IsLetter(text string) bool { return len(text) == 1 && text >= "A" && text <= "J" }

// compareChoices gives nothing for an answer that names several, or listing them all would pass.
func (j *Judge) compareChoices(answer, expected string) (string, error) {
	want, chosen := bare(expected), []string{bare(answer)}
	isWanted := func(choice string) bool { return bare(choice) == want }
	switch {
	case want == "" || len(j.choices) > 0 && !slices.ContainsFunc(j.choices, isWanted):
		return "", errors.New("is not one of the choices")
	case chosen[0] == want:
	case len(j.choices) > 0:
		chosen = labelsIn(answer, j.choices)
	case IsLetter(strings.ToUpper(want)) && len(chosen[0]) > 1:
		chosen = lettersIn(answer)
	}
	switch len(chosen) {
	case 0:
		return "the answer names no choice", nil
	case 1:
		return unless(chosen[0] == want,
			fmt.Sprintf("expected %s, got %s", expected, words.Short(strings.ToUpper(chosen[0]), 60))), nil
	default:
		return "the answer names several choices: " + strings.ToUpper(strings.Join(chosen, ", ")), nil
	}
}

func lettersIn(answer string) (letters []string) {
	add := func(letter string) {
		if letter = strings.ToLower(letter); !slices.Contains(letters, letter) {
			letters = append(letters, letter)
		}
	}
	answer = ruledOut.ReplaceAllString(answer, "-")
	if stated := statedLetter.FindAllStringSubmatch(answer, -1); len(stated) > 0 && stated[len(stated)-1][2] == "" {
		return []string{strings.ToLower(stated[len(stated)-1][1])}
	}
	if at := openingLetter.FindStringSubmatchIndex(answer); at != nil && !furtherOption.MatchString(answer[at[3]:]) {
		return []string{strings.ToLower(answer[at[2]:at[3]])}
	}
	for _, match := range looseLetter.FindAllString(answer, -1) {
		if slices.Contains([]string{"", " or", " and", " is"}, match[1:]) {
			add(match[:1])
		}
	}
	return letters
}

// labelsIn looks for longer labels first, so that "not spam" is not also "spam".
func labelsIn(answer string, choices []string) (labels []string) {
	answer = strings.ToLower(answer)
	for _, choice := range slices.SortedFunc(slices.Values(choices), func(a, b string) int { return len(b) - len(a) }) {
		if label := bare(choice); label != "" && containsWhole(answer, label) {
			labels, answer = append(labels, label), strings.ReplaceAll(answer, label, "_")
		}
	}
	return labels
}
