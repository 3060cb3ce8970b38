package judges

import (
	"slices"
	"strings"
	"unicode"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/score/judges/expression"
)

// A statement is a place where an answer says what its final answer is.
type statement struct {
	// text is what a box or a tag holds, or the rest of the line.
	text string
	form form
	// end is where its mark ends in the answer.
	end int
}

type form int

const (
	boxed    form = iota // \boxed{18}
	labelled             // ANSWER: 18, or <answer>18</answer>
	hashed               // #### 18
	spoken               // The answer is 18.
)

const (
	longestStatement = 4000
	// mostStatements are looked at, from the end.
	mostStatements = 50
)

var (
	statementMark = lazyregexp.New(`(?im)(\\(?:boxed|fbox)\b)|` +
		`(<answer>|(?:\b(?:answer|antwort|respuesta|réponse|correct (?:option|choice))|答案)[*_" ]*[:：]|^[#* ]*(?:final )?answer[* ]*$)|` +
		`((?:^| )####(?: |\b))|` +
		`(\b(?:answer(?: to (?:this|the|your) \w+)?|(?:correct|right|best) (?:option|choice))[*_]* (?:is|must be|should be)\b[*_]*:?` +
		`(?: (?:therefore|thus|clearly|indeed|(?:most )?likely|probably))?|\bI(?:'d| would| will)? (?:choose|pick|select)\b|答案[是为]|(?:故|应|所以|因此|本题|答案)应?选择?[:：]?)`)
	// mention ends a mark that speaks of an answer without giving one.
	mention = lazyregexp.New(`(?i)\b(?:wrong|incorrect|tempting|this|that|your|step-by-step|(?:check|verify|find|get)\w*(?: the| my| our)?) $|不$`)
	// supposing starts a sentence about another question.
	supposing = lazyregexp.New(`\b(?:If the (?:question|problem) (?:had |were |instead )?ask(?:ed|ing)|Had )[^.\n]*$`)
	// insisting ends a sentence's start that is as strong as a box.
	insisting = lazyregexp.New(`(?i)\b(?:final|correct) $`)
	// retraction takes back what came before it.
	retraction  = lazyregexp.New(`(?i)\b(?:wait,? no\b|no,? wait\b|I (?:made an? (?:mistake|error)|misread|was wrong)|(?:wait|sorry|oops)\b[^.\n]{0,20}\b(?:wrong|incorrect)\b)`)
	nextBox     = lazyregexp.New(`^\\(?:boxed|fbox) *\{.*\}(?:[\s$]|\\[()]|\\text\{)*(,|or|and|, or|, and)(?:[\s$}]|\\[()])*(?:[a-z] ?= ?)?$`)
	placeholder = lazyregexp.New(`(?i)^(?:\\text\{)?[<\[]?(?:(?:your |the |final )*answer(?: here)?|\.\.\.)[>\]]?\}?$`)
	// heading is a numbered step, such as "1. Count the eggs".
	heading = lazyregexp.New(`^[*_]*\d+[.):][*_]* +\S`)
)

// markWords has a word of each kind of statementMark.
var markWords = strings.Fields("box answer antwort respuesta réponse option choice 答案 选 #### choose pick select")

// marksIn tries statementMark, which is slow, only on the lines that could have one.
func marksIn(answer string) (marks [][]int) {
	offset := 0
	for line := range strings.Lines(answer) {
		lower := strings.ToLower(line)
		if slices.ContainsFunc(markWords, func(word string) bool { return strings.Contains(lower, word) }) {
			for _, mark := range statementMark.FindAllStringSubmatchIndex(line, -1) {
				marks = append(marks, shifted(mark, offset))
			}
		}
		offset += len(line)
	}
	return marks
}

// shifted moves a match's indexes, but for those of the groups that took no part in it.
func shifted(match []int, by int) []int {
	for i := range match {
		if match[i] >= 0 {
			match[i] += by
		}
	}
	return match
}

