// Package expression finds the mathematics in a text, written in prose, Markdown or LaTeX, and works
// out its value. An expression is read whole or not at all: of 2\sqrt{x} or 3:45 there is no value,
// where a search for digits would find 2 or 45.
//
// The text is cut into tokens, the tokens that belong together are gathered, and each such group is parsed.
package expression

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
)

// MaxBytes is the length of the longest expression that has a value.
const MaxBytes = 1000

// Mode says what a text is written in.
type Mode bool

// In Prose, "a" is an article, a dash may be a bullet, and "!" ends a sentence. In Maths they are algebra.
const (
	Prose Mode = false
	Maths Mode = true
)

// Expression is a stretch of mathematics that holds a number.
type Expression struct {
	Text string
	// Before and After are the text up to the neighbouring expressions.
	Before, After string
	// Value is nil unless all of the expression could be read, and it has no variable.
	Value *Value
	// Literal is set for a number or a fraction. Undone is set where such are still to be added or multiplied.
	Literal, Undone bool
}

// Find returns a text's expressions, in their order.
func Find(text string, mode Mode) []Expression {
	text = normal(text)
	var found []Expression
	end := 0
	for _, group := range gather(lex(text, mode), mode) {
		if !slices.ContainsFunc(group, func(t token) bool { return t.kind == number || t.kind == constant }) {
			continue
		}
		from := group[0].from
		to := group[len(group)-1].to
		e := Expression{Text: text[from:to], Before: text[end:from], After: text[to:]}
		if len(found) > 0 {
			found[len(found)-1].After = e.Before
		}
		if result, ok := parse(group, nil); ok {
			e.Value = &result.Value
			e.Literal = result.literal && !result.undone
			e.Undone = result.undone
		}
		found, end = append(found, e), to
	}
	return found
}

// Same reports whether two texts are each one expression, and equal. With variables, they must be
// equal for three different sets of values. That is no proof, but chance does not fool it.
func Same(a, b string) bool {
	ofA := lex(normal(a), Maths)
	ofB := lex(normal(b), Maths)
	for _, seed := range []float64{0.7310585786, 2.2360679775, 11.313708499} {
		x, okA := parse(ofA, sample(seed))
		y, okB := parse(ofB, sample(seed))
		if !okA || !okB || !x.Within(y.Value, Value{}) {
			return false
		}
	}
	return true
}

// SameEquation reports whether two equations of several variables differ only in where their terms stand, and by a factor.
// With one variable that would make an unsolved equation equal its solution.
func SameEquation(a, b string) bool {
	asZero := func(equation string) []token {
		left, right, _ := strings.Cut(equation, "=")
		return lex(normal("("+left+")-("+right+")"), Maths)
	}
	ofA, ofB := asZero(a), asZero(b)
	names := map[string]bool{}
	var factors []Value
	for _, seed := range []string{"a", "bb", "ccc"} {
		variables := func(name string) Value {
			names[name] = true
			hash := sha256.Sum256([]byte(seed + name))
			return Value{near: 1 + float64(binary.BigEndian.Uint32(hash[:]))/(1<<30)}
		}
		x, okA := parse(ofA, variables)
		y, okB := parse(ofB, variables)
		factors = append(factors, x.over(y.Value))
		factor := factors[len(factors)-1]
		if !okA || !okB || factor.Float() == 0 || !factor.Within(factors[0], factor.Times(Value{near: 1e-9})) {
			return false
		}
	}
	return len(names) > 1
}

// gather groups the tokens that belong to one expression.
func gather(tokens []token, mode Mode) (groups [][]token) {
	closers := matchBrackets(tokens)
	start := 0
	endGroup := func(at, next int) {
		if at > start {
			groups = append(groups, tokens[start:at])
		}
		start = next
	}
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		if i > start && beginsAnother(tokens[i-1], t, mode) {
			endGroup(i, i)
		}
		switch {
		case t.kind == opening && (i > start || closers[i].onlyMaths):
			i = closers[i].at
		case t.kind == opening, t.kind == closing, t.kind == word, t.kind == punctuation:
			endGroup(i, i+1)
		}
	}
	endGroup(len(tokens), len(tokens))
	return groups
}

// beginsAnother recognises two operands with only a space between them, as in "in 2020 5 came" and "18 (9 × 2)".
func beginsAnother(last, next token, mode Mode) bool {
	endsOperand := last.kind == number || last.kind == constant || last.kind == variable || last.text == ")"
	return endsOperand && next.spaced && (next.kind == number || mode == Prose && next.kind == opening && next.text != "{")
}

// closer is the place at which a bracket ends.
type closer struct {
	at int
	// onlyMaths is set when it is closed and holds no words, so that (1, 2) is one thing and (see 2) is not.
	onlyMaths bool
}

// matchBrackets lets any bracket close any other, as in the interval (3, 4]. One that is never closed runs to the end of its line.
func matchBrackets(tokens []token) map[int]closer {
	closers := map[int]closer{}
	var open []int
	lastWord := -1
	for i, t := range append(slices.Clip(tokens), token{kind: punctuation, text: "\n"}) {
		switch {
		case t.kind == opening:
			open = append(open, i)
		case t.kind == closing && len(open) > 0:
			last := open[len(open)-1]
			closers[last] = closer{i, lastWord < last}
			open = open[:len(open)-1]
		case t.text == "\n":
			for _, unclosed := range open {
				closers[unclosed] = closer{at: i - 1}
			}
			open = nil
		case t.kind == word, t.kind == punctuation && !strings.Contains(",;", t.text):
			lastWord = i
		}
	}
	return closers
}
