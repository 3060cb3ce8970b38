package judges

import (
	"errors"
	"strings"

	"trapstreet/internal/config"
)

// Instruction tells a model that knows only the question how to state its answer, so that it is scored
// on what it knows and not on guessing the form. It leaves the model room to reason where the judge does.
// With a schema the form is settled already, and of a judge that is not built in nothing is known.
// An error says why no reply could satisfy the judge.
func Instruction(judge *config.Command, hasSchema bool) (string, error) {
	kind, err := Of(judge)
	if kind == nil {
		return "", err
	}
	form, err := kind.instruction()
	if err != nil {
		return "", err
	}
	var listing string
	if labels := kind.Traits().Labels; len(labels) > 0 {
		listing = "The answer is one of these labels:\n" + strings.Join(labels, "\n") + "\n\n"
	}
	if hasSchema {
		return strings.TrimSpace(listing), nil
	}
	return listing + form, nil
}

// The ways of asking for an answer. What the answer is goes in the place of {what}.
const (
	stateIt   = `End your reply with a line that has "ANSWER: " and then {what}, and nothing else.`
	giveAlone = "Reply with {what} alone, with no explanation and no formatting."
)

var errWritesNoFiles = errors.New("the task's judge scores files, and a bare model writes none\nuse --cmd, or a solution of your own")

// instruct asks for the form that --extract takes, or without one for the kind's own.
func (o *answerOptions) instruct(what, ownForm string) (string, error) {
	form := ownForm
	switch {
	case o.output != "":
		return "", errWritesNoFiles
	case o.extractsByPattern():
		return "State " + what + " so that this regular expression finds it: " + strings.TrimPrefix(o.extract, "regex:"), nil
	case o.isStated():
		form = stateIt
	case o.extract == "last-line":
		form = "End your reply with a line that has {what}, and nothing else."
	case o.extract == "fenced":
		form = "End your reply with {what} in a fenced code block."
	case o.extract == "json":
		form = "End your reply with the answer as JSON."
	}
	return strings.ReplaceAll(form, "{what}", what), nil
}
