package task

import "testing"

func TestAQuestionInBriefIsNotItsFirstExample(t *testing.T) {
	for question, want := range map[string]string{
		"Q: a\nA: 1\n\nQ: b\nA: 2\n\nQ: c\n\nx or y?\nA:": "… Q: c\n\nx or y?\nA:",
		"Q: a\nA:":                    "Q: a\nA:",
		"Note: one\n\nNote: two\nSo?": "Note: one\n\nNote: two\nSo?",
	} {
		if got := AfterExamples(question); got != want {
			t.Errorf("%q is shown as %q", question, got)
		}
	}
}
