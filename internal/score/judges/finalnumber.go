package judges

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges/expression"
)

// What can stand around an expression.
var (
	// lead may precede a stated number: decoration, "about", or "x =".
	lead = lazyregexp.New(`(?i)^(?:[\s*_$€£¥₹~:"'{` + "`" + `]|\\[(\[]|\\(?:text\w*|math\w+|boxed|displaystyle)|` +
		`(?:about|approximately|around|roughly|exactly)\b|\([A-E]\)\}?|[^=\s]{0,20} ?(?:=|≈|\\approx))*$`)
	equals      = lazyregexp.New(`(?:=|≈|\\approx)[\s*$€£¥₹]*$`)
	nearly      = lazyregexp.New(`^[\s$]*(?:≈|\\approx)[\s$]*$`)
	clauseEnd   = lazyregexp.New(`[,;.:] |\(|\n| (?:because|since|as|if|when|where) `)
	alternative = lazyregexp.New(`^[\s,*$%]*(?:[a-z]+,? )?(?:\\[()]|\\text\{)? ?(?:or|or maybe|or perhaps|to) ?(?:\\[()]|\})?[\s*$]*(?:[a-z] ?= ?)?$`)
	listing     = lazyregexp.New(`^[\s,;*$%]*(?:\\q?quad|(?:\\text\{ ?)?and ?\}?)?[\s*$]*(?:[a-z] ?= ?)?$`)
	// compound joins the parts of one quantity, as in 2 hours 30 minutes.
	compound = lazyregexp.New(`^ ?(?:h|hrs?|hours?|min|minutes?|ft|feet|lbs?|pounds?|years?|dollars?),? (?:and )?$`)
	hasWords = lazyregexp.New(`^% [a-z]`)
	span     = lazyregexp.New(`^[\d.,]+-[\d.,]+$`)
	// qualifier comes before a number that only says when or of what, as the 7 of "$18 in 7 days" does.
	qualifier = lazyregexp.New(`(?i)(?:\b(?:in|per|over|after|of|from|with|on|at|by|during|across|every|than|not)\b(?: the)?(?: first| last| next| all)?[ $]*|\bfor (?:the |all )?|[(\[][^)\]]*)$`)
	// subject follows a number that a sentence is about.
	subject = lazyregexp.New(`^\** (?:[a-z]+ ){1,2}(?:are|is|were|was|have|has|need|needs|will|cost|costs)\b|^[^.,;]*, (?:so|thus|giving|leaving)\b`)
	reasons = lazyregexp.New(` (?:because|since|as|if|which|where) `)
	apart   = lazyregexp.New(`(?i)^[\s*#-]*(?:$|explanation|reasoning|check|verif|note|steps|solution|here)`)
	// aside is what may trail an answer without being one: its sum in brackets, a citation, or what it is not.
	aside = lazyregexp.New(`(?:(\d[^\d\n()]{0,20}) \([^()=\n]*[×*+][^()=\n]*\)| \[\d\]|,? (?:and |but )?not \$?[\d.,]+)([.!]?)\s*$`)
	// lineStart and lineEnd are around a result on a last line of its own, as in "Total: 18 eggs".
	lineStart        = lazyregexp.New(`\n[ *$]*(?:\pL+:)?[ *$]*$`)
	lineEnd          = lazyregexp.New(`^[ *$%]*\pL*[ *.]*$`)
	hanScale         = lazyregexp.New(`(?s)^ ?(?:([万亿])|(千)(?:$|\PL|元|人)).*`)
	amountInBrackets = lazyregexp.New(`^\([\d.,]+\)$`)
	asking           = lazyregexp.New(`^[\s$]*[?=]`)
)

// A reading is the number that an answer gives, or why it gives none.
type reading struct {
	// numbers are one expression, or two when the answer gives it both exactly and rounded.
	numbers []expression.Expression
	// other is what the number may mean instead.
	other *expression.Expression
	fault string
	doubt report.Doubt
}

