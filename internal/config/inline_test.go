package config

import (
	"slices"
	"strings"
	"testing"
)

func TestWrongInlineCasesAreRefusedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"cases:\n  - {id: a, input: 'Hi {who}'}":                              ":2:20: no variable fills {who}",
		"cases:\n  - {id: a, input: x, check: [exact: x]}":                    `:2:23: a case has no key "check"`,
		"check: [exact: x]\ncases:\n  - {id: a, input: x, checks: [is_json]}": `:1:1: traptask.yaml has no key "check"`,
		"cases:\n  - {id: a, input: }":                                        "this case asks nothing",
		"cases:\n  - {id: a, messages: [{role: assistant, content: x}]}":      "this case asks nothing",
		"cases:\n  - {id: a, messages: [{role: bot, content: x}]}":            "a role of system, user or assistant",
		"cases:\n  - {id: a, turns: [{checks: [is_json]}]}":                   "a turn's input is empty",
		"cases:\n  - {id: a, input: x, user: y, max_turns: 1}":                "from 2 to 1,000",
		"judge: {cmd: x}\nchecks: [is_json]\ncases: [a]":                      "a judge or checks, and not both",
	} {
		if _, err := ParseTask([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v", text, err)
		}
	}
}

func TestTurnsAreNumberedFromTheFirstReply(t *testing.T) {
	task, err := ParseTask([]byte(`
shared: &polite [contains: please]
cases:
  - id: a
    messages: [{role: user, content: old}, {role: assistant, content: reply}, {role: user, content: one}]
    turns: [two, {input: three, checks: *polite}]`))
	if err != nil {
		t.Fatal(err)
	}
	if c := task.Cases[0]; len(c.Inline.History) != 2 || !slices.Equal(c.Inline.Says, []string{"one", "two", "three"}) || c.Checks[0].Turn != 3 {
		t.Errorf("%+v %+v", c, c.Inline)
	}
}
