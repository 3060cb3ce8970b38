package judges

import (
	"cmp"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/report"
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

// ownOptions returns the letters and texts of a question's last list, as any before it belong to worked examples.
func ownOptions(question string) (letters, texts []string) {
	for _, option := range optionLine.FindAllStringSubmatch(question, -1) {
		letter := Letter(option[1])
		if letter == "A" {
			letters, texts = nil, nil
		}
		letters = append(letters, letter)
		texts = append(texts, plain(strings.TrimSpace(option[2])))
	}
	return letters, texts
}

// asLetter turns an answer that gives an option's own text into its letter. Of two options with that text, an accepted one is meant.
func asLetter(answer, question string, accepted []string) (string, report.Doubt) {
	letters, texts := ownOptions(question)
	stated := plain(finalAnswer(answer))
	if slices.Contains(letters, Letter(stated)) {
		return answer, ""
	}
	text, doubt := stated, report.Doubt("")
	isText := func(option string) bool { return strings.EqualFold(option, text) }
	if !slices.ContainsFunc(texts, isText) {
		text, doubt = optionInSentence(answer, texts)
	}
	letter := ""
	for i, option := range texts {
		isAccepted := slices.ContainsFunc(accepted, func(expected string) bool { return Letter(expected) == letters[i] })
		if isText(option) && (letter == "" || isAccepted) {
			letter = letters[i]
		}
	}
	return cmp.Or(letter, answer), doubt
}

// optionInSentence finds the option that an answer opens with, or else the only one that it mentions. A stated letter goes before both.
func optionInSentence(answer string, options []string) (string, report.Doubt) {
	// Labels are compared without the signs around them, which would make -4 equal 4.
	isNoLabel := func(option string) bool { return bare(option) != strings.ToLower(option) || Letter(option) != "" }
	letters, isLoose := chosenLetters(answer, usualLastLetter)
	if !isLoose || slices.ContainsFunc(options, isNoLabel) {
		return "", ""
	}
	stated := finalAnswer(answer)
	if label := openingLabel(stated, options); label != "" && afterRetraction(answer) == "" {
		return label, ""
	}
	if labels := labelsIn(stated, options); len(labels) == 1 && letters == nil {
		return labels[0], report.Guessed
	}
	return "", ""
}
