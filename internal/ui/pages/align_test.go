package pages

import (
	"cmp"
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report/atif"
)

// stepsOf has a step for each word: one that calls a tool for "words:tool:argument", and otherwise one that only speaks.
func stepsOf(script string) (steps []atif.Step) {
	for word := range strings.FieldsSeq(script) {
		step := atif.Step{Source: atif.Agent, Message: word}
		if parts := strings.Split(word, ":"); len(parts) == 3 {
			step.ToolCalls = []atif.ToolCall{{Name: parts[1], Arguments: jsonval.Of(parts[2])}}
		}
		steps = append(steps, step)
	}
	return steps
}

func TestConversationsAreAlignedByTheirCalls(t *testing.T) {
	for _, c := range [][3]string{
		{"hm:find:1 a:pay:5 done", "look:find:1 b:pay:7 done", "hm:find:1|look:find:1 !a:pay:5|b:pay:7 done|done"},
		{"a:find:1 a:pay:5 done", "wait a:find:1 a:check:1 a:pay:5 done", "|wait a:find:1|a:find:1 !|a:check:1 a:pay:5|a:pay:5 done|done"},
		{"a:find:1 a:find:2", "a:find:2", "!a:find:1| a:find:2|a:find:2"},
		{"a:find:1 yes", "a:find:1 no", "a:find:1|a:find:1 !yes|no"},
		{"", "hello", "!|hello"},
	} {
		var rows []string
		for _, pair := range pairSteps(stepsOf(c[0]), stepsOf(c[1])) {
			rows = append(rows, choose(pair.parts, "!", "")+cmp.Or(pair.base, &atif.Step{}).Message+"|"+cmp.Or(pair.next, &atif.Step{}).Message)
		}
		if got := strings.Join(rows, " "); got != c[2] {
			t.Errorf("%q against %q gave %q", c[0], c[1], got)
		}
	}
}