// statementsIn returns an answer's statements, the one that counts most first. That is the last,
// except that a mere sentence does not overrule a box.
func statementsIn(answer string) (statements []statement) {
	marks := marksIn(answer)
	hasBox, lastStart := false, 0
	for _, mark := range marks[max(len(marks)-mostStatements, 0):] {
		s := statement{end: mark[1]}
		for mark[2+2*s.form] < 0 {
			s.form++
		}
		before := answer[max(mark[0]-24, 0):mark[0]]
		rest := answer[s.end:min(s.end+longestStatement, len(answer))]
		if s.form == boxed {
			s.text = boxContent(rest)
		} else {
			s.text = restOfLine(rest, s.form)
		}
		switch last := len(statements) - 1; {
		case s.text == "", placeholder.MatchString(s.text):
		case s.form != boxed && mention.MatchString(before), s.form == spoken && hasBox && !insisting.MatchString(before):
		case s.form == spoken && last >= 0 && supposing.MatchString(answer[max(mark[0]-200, 0):mark[0]]):
		case s.form == hashed && strings.TrimSpace(rest) != s.text && strings.ContainsFunc(s.text, unicode.IsLetter): // a heading
		case s.form == boxed && last >= 0 && mark[0]-lastStart < longestStatement && nextBox.MatchString(answer[lastStart:mark[0]]):
			if statements[last].text != s.text && !expression.Same(statements[last].text, s.text) { // \boxed{1} and \boxed{2} is one answer
				joint := strings.Replace(strings.TrimLeft(nextBox.FindStringSubmatch(answer[lastStart:mark[0]])[1], ", "), "and", "", 1)
				statements[last].text += strings.Replace(", "+joint, ", or", " or ", 1) + s.text
			}
			lastStart = mark[0]
		default:
			statements = append(statements, s)
			hasBox = hasBox || s.form == boxed
			lastStart = mark[0]
		}
	}
	slices.Reverse(statements)
	return statements
}

// afterRetraction returns what follows the last "wait, no" or its like, and otherwise "".
func afterRetraction(answer string) string {
	answer = answer[max(len(answer)-4*longestStatement, 0):]
	found := retraction.FindAllStringSubmatchIndex(answer, -1)
	if len(found) == 0 {
		return ""
	}
	return answer[found[len(found)-1][1]:]
}

// restOfLine goes on to the next line when a mark stands alone, unless the working begins there.
func restOfLine(text string, f form) string {
	text, _, _ = strings.Cut(text, "</answer>")
	below := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.Trim(line, `*_$\[(: `) == "" {
			below = true
		} else if (below || f == hashed) && heading.MatchString(line) {
			break
		} else {
			return line
		}
	}
	return ""
}

// boxContent returns what stands in the braces that a text starts with. TeX lets them be left out, as in \boxed 2.
func boxContent(text string) string {
	text = strings.TrimLeft(text, " ")
	if !strings.HasPrefix(text, "{") {
		return text[:max(strings.IndexAny(text, "$ \n"), 0)]
	}
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return strings.TrimSpace(text[1:i])
			}
		}
	}
	return ""
}

// Results returns the final answers of a worked solution, the last first: what follows a closing ####, or else what its boxes hold.
func Results(solution string) (results []string) {
	if !strings.Contains(solution, "####") && !strings.Contains(solution, "box") {
		return nil
	}
	for _, s := range statementsIn(solution) {
		switch {
		case s.form == hashed && strings.TrimSpace(solution[s.end:]) == s.text:
			return []string{s.text}
		case s.form == boxed && !slices.Contains(results, s.text):
			results = append(results, s.text)
		}
	}
	return results
}

// finalAnswer is what an answer states as that, or else all of it.
func finalAnswer(answer string) string {
	if statements := statementsIn(answer); len(statements) > 0 {
		return statements[0].text
	}
	return answer
}

var wrapping = lazyregexp.New(`(?s)^(?:\$(.+)\$|\\\((.+)\\\)|\\\[(.+)\\\]|\\(?:boxed|text\w*|math(?:rm|bf))\{(.+)\}|` +
	"\\*(.+)\\*|\\*\\* (.+)|(.+)\\*\\*|`(.+)`|\"(.+)\"|“(.+)”|\\((\\w)\\)|(.+)[.。]|(.*\\pL{2})!)$")

// unwrapped yields a final answer as it is, and then with each layer of decoration taken off: $B$, **B**, "B" or a full stop.
func unwrapped(text string) []string {
	layers := []string{text}
	for len(layers) < 10 && len(text) <= longestStatement {
		parts := wrapping.FindStringSubmatch(text)
		if parts == nil {
			break
		}
		text = strings.TrimSpace(strings.Join(parts[1:], ""))
		layers = append(layers, text)
	}
	return layers
}

// plain is a final answer without any decoration.
func plain(text string) string {
	layers := unwrapped(text)
	return layers[len(layers)-1]
}