func noNumber(why string) reading { return reading{fault: why, doubt: report.NotFound} }

// readNumber takes the stated final answer, and otherwise the last expression.
func readNumber(answer string) reading {
	if corrected := afterRetraction(answer); strings.ContainsAny(corrected, "0123456789") {
		answer = corrected
	}
	from := 0
	for _, s := range statementsIn(answer) {
		text := withoutAside(s.text)
		found := expression.Find(text, s.form == boxed)
		_, below, _ := strings.Cut(answer[s.end:min(s.end+4*longestStatement, len(answer))], s.text)
		switch {
		case len(found) > 0 && (s.form == boxed || opensWithItsAnswer(found, below)):
			return statedNumber(found, s)
		case s.form == boxed:
			return reading{fault: "the final answer, " + words.Short(s.text, 60) + ", is not a number"}
		case len(found) > 0 && from == 0 && s.form == labelled && (apart.MatchString(below) || !strings.ContainsAny(below, "0123456789")):
			return numberOfSentence(found)
		case s.form == labelled: // after "Answer: I don't know", no earlier number is the answer
			from = max(from, s.end)
		}
	}
	return lastNumber(withoutAside(answer[from:]))
}

func withoutAside(text string) string {
	cut := max(len(text)-200, 0)
	return text[:cut] + aside.ReplaceAllString(text[cut:], "$1$2")
}

// opensWithItsAnswer tells "18 dollars in 7 days" from "16 eggs are laid", and from the first of several sums.
func opensWithItsAnswer(found []expression.Expression, below string) bool {
	var rest strings.Builder
	for _, e := range found[1:] {
		rest.WriteString(e.Text + e.After)
	}
	first := found[0]
	clause, later, _ := strings.Cut(first.After+rest.String(), ". ")
	isWorking := equals.MatchString(first.After) && (strings.Contains(later, "=") || strings.Contains(clause, "then") ||
		strings.Contains(below, "=") && !apart.MatchString(below))
	goesOn := len(found) > 1 || strings.ContainsAny(below, "0123456789") && !apart.MatchString(below)
	return lead.MatchString(first.Before) && !isWorking && (!goesOn || !subject.MatchString(clause))
}

// numberOfSentence takes the one number that is in bold, or else the last that is not a mere qualifier.
func numberOfSentence(found []expression.Expression) reading {
	chosen, bold := -1, []int{}
	for i, e := range found {
		if i > 0 && reasons.MatchString(e.Before) {
			break
		}
		if strings.HasSuffix(strings.TrimRight(e.Before, "$"), "**") && strings.TrimSpace(e.Before) != "**" {
			bold = append(bold, i)
		}
		if !qualifier.MatchString(e.Before) || strings.HasSuffix(strings.TrimRight(e.Before, " $"), "total of") {
			chosen = i
		}
	}
	if len(bold) == 1 {
		chosen = bold[0]
	} else if chosen < 0 {
		chosen = len(found) - 1
	}
	return unstatedNumber(found, chosen)
}

// statedNumber takes the first expression, or the one that it is said to equal.
func statedNumber(found []expression.Expression, s statement) reading {
	chosen := 0
	for i := 1; i < len(found); i++ {
		gap := found[i].Before
		isListed := listing.MatchString(gap) && !hasWords.MatchString(found[i].After) || compound.MatchString(gap)
		if i == chosen+1 && (alternative.MatchString(gap) || isListed) && !areEqual(found[chosen], found[i]) {
			return reading{fault: "the final answer, " + words.Short(s.text, 60) + ", is more than one number"}
		}
		if clauseEnd.MatchString(gap) || strings.HasPrefix(found[i].Text, "(") && !equals.MatchString(gap) {
			break
		}
		if equals.MatchString(gap) {
			chosen = i
		}
	}
	if span.MatchString(found[chosen].Text) {
		return reading{fault: "the final answer, " + words.Short(s.text, 60) + ", is a range"}
	}
	return numberAt(found, chosen)
}

