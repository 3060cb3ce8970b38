package judges

import (
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
)

var (
	optionLine = lazyregexp.New(`(?m)^[ \t*-]*\(?([A-Za-z]) ?[).:．、][ \t*]*(\S.*)$`)
	optionMark = lazyregexp.New(`(?:^|[^\pL\d]|\p{Han})([A-Za-z]) ?[).:\]}．、）=,"-]`)
)

// OffersLetters reports whether a question has lettered options, on lines of their own or not.
func OffersLetters(question string) bool {
	var letters []string
	for _, mark := range optionMark.FindAllStringSubmatch(question, -1) {
		letters = append(letters, strings.ToUpper(mark[1]))
	}
	hasWord := func(letter string) bool { return containsWhole(question, letter) }
	return slices.Contains(letters, "A") && slices.Contains(letters, "B") || hasWord("A") && slices.ContainsFunc(strings.Split("BCDEF", ""), hasWord)
}

// asLetter turns an answer that is an option's own text into its letter. Of two options with that text, an accepted one is meant.
func asLetter(answer, question string, accepted []string) string {
	stated := plain(finalAnswer(answer))
	letter := ""
	for _, option := range optionLine.FindAllStringSubmatch(question, -1) {
		if Letter(option[1]) == Letter(stated) {
			return answer
		}
		isAccepted := slices.ContainsFunc(accepted, func(expected string) bool { return Letter(expected) == Letter(option[1]) })
		if strings.EqualFold(plain(strings.TrimSpace(option[2])), stated) && (letter == "" || isAccepted) {
			letter = Letter(option[1])
		}
	}
	if letter == "" {
		return answer
	}
	return letter
}
