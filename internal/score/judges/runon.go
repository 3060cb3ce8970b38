package judges

import (
	"strings"
	"unicode"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/report"
)

// nextExample starts a line as the examples of a prompt do.
var nextExample = lazyregexp.New(`(?m)^[#*\[ ]*(?:Question|Q|Problem|Exercise|Passage|Context|Input|Human|User|问题)(?: ?\d+)?(?:[*\]]*[:：]|\])[* ]*\s*(.*)`)

// opening is a heading with which the working begins.
var opening = lazyregexp.New(`(?i)^\W*(?:step|part|solution|example)\b`)

// mostBareWords are in a reply that is an answer and nothing else.
const mostBareWords = 4

// beforeNextExample cuts a reply where the model, having answered, goes on to make up another question.
// One that only restates its own question is left whole.
func beforeNextExample(answer string, question func() string) (string, report.Doubt) {
	for _, at := range nextExample.FindAllStringSubmatchIndex(answer, mostStatements) {
		before := strings.TrimSpace(answer[:at[0]])
		isBare := len(strings.Fields(before)) <= mostBareWords && !strings.ContainsAny(before, "\n:!#")
		switch {
		case before == "", isBare && opening.MatchString(before):
		case statementsIn(before) != nil:
			return before, ""
		case restates(answer[at[2]:at[3]], question()):
		case isBare:
			return before, ""
		case strings.ContainsFunc(before, unicode.IsDigit) && strings.HasSuffix(answer[:at[0]], "\n\n"):
			return before, report.Guessed
		}
	}
	return answer, ""
}

// restates reports whether half of a line's pairs of words are in the question.
func restates(line, question string) bool {
	wordsOf := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	asked := strings.Join(wordsOf(question), " ")
	said := wordsOf(line[:min(len(line), longestStatement)])
	shared := 0
	for i := 1; i < len(said); i++ {
		if strings.Contains(asked, said[i-1]+" "+said[i]) {
			shared++
		}
	}
	return shared > 0 && 2*shared >= len(said)-1
}
