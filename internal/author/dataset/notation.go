package dataset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/score/judges"
)

// The ways of reading an answer that is no option, as --answer-as takes them. With byText, it is taken as it was typed.
const (
	anyItem      = "any"
	allItems     = "all"
	decimalPoint = "decimal-point"
	decimalComma = "decimal-comma"
	// negative is for amounts in brackets.
	negative = "negative"
)

var (
	// amount has groups for an opening bracket and for the digits.
	amount = lazyregexp.New(`^[$€£¥]? ?(\(?)[-−+]?[$€£¥]? ?(\d[\d.,\x{a0}\x{202f} ]*?)[\x{a0} ]?[€%]?\)?$`)
	// Digits such as 1.250 fit both conventions, and such as 1,2,3 neither.
	fitsPoint = lazyregexp.New(`^(?:\d+|[1-9]\d{0,2}(?:[,\x{a0}\x{202f} ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?$`)
	fitsComma = lazyregexp.New(`^(?:\d+|[1-9]\d{0,2}(?:[.\x{a0}\x{202f} ]\d{3})+)(?:,\d+)?$`)
	// acceptedNames say of a list that any one of its items is right.
	acceptedNames = slices.Concat(aliasNames, strings.Fields("possibleanswers goldenanswers references"))
)

// notation is how a file writes its numbers.
type notation struct {
	hasDecimalComma bool
	// bracketsNegate is the accountants' way.
	bracketsNegate bool
	// leftInBrackets are in a column that has too many other answers to tell.
	leftInBrackets some
}

// plain rewrites a number as a judge reads it.
func (n notation) plain(text string) string {
	parts := amount.FindStringSubmatch(text)
	if parts == nil {
		return text
	}
	if n.bracketsNegate && parts[1] != "" {
		text = "-" + parts[2]
	}
	if n.hasDecimalComma {
		text = judges.WithDecimalPoint(text)
	}
	return text
}

// amounts are the rows that show each thing about a file's numbers.
type amounts struct {
	all, bracketed, withPoint, withComma, either some
	// eitherElsewhere fit both conventions, in a file without semicolons.
	eitherElsewhere some
	// hasSemicolons is set for a file as spreadsheets save it where the comma is the decimal sign.
	hasSemicolons bool
}

func (l *layout) findAmounts(ctx context.Context) (a amounts, err error) {
	err = l.rows.each(ctx, func(r row) error {
		content := r.get(l.expected[0].name)
		parts := amount.FindStringSubmatch(content.trimmed())
		if parts == nil || (parts[1] != "") != strings.HasSuffix(parts[0], ")") {
			return nil
		}
		place := func() string { return fmt.Sprintf("%s (%s)", l.rows.placeOf(r), words.Short(parts[0], 30)) }
		point := fitsPoint.MatchString(parts[2])
		comma := fitsComma.MatchString(parts[2]) && content.isSpelled()
		switch {
		case !point && !comma:
			return nil
		case !strings.ContainsAny(parts[2], ".,"):
		case point && comma:
			a.either.add(place)
			if !r.DecimalComma {
				a.eitherElsewhere.add(place)
			}
		case point:
			a.withPoint.add(place)
		default:
			a.withComma.add(place)
		}
		a.all.add(place)
		if parts[1] != "" {
			a.bracketed.add(place)
		}
		a.hasSemicolons = a.hasSemicolons || r.DecimalComma
		return nil
	})
	return a, err
}

// settleNotation goes by the file's own numbers, and asks where they do not tell. Only a column of amounts has a notation.
func (l *layout) settleNotation(ctx context.Context, given string) error {
	a, err := l.findAmounts(ctx)
	if err != nil || given == byText {
		return err
	}
	if given == "" && 10*a.all.count < 9*l.profile.rows {
		if 2*a.all.count > l.profile.rows {
			l.notation.leftInBrackets = a.bracketed
		}
		return nil
	}
	if a.hasSemicolons && a.withPoint.count == 0 && given == "" { // another file's convention says nothing of these
		a.withPoint = a.eitherElsewhere
	}
	l.notation.bracketsNegate = a.bracketed.count > 0
	switch {
	case a.withPoint.count > 0 && a.withComma.count > 0:
		return fmt.Errorf("the decimal sign is a point at %s, and a comma at %s\nwrite them all one way, or add --answer-as %s", a.withPoint, a.withComma, byText)
	case given == decimalComma && a.withPoint.count > 0, given == decimalPoint && a.withComma.count > 0:
		return fmt.Errorf("--answer-as %s does not fit %s%s\ncorrect the file, or leave out the flag", given, a.withPoint, a.withComma)
	case given == decimalComma, given == decimalPoint:
		l.notation.hasDecimalComma = given == decimalComma
	case given == "" && a.bracketed.count == a.all.count:
		return fmt.Errorf("cannot tell whether the brackets at %s mean a negative amount\nsay which with --answer-as %s or --answer-as %s", a.bracketed, negative, byText)
	case a.withComma.count > 0 && !a.hasSemicolons:
		return fmt.Errorf("cannot tell whether the comma is the decimal sign, as %s suggests\nsay which with --answer-as %s or --answer-as %s", a.withComma, decimalComma, byText)
	case a.withComma.count > 0:
		l.notation.hasDecimalComma = true
	case a.hasSemicolons && a.withPoint.count == 0 && a.either.count > 0:
		return fmt.Errorf("cannot tell whether %s has decimals or thousands\nsay which with --answer-as %s or --answer-as %s", a.either, decimalPoint, decimalComma)
	}
	return nil
}

// settleLists asks what a list means that a text spells out. Files that have real lists use them for accepted answers.
func (l *layout) settleLists(given string) error {
	c := l.expected[0]
	switch {
	case (given == anyItem || given == allItems) && c.lists == 0:
		return fmt.Errorf("--answer-as %s is for lists of answers, and %s has none\nleave it out", given, c.name)
	case given == allItems, given == byText:
		l.wholeLists = true
		l.inAnyOrder = given == allItems
		l.keepsText = given == byText
	case given == anyItem:
		l.takesAnyItem = true
	case given == "" && !l.wholeLists && (c.spelled > 0 || c.key == "spans" && c.several > 0) && !slices.Contains(acceptedNames, c.key):
		return fmt.Errorf("cannot tell whether an answer needs one item of the lists in %s, or all of them\n"+
			"say which with --answer-as %s or --answer-as %s; if their order counts too, use --judge json, and for the very text --answer-as %s",
			c.name, anyItem, allItems, byText)
	}
	return nil
}
