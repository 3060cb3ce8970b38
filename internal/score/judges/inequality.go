package judges

import (
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
)

var (
	relation   = lazyregexp.New(`<|>|\\[lg]e`)
	union      = lazyregexp.New(`,? +or +|\\cup`)
	setBuilder = lazyregexp.New(`^\s*\\\{\s*[A-Za-z]\s*(?:\||:|\\mid)(.*)\\\}\s*$`)
	unknown    = lazyregexp.New(`^(?:[A-Za-z]|\\theta)$`)
)

// asIntervals writes 2 < x \le 7 as x \in (2,7], and several such with "or" as their union. Any other text stays as it is.
func asIntervals(text string) string {
	var name string
	var intervals []string
	for _, inequality := range union.Split(setBuilder.ReplaceAllString(text, "$1"), -1) {
		of, interval := intervalOf(inequality)
		if interval == "" || name != "" && of != name {
			return text
		}
		name = of
		intervals = append(intervals, interval)
	}
	if len(intervals) > 1 {
		return strings.Join(intervals, `\cup`)
	}
	return name + ` \in ` + intervals[0]
}

// intervalOf returns nothing unless the text is a chain of inequalities that bounds one unknown.
func intervalOf(text string) (name, interval string) {
	signs := relation.FindAllString(text, -1)
	terms := relation.Split(text, -1)
	for i := range terms {
		terms[i] = strings.TrimSpace(terms[i])
	}
	descends := func(sign string) bool { return sign == ">" || sign == `\ge` }
	if len(signs) == 0 || len(signs) > 2 || descends(signs[0]) != descends(signs[len(signs)-1]) || strings.ContainsAny(text, ",=") {
		return "", ""
	}
	if descends(signs[0]) {
		slices.Reverse(signs)
		slices.Reverse(terms)
	}
	switch {
	case len(signs) == 2:
	case unknown.MatchString(terms[0]):
		terms = append([]string{`-\infty`}, terms...)
		signs = append([]string{"<"}, signs...)
	default:
		terms = append(terms, `\infty`)
		signs = append(signs, "<")
	}
	if !unknown.MatchString(terms[1]) {
		return "", ""
	}
	opening, closing := "[", "]"
	if len(signs[0]) == 1 {
		opening = "("
	}
	if len(signs[1]) == 1 {
		closing = ")"
	}
	return terms[1], opening + terms[0] + "," + terms[2] + closing
}
