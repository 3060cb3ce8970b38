package expression

import (
	"hash/crc32"
	"math"
)

// operand is a value, and how it was written.
type operand struct {
	Value
	literal, undone bool
}

// parser reads tokens by recursive descent. A mistake makes the value undefined, and all that is made from it.
type parser struct {
	tokens []token
	// variables is nil where a variable has no value.
	variables func(name string) Value
}

// sample gives each variable a value of its own, which no short formula relates to the others.
func sample(seed float64) func(string) Value {
	return func(name string) Value {
		return Value{near: seed * (1 + float64(crc32.ChecksumIEEE([]byte(name)))/math.MaxUint32)}
	}
}

func parse(tokens []token, variables func(string) Value) (operand, bool) {
	if len(tokens) == 0 || tokens[len(tokens)-1].to-tokens[0].from > MaxBytes {
		return operand{}, false
	}
	p := parser{tokens, variables}
	result := p.sum()
	return result, len(p.tokens) == 0 && result.isDefined()
}

func (p *parser) peek() token {
	if len(p.tokens) == 0 {
		return token{kind: punctuation}
	}
	return p.tokens[0]
}

func (p *parser) next() token {
	t := p.peek()
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return t
}

func (p *parser) take(text string) bool {
	found := p.peek().text == text && p.peek().kind != punctuation
	if found {
		p.next()
	}
	return found
}

// arithmetic is the result of a step that a final answer would have taken already, were both sides literal.
func arithmetic(result Value, a, b operand) operand {
	literal := a.literal && b.literal
	return operand{result, literal, literal || a.undone || b.undone}
}

func quotient(a, b operand) operand {
	return operand{a.over(b.Value), a.literal && b.literal, a.undone || b.undone}
}

func (p *parser) sum() operand {
	total := p.product()
	for p.peek().kind == operator && (p.peek().text == "+" || p.peek().text == "-") {
		sign := whole(1)
		if p.next().text == "-" {
			sign = whole(-1)
		}
		term := p.product()
		total = arithmetic(total.plus(term.Times(sign)), total, term)
	}
	return total
}

func (p *parser) product() operand {
	total := p.signed()
	for divided := false; ; {
		switch next := p.peek(); {
		case p.take("*"):
			factor := p.signed()
			total = arithmetic(total.Times(factor.Value), total, factor)
		case p.take("÷"):
			divisor := p.signed()
			total = arithmetic(total.over(divisor.Value), total, divisor)
		case !divided && p.take("/"): // a second slash makes a date
			total = quotient(total, p.signed())
			divided = true
		case next.kind == constant, next.kind == variable, next.kind == function, next.kind == opening:
			factor := p.power()
			total = arithmetic(total.Times(factor.Value), total, factor)
		default:
			return total
		}
	}
}

func (p *parser) signed() operand {
	switch {
	case p.take("-"):
		result := p.signed()
		result.Value = result.Times(whole(-1))
		return result
	case p.take("+") && p.peek().spaced: // the rest of a sum that began with words
		return operand{Value: undefined}
	}
	return p.power()
}

func (p *parser) power() operand {
	base := p.atom()
	for p.peek().kind == scale {
		base.Value = base.Times(p.next().value)
	}
	if p.take("!") {
		base = operand{Value: base.factorial(), undone: base.undone}
	}
	if p.take("^") {
		return operand{Value: base.raisedTo(p.signed().Value), undone: base.undone}
	}
	return base
}

func (p *parser) atom() operand {
	switch t := p.next(); {
	case t.kind == number:
		return operand{Value: t.value, literal: true}
	case t.kind == constant:
		return operand{Value: t.value}
	case t.kind == variable && p.variables != nil:
		return operand{Value: p.variables(t.text)}
	case t.kind == opening:
		if inside := p.sum(); p.take(map[string]string{"(": ")", "[": "]", "{": "}"}[t.text]) {
			return inside
		}
	case t.kind == function && t.text == "frac":
		above := p.atom()
		return quotient(above, p.atom())
	case t.kind == function:
		degree := t.value
		if p.peek().text == "[" {
			degree = p.atom().Value
		}
		inside := p.atom()
		return operand{Value: inside.root(degree), undone: inside.undone}
	}
	return operand{Value: undefined}
}
