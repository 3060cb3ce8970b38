package check

import (
	"slices"
	"strings"
	"unicode/utf8"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
)

const (
	// mostRead is how many cases' texts are read to see what kind of task it is.
	mostRead = 200
)

var (
	// quantity marks a question whose answer may well be a small number.
	quantity = lazyregexp.New(`(?i)\d|how (?:many|much|old|long|often)|number|count|\b(?:one|two|three|four|five|six|seven|eight|nine|ten)\b`)
)

// inputText is what a case's inputs say. It is not known when one of them is not text, as a picture of the options would be.
func inputText(c task.Case) (text string, known bool) {
	for _, file := range c.Inputs.Files[:min(len(c.Inputs.Files), 20)] {
		head := c.Inputs.Head(file.Name, longestAnswer)
		if file.Size <= longestAnswer && !utf8.ValidString(head) || strings.ContainsRune(head, 0) {
			return "", false
		}
		text += head + "\n"
	}
	return text, true
}

// checkQuestions finds answers that no solution could give from what it is shown.
func (c *Checked) checkQuestions(judge judgeFacts, all []task.Case) {
	cases := spread(all, mostRead)
	var prose, letters, indexes []string
	distinct, quantities := map[string]bool{}, 0
	for _, each := range cases {
		answer := likelyAnswer(each)
		question, known := inputText(each)
		distinct[answer] = true
		switch {
		case judges.IsProse(answer):
			prose = append(prose, each.ID)
		case !known || judge.Transcript || judges.OffersLetters(question):
		case judges.Letter(answer) != "" && (judge.Chooses && len(judge.Labels) == 0 || strings.Trim(answer, "()ABCDE") == ""):
			letters = append(letters, each.ID)
		case len(answer) == 1 && answer >= "0" && answer <= "9" && !namesNumbers(question):
			indexes = append(indexes, each.ID)
			if quantity.MatchString(question) {
				quantities++
			}
		}
	}
	if judge.Verbatim && len(prose) > 0 {
		c.add(Warning, "exact-on-prose", prose, "the judge is exact, and no model repeats sentences word for word",
			"expect only the final answer, or have a model judge: tp judge llm --model ID")
	}
	const remedy = "put the options into each question, as tp import does"
	if 2*len(letters) > len(cases) && (len(distinct) > 1 || judge.Chooses) {
		severity := Warning
		if judge.Chooses {
			severity = Error
		}
		c.add(severity, "options-missing", letters, "the expected value is a letter, but the question has no lettered options", remedy)
	}
	// Small numbers are indexes when the questions ask for no quantity, or when the same few always come back.
	fewValues := len(cases) >= 20 && len(distinct) <= 5
	if 2*len(indexes) > len(cases) && len(distinct) > 1 && isRange(distinct) && (fewValues || 2*quantities < len(indexes)) {
		c.add(Warning, "options-missing", indexes, "the expected value looks like an index, but the question has no numbered options", remedy)
	}
}

var numberedOption = lazyregexp.New(`(?:^|[\s("])([0-2])(?:[.):"]|\s*(?:=|-|for\b|if\b|or\b|to\b))`)

// namesNumbers reports whether a question says what its small numbers stand for.
func namesNumbers(question string) bool {
	var seen []string
	for _, match := range numberedOption.FindAllStringSubmatch(question, -1) {
		if strings.Contains(match[0], "or") || strings.Contains(match[0], "to") {
			return true
		}
		seen = append(seen, match[1])
	}
	return slices.Contains(seen, "1") && (slices.Contains(seen, "0") || slices.Contains(seen, "2"))
}

// isRange reports whether all answers are single digits, as indexes would be.
func isRange(answers map[string]bool) bool {
	for answer := range answers {
		if len(answer) != 1 || answer < "0" || answer > "9" {
			return false
		}
	}
	return true
}
