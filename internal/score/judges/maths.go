package judges

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges/expression"
)

var (
	// looks are the parts of LaTeX that leave the meaning alone.
	looks     = lazyregexp.New(`\\(?:left|right|displaystyle|q?quad)\b|\\[,;:!]|\^\{?\\circ\}?|\\?[$%]|°|~`)
	styled    = lazyregexp.New(`\\(?:text\w*|mathrm|mathbf|mbox|operatorname) *\{([^{}]*)\}`)
	synonyms  = strings.NewReplacer(`\\`, `\\`, `\ `, " ", `\dfrac`, `\frac`, `\tfrac`, `\frac`, "bmatrix", "pmatrix", `\leqslant`, `\le`, `\geqslant`, `\ge`, `\leq`, `\le`, `\geq`, `\ge`, "<=", `\le `, ">=", `\ge `, `\lt`, "<", `\gt`, ">", "∞", `\infty`, "∪", `\cup`, "≤", `\le`, "≥", `\ge`, "−", "-")
	oneBraced = lazyregexp.New(`([_^]|\\sqrt)\{(\w)\}`)
	named     = lazyregexp.New(`^(?:\\?[A-Za-z]+(?:_\w|\([a-z]\))?|\([a-z](?:, *[a-z])+\)) *(?:=|\\in\b)`)
	unit      = lazyregexp.New(`^(?:[\s$%°.]|\\\)|\\(?:text\w*|mathrm|mbox) *\{[^{}]*\}(?:\^\{?\d\}?)?|[A-Za-z]{3,}(?:-[A-Za-z]+)*|\(\pL[\pL\s'’./-]*(?:\^\d)?\))*$`)
	// inBase is a number with its base, as in 315_6.
	inBase        = lazyregexp.New(`(\d[\dA-F]*)_(?:\{ *\d+ *\}|\d+)`)
	hasProse      = lazyregexp.New(`(?:^|\s)\pL{2,} \pL{2,}`)
	inlineFormula = lazyregexp.New(`\$[^$]+\$|\\\(.+?\\\)`)
	conjunction   = lazyregexp.New(`,? +(?:and|or) +`)
	argument      = lazyregexp.New(`(\\(?:sin|cos|tan|cot|sec|csc|ln|log)) *[({](\\?\w+)[)}]`)
	enclosed      = lazyregexp.New(`(?s)^(\(|\[|\\\{|\\begin\{pmatrix\})(.*)(\)|\]|\\\}|\\end\{pmatrix\})$`)
)

// maths is number where the expected value is a number, and otherwise compares formulas.
type maths struct{ number }

func newMaths() Kind {
	j := &maths{}
	j.picks = true
	return j
}

func (j *maths) instruction() (string, error) { return j.instruct("the final answer", stateIt) }

func (j *maths) Score(ctx context.Context, c Input) (Metrics, error) { return j.score(ctx, c, j) }

func (j *maths) compare(answer, expected string) (verdict, error) {
	if inBase.MatchString(finalAnswer(answer)) != inBase.MatchString(expected) { // the question has named the base
		answer = inBase.ReplaceAllString(answer, "$1")
		expected = inBase.ReplaceAllString(expected, "$1")
	}
	stated := finalAnswer(answer)
	value := expected
	if !strings.Contains(stated, "=") { // x = 0 is 0, but it is not y = 0
		value = named.ReplaceAllString(plain(expected), "")
	}
	if e, isNumber := onlyNumber(value); isNumber && stated != expected && !strings.Contains(value, "=") &&
		lead.MatchString(e.Before) && unit.MatchString(e.After) {
		return j.number.compare(answer, value)
	}
	if sameFormula(stated, expected) {
		return verdict{}, nil
	}
	formula, doubt := formulaIn(stated)
	differs := fmt.Sprintf("expected %s, got %s", words.Short(expected, 60), words.Short(formula, 60))
	return verdict{unless(formula != stated && sameFormula(formula, expected), differs), doubt}, nil
}

