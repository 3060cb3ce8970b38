package expression

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"trapstreet/internal/base/lazyregexp"
)

type kind int

const (
	// Words and punctuation are not mathematics, and end an expression.
	word kind = iota
	punctuation
	number
	// scale is a word such as "million".
	scale
	constant
	variable
	operator
	function
	opening
	closing
	// unread is mathematics that has no value here, and leaves its expression with none.
	unread
)

type token struct {
	kind     kind
	text     string
	value    Value
	from, to int
	// spaced is set when a space stands before it.
	spaced bool
}

const letter = `[A-Za-zÀ-ÖØ-öø-ɏΑ-ορ-ωЀ-ӿ]`

var (
	letters = lazyregexp.New(`^` + letter + `+(?:'` + letter + `+|-` + letter + `{2,})*`)
	command = lazyregexp.New(`^\\(?:[A-Za-z]+|[^A-Za-z]?)`)
	// label is text among mathematics, such as a unit.
	label = lazyregexp.New(`^\\(?:text\w*|mathrm|mbox) *\{([^{}\d\\]*)(?:\^(?:-?\d|\{-?\d\})[^{}\d\\]*)*\}`)
	// Digits that are part of a word, as in GPT-4, H2O and m/s^2, or of a variable's name.
	wordEnd     = lazyregexp.New(`^(?:[-_]?\d+(?:\.\d+)?[A-Za-z]*|/[A-Za-z]+|\$?\^(?:-?\d|\{ *-?\d *\}))*`)
	unitEnd     = lazyregexp.New(`^(?:/[A-Za-z]+|_\{?\d\}?|\^(?:-?\d|\{ *-?\d *\}))*`)
	variableEnd = lazyregexp.New(`^(?:_?\d+|_[a-z]|_\{[^{}]*\})?`)
	// markup is what only looks like mathematics: tags, arrows, and the <<9*2=18>> of some datasets.
	markup = lazyregexp.New(`^(?:</?[a-z]+>|<<|>>|[-=]+>|--+ )`)
)

// lexer cuts a text into tokens. Much of what a sign means depends on its neighbours.
type lexer struct {
	text   string
	mode   Mode
	at     int
	spaced bool
	tokens []token
}

func lex(text string, mode Mode) []token {
	l := lexer{text: text, mode: mode}
	for l.at < len(text) {
		rest := text[l.at:]
		first, size := utf8.DecodeRuneInString(rest)
		switch {
		case first != '\n' && unicode.IsSpace(first), first == '\n' && mode == Maths, first == '~':
			l.at, l.spaced = l.at+size, true
		case strings.ContainsRune("$€£¥₹`", first):
			l.at += size
		case isDigit(rest), first == '.' && (isDigit(rest[1:]) && !l.touches(word) || repeating.MatchString(rest)):
			value, length := readNumber(rest)
			l.add(token{kind: number, value: value}, length)
		case first == '\\':
			l.command(rest)
		case letters.MatchString(rest):
			l.word(letters.FindString(rest))
		case first == '*':
			l.stars(rest)
		case markup.MatchString(rest):
			l.add(token{kind: word}, len(markup.FindString(rest)))
		default:
			l.sign(rest[:size], rest[size:])
		}
	}
	return l.tokens
}

func isDigit(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }

func (l *lexer) add(t token, length int) {
	t.from, t.to, t.spaced = l.at, l.at+length, l.spaced
	l.tokens = append(l.tokens, t)
	l.at = t.to
	l.spaced = false
}

func (l *lexer) last() token {
	if len(l.tokens) == 0 {
		return token{kind: punctuation, text: "\n"}
	}
	return l.tokens[len(l.tokens)-1]
}

func (l *lexer) touches(k kind) bool { return l.last().kind == k && !l.spaced }

func (l *lexer) afterOperand() bool {
	k := l.last().kind
	return k == number || k == scale || k == constant || k == variable || k == closing
}

