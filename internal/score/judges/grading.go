package judges

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/provider/llm"
)

// These find a grading in what is nearly JSON.
var (
	looseScore = lazyregexp.New(`(?i)(?:^|[^\\\w"'])["'*]*score["'*]*\s*:[\s*]*["']?([-+]?(?:\d+(?:[.,]\d+|\.$)?|\.\d+)(?:\s*/\s*\d+|e[-+]?\d+)?)`)
	// latex restores the commands that JSON took for escapes, as it does \frac and \times.
	latex       = lazyregexp.New("[\f\b][a-z]|\t(?:imes|ext|heta|an\\b)")
	looseReason = lazyregexp.New(`(?s)["']reason["']\s*:\s*["'](.*?)["']\s*(?:,\s*["']score["']|,?\s*\})`)
	looseEscape = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

// readScore refuses a reply with two scores, as one of them may be quoted from the answer.
func readScore(reply string) (score float64, reason string, err error) {
	rest := llm.WithoutReasoning(reply)
	scores := map[float64]bool{}
	whole := false
	add := func(text string) {
		given, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || strings.HasSuffix(text, ".") { // such as 0,5 or 7/10, or a number that was cut off
			given = -1
		}
		score, scores[given] = given, true
	}
	for _, object := range jsonObjectsIn(rest) {
		grading, _ := jsonval.Clean([]byte(object), jsonval.MaxDepth)
		if grading.Get("score") != nil {
			add(grading.Get("score").Text())
			if why := grading.Get("reason"); !why.IsNull() {
				reason = why.Text()
			}
			rest = strings.Replace(rest, object, "", 1)
			if !grading.Get("reason").IsNull() {
				whole = true
			}
		}
	}
	for _, match := range looseScore.FindAllStringSubmatch(rest, -1) {
		// Beside a whole grading, "Score: 8" is only prose.
		if !whole || strings.Contains(match[0], `"`) {
			add(match[1])
		}
	}
	if match := looseReason.FindStringSubmatch(rest); match != nil && reason == "" {
		reason = looseEscape.Replace(match[1])
	}
	if inRange := score >= 0 && score <= 1; len(scores) != 1 || !inRange {
		return 0, "", fmt.Errorf("the model did not give one score from 0 to 1; it said: %s", indented(reply))
	}
	reason = latex.ReplaceAllStringFunc(reason, strings.NewReplacer("\f", `\f`, "\b", `\b`, "\t", `\t`).Replace)
	return score, cmp.Or(words.Short(reason, longestShown), noReason), nil
}

func indented(reply string) string {
	return strings.ReplaceAll(words.Short(reply, longestReply), "\n", "\n  ")
}