// formulaIn takes the last formula of some sentences, or else all of the text.
func formulaIn(text string) (string, report.Doubt) {
	end := text[max(len(text)-longestStatement, 0):]
	spans := inlineFormula.FindAllString(end, -1)
	isProse := hasProse.MatchString(inlineFormula.ReplaceAllString(styled.ReplaceAllString(end, ""), "."))
	switch {
	case len(spans) == 0 || strings.Contains(text, "?"):
		return text, doubtIf(isProse, report.NotFound)
	case len(spans) == 1:
		return spans[0], ""
	}
	last := spans[len(spans)-1]
	gap := strings.TrimSuffix(end[:strings.LastIndex(end, last)], " ")
	if !isProse || strings.HasSuffix(gap, " or") || strings.HasSuffix(gap, " and") { // they are parts of one answer, or a hedge
		return text, doubtIf(isProse, report.NotFound)
	}
	return last, report.Guessed
}

func sameFormula(got, want string) bool {
	if got == want || len(got) > longestStatement || len(want) > longestStatement {
		return got == want
	}
	spell := func(text string) string {
		return styled.ReplaceAllString(looks.ReplaceAllString(synonyms.Replace(plain(text)), ""), "$1")
	}
	tidy := func(text string) string {
		text = argument.ReplaceAllString(conjunction.ReplaceAllString(strings.ReplaceAll(text, `+\infty`, `\infty`), ","), "$1 $2")
		return strings.TrimSpace(oneBraced.ReplaceAllString(text, "$1 $2"))
	}
	got, want = asIntervals(bothSigns(spell(got))), asIntervals(bothSigns(spell(want)))
	effort := 2000
	return sameParts(tidy(got), tidy(want), &effort)
}

// bothSigns writes 1 \pm x as a list of two.
func bothSigns(text string) string {
	before, after, has := strings.Cut(strings.ReplaceAll(text, "±", `\pm `), `\pm`)
	if !has || strings.Contains(after, `\pm`) || len(split(text, ",")) > 1 {
		return text
	}
	return before + "+" + after + "," + before + "-" + after
}

// sameParts takes tuples, intervals, equations and matrices apart, and compares what they are made of by value.
// Effort bounds the work that deep lists can cause.
func sameParts(got, want string, effort *int) bool {
	*effort--
	if *effort < 0 {
		return false
	}
	got = strings.TrimSpace(got)
	want = strings.TrimSpace(want)
	a := strings.Join(strings.Fields(got), "")
	b := strings.Join(strings.Fields(want), "")
	if a == b || len(a) > 2 && isWords(want) && strings.EqualFold(a, b) || !isWords(want) && expression.Same(got, want) {
		return true
	}
	same := func(got, want string) bool { return sameParts(got, want, effort) }
	for _, separator := range []string{",", `\cup`} {
		if parts := split(want, separator); len(parts) > 1 {
			return inAnyOrder(split(got, separator), parts, same)
		}
	}
	if named.MatchString(got) != named.MatchString(want) && strings.Count(got+want, "=") <= 1 { // x = 3 is 3
		return same(named.ReplaceAllString(got, ""), named.ReplaceAllString(want, ""))
	}
	for _, separator := range []string{`\\`, "&", "=", ":", `\in `} {
		if parts := split(want, separator); len(parts) > 1 {
			return slices.EqualFunc(split(got, separator), parts, same) || expression.SameEquation(got, want)
		}
	}
	switch x, y := enclosed.FindStringSubmatch(got), enclosed.FindStringSubmatch(want); {
	case y == nil:
		return false
	case x == nil: // a set needs no braces, nor does an option's letter need brackets
		return (y[1] == `\{` || Letter(y[2]) != "") && same(got, y[2])
	case x[1] != y[1] || x[3] != y[3]:
		return false
	case y[1] == `\{`:
		return same(x[2], y[2])
	default:
		return slices.EqualFunc(split(x[2], ","), split(y[2], ","), same)
	}
}

func isWords(text string) bool {
	return len(text) > 2 && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz ") == ""
}

// split cuts a formula at a separator, outside any brackets.
func split(text, separator string) (parts []string) {
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case strings.IndexByte("([{", rest[0]) >= 0, strings.HasPrefix(rest, `\begin`):
			depth++
		case strings.IndexByte(")]}", rest[0]) >= 0, strings.HasPrefix(rest, `\end`):
			depth--
		case depth == 0 && strings.HasPrefix(rest, separator):
			parts = append(parts, text[start:i])
			start = i + len(separator)
			i = start - 1
		}
	}
	return append(parts, text[start:])
}