func lastNumber(answer string) reading {
	const reach = 4 * expression.MaxBytes
	last := max(strings.LastIndexFunc(answer, func(r rune) bool { return unicode.IsNumber(r) || r == 'π' }), strings.LastIndex(answer, "pi"))
	found := expression.Find(answer[max(last-reach, 0):min(last+reach, len(answer))], expression.Prose)
	if len(found) == 0 {
		return noNumber("the answer holds no number")
	}
	return unstatedNumber(found, len(found)-1)
}

// unstatedNumber is wary, as nothing says that this expression is meant as the answer.
func unstatedNumber(found []expression.Expression, i int) reading {
	isOffered := i > 0 && (alternative.MatchString(found[i].Before) && strings.Contains(found[i].Before, "or ") ||
		strings.HasSuffix(strings.TrimRight(found[i-1].Before, " $"), "between") && listing.MatchString(found[i].Before))
	switch e := found[i]; {
	case isOffered && !areEqual(found[i-1], e):
		return noNumber("the answer offers both " + words.Short(found[i-1].Text, 30) + " and " + words.Short(e.Text, 30))
	case e.Value != nil && (e.Undone || !e.Literal && asking.MatchString(e.After)): // or a copy of the question would be right
		return noNumber("the answer ends in " + words.Short(e.Text, 60) + ", which is not worked out")
	}
	r := numberAt(found, i)
	hasRivals := slices.ContainsFunc(found, func(other expression.Expression) bool { return !areEqual(other, found[i]) })
	standsAlone := i == len(found)-1 && lineStart.MatchString(found[i].Before) && lineEnd.MatchString(found[i].After)
	r.doubt = cmp.Or(r.doubt, doubtIf(hasRivals && !standsAlone, report.Guessed))
	return r
}

func numberAt(found []expression.Expression, i int) reading {
	e := found[i]
	if e.Value == nil {
		return noNumber(words.Short(e.Text, 60) + " cannot be read as one number")
	}
	r := reading{numbers: []expression.Expression{e}}
	if other, has := otherReading(e); has {
		r.other = &other
	}
	if i > 0 && nearly.MatchString(e.Before) && found[i-1].Value != nil && !found[i-1].Undone {
		if margin, _ := expression.Decimal("0.05"); e.Value.Within(*found[i-1].Value, margin.Times(*e.Value)) {
			r.numbers = append(r.numbers, found[i-1])
		}
	}
	return r
}

// otherReading is what a number means to some: (350) is a loss to accountants, and the 万 of 15万 a scale unless the question has it as the unit.
func otherReading(e expression.Expression) (_ expression.Expression, has bool) {
	factor := map[string]string{"千": "1000", "万": "10000", "亿": "100000000"}[strings.TrimSpace(hanScale.ReplaceAllString(e.After, "$1$2"))]
	if amountInBrackets.MatchString(e.Text) || strings.HasSuffix(strings.TrimRight(e.Before, "$"), "(") && strings.HasPrefix(e.After, ")") {
		factor = "-1"
	}
	by, has := expression.Decimal(factor)
	if has {
		e.Value = new(e.Value.Times(by))
	}
	return e, has
}

// areEqual also allows a percentage of the same share, and a decimal that rounds a fraction or a root.
func areEqual(a, b expression.Expression) bool {
	if a.Value == nil || b.Value == nil {
		return false
	}
	x, y := a.Value.Float(), b.Value.Float()
	isRounded := strings.ContainsAny(a.Text, `/\√π`) && strings.Contains(b.Text, ".") && math.Abs(y/x-1) < 0.02
	return a.Value.Within(*b.Value, expression.Value{}) || isRounded || strings.HasPrefix(b.After, "%") && math.Abs(y/x-100) < 1e-9
}