func (l *lexer) command(rest string) {
	if parts := label.FindStringSubmatch(rest); parts != nil {
		if name, _, _ := strings.Cut(strings.Trim(parts[1], " ~"), " "); scaleOf(name) > 0 {
			l.add(token{kind: scale, value: whole(scaleOf(name))}, len(parts[0]))
		} else {
			l.add(token{kind: word}, len(parts[0])+len(unitEnd.FindString(rest[len(parts[0]):])))
		}
		return
	}
	name := command.FindString(rest)
	switch t, known := symbol(name); {
	case known:
		l.add(t, len(name))
	case among(invisible, name):
		l.at += len(name)
	case among(parting+` \( \) \[ \] \`, name):
		l.add(token{kind: punctuation, text: name}, len(name))
	default:
		l.add(token{kind: unread}, len(name))
	}
}

func (l *lexer) word(name string) {
	rest := l.text[l.at+len(name):]
	next := strings.TrimLeft(rest, " ")
	switch t, known := symbol(name); {
	case known:
		l.add(t, len(name))
	case scaleOf(name) > 0 && l.afterOperand():
		l.add(token{kind: scale, value: whole(scaleOf(name))}, len(name))
	case among(unreadFunctions, name) && (isDigit(next) || strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, "_")):
		l.add(token{kind: unread}, len(name))
	case (name == "x" || name == "X") && l.last().kind == number && isDigit(strings.TrimPrefix(next, "$")):
		l.add(token{kind: operator, text: "*"}, len(name))
	case name == "e" && (l.mode == Maths || strings.HasPrefix(rest, "^")):
		l.add(token{kind: constant, value: Value{near: math.E}}, len(name))
	case l.isVariable(name, next):
		length := 1 + len(variableEnd.FindString(l.text[l.at+1:]))
		l.add(token{kind: variable, text: l.text[l.at : l.at+length]}, length)
	case among(currencies, name):
		l.add(token{kind: word}, len(name))
	default:
		l.add(token{kind: word}, len(name)+len(wordEnd.FindString(rest)))
	}
}

// isVariable tells the x of 2x from the unit in 2m, and from the article in "$2 a day".
func (l *lexer) isVariable(name, next string) bool {
	inSum := strings.HasPrefix(next, "+") || l.mode == Maths && strings.HasPrefix(next, "-")
	switch {
	case name[0] >= utf8.RuneSelf:
		return false
	case len(name) == 2:
		return l.mode == Maths && !among(shortWords, strings.ToLower(name))
	case len(name) > 2:
		return false
	case inSum, l.last().kind == operator, l.touches(variable):
		return true
	case name == "x" && l.mode == Prose && l.touches(number) && len(letters.FindString(next)) > 3: // 3x faster
		return false
	case l.afterOperand() && (among(unitLetters, name) || l.spaced && name < "a"):
		return false
	}
	return l.mode == Maths && !letters.MatchString(next) || l.touches(number) || !among("a A I", name)
}

// stars are Markdown's, unless they stand between two operands in the same way on both sides.
func (l *lexer) stars(rest string) {
	after := strings.TrimLeft(rest, "*")
	count := len(rest) - len(after)
	switch between := l.spaced == strings.HasPrefix(after, " ") && l.last().text != "\n"; {
	case between && count == 1 && (l.spaced || l.afterOperand() && strings.IndexAny(after, "\n.,") != 0 && after != ""):
		l.add(token{kind: operator, text: "*"}, count)
	case between && count == 2 && l.afterOperand() && isDigit(strings.TrimLeft(after, " -(")):
		l.add(token{kind: operator, text: "^"}, count)
	default:
		l.at += count
	}
}

func (l *lexer) sign(sign, rest string) {
	t, known := symbol(sign)
	next := strings.TrimLeft(rest, " ")
	nextWord := letters.FindString(next)
	_, isSymbol := symbol(nextWord)
	switch {
	case sign == "<" || sign == ">":
		t = token{kind: unread}
		known = l.mode == Maths || l.afterOperand()
		if strings.HasPrefix(rest, "=") {
			sign += "="
		}
	case sign == "|" || sign == "_":
		t = token{kind: unread}
		known = l.mode == Maths || sign == "_" && l.touches(unread)
	case sign == "!":
		known = l.mode == Maths
	case sign == "/" && rest == "-": // 500/-, as rupees are written
		sign, known = "/-", false
	case sign != "-" && sign != "/":
	case len(nextWord) > 2 && !isSymbol && !among(unreadFunctions, nextWord): // $5/day, a 5-year plan
		known = false
	case l.mode == Maths:
	case next == "" || next[0] == '\n' || among(shortWords+" h I", nextWord):
		known = false
	case sign == "-" && next != rest && !l.afterOperand(): // a bullet, or a pause, unless it stands in a formula
		last := l.last()
		known = last.kind > punctuation || among(`= \( \[`, last.text) || strings.HasSuffix(l.text[:l.at], "$")
	}
	if !known {
		t = token{kind: punctuation, text: sign}
	}
	l.add(t, len(sign))
}
