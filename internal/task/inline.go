package task

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/vars"
	"trapstreet/internal/config"
)

// The files that an inline case comes to. A folder may have them too.
const (
	// VarsFile is among the inputs, and holds an object.
	VarsFile = "vars.json"
	// MessagesFile is among the inputs of a turn in a conversation. It ends with the message that is to be answered.
	MessagesFile = "messages.json"
	answerFile   = "answer.json"
)

// newCase gives an inline case the files that a folder would have.
func newCase(entry config.CaseEntry) Case {
	c := Case{CaseEntry: entry}
	in := entry.Inline
	if in == nil {
		return c
	}
	texts := map[string]string{}
	if in.Vars != nil || len(in.Says) == 0 {
		texts[VarsFile] = cmp.Or(string(in.Vars), "{}")
	}
	if len(in.Says) > 0 {
		texts[QuestionFile] = in.Says[0]
	}
	c.Inputs = InMemory(texts)
	if in.IsConversation() {
		c.Inputs.withheld = filehash.Value(in.Script)
	}
	if in.Expected != nil {
		c.Expected = Expecting(in.Expected)
	}
	return c
}

// Expecting makes the expected files for a value. A list is of values that are each right.
func Expecting(value jsonval.Value) Files {
	return InMemory(map[string]string{answerFile: `{"answer":` + string(value) + "}"})
}

// hashChecks is empty for a case that has none.
func (t *Task) hashChecks(c Case) string {
	if len(t.Checks)+len(c.Checks) == 0 {
		return ""
	}
	return filehash.Stream(func(w io.Writer) {
		for _, check := range slices.Concat(t.Checks, c.Checks) {
			_, _ = fmt.Fprintf(w, "%d %s\n", check.Turn, []byte(check.Fields))
		}
	})
}

// IsConversation is false for a case that is one question.
func (c Case) IsConversation() bool { return c.Inline != nil && c.Inline.IsConversation() }

// HasSimulatedUser reports whether a model plays the user.
func (c Case) HasSimulatedUser() bool { return c.Inline != nil && c.Inline.Brief != "" }

// MostTurns is how many replies a solution may have to give.
func (c Case) MostTurns() int {
	if c.Inline == nil {
		return 1
	}
	return max(c.Inline.MaxTurns, len(c.Inline.Says), 1)
}

// AtTurn returns a conversation's case as a solution has it for one reply. It tells nothing of what the user will say later.
func (c Case) AtTurn(messages []config.Message) Case {
	texts := maps.Clone(c.Inputs.texts)
	texts[QuestionFile] = messages[len(messages)-1].Content
	texts[MessagesFile] = string(jsonval.Of(messages))
	return Case{CaseEntry: config.CaseEntry{ID: c.ID}, Inputs: InMemory(texts)}
}

const maxVarsBytes = 32 << 20

// Vars returns the variables among a case's inputs. A file of that name which is no object is the task's own matter.
func (f Files) Vars() vars.Vars {
	if text, has := f.texts[VarsFile]; has {
		return vars.Vars(text)
	}
	if !slices.ContainsFunc(f.Files, func(file filehash.File) bool { return file.Name == VarsFile }) {
		return nil
	}
	text, _ := f.Text(VarsFile, maxVarsBytes)
	if value, _ := jsonval.Clean([]byte(text), jsonval.MaxDepth); value.IsObject() {
		return vars.Vars(value)
	}
	return nil
}

// ManifestVars are the Vars that fit in a manifest, which is itself in a variable of the environment.
func (f Files) ManifestVars() jsonval.Value {
	const room = 64 << 10
	if all := f.Vars(); len(all) > 0 && len(all) <= room {
		return jsonval.Value(all)
	}
	return nil
}

// InlineQuestion says for people what an inline case asks.
func InlineQuestion(in *config.Inline) string {
	parts := slices.Clone(in.Says)
	if in.Brief != "" {
		parts = append(parts, "The simulated user: "+in.Brief)
	}
	if parts != nil {
		return strings.Join(parts, "\n\n")
	}
	for name, value := range jsonval.Value(in.Vars).Members() {
		parts = append(parts, name+": "+value.Text())
	}
	slices.SortStableFunc(parts, func(a, b string) int { return len(a)/200 - len(b)/200 }) // a long one is mostly shared
	return strings.Join(parts, "\n")
}

// InlineHash is config.InlineHash.
func (t *Task) InlineHash() string { return config.InlineHash(t.entries) }

// HasInlineCases reports whether any case is written in the traptask.yaml.
func (t *Task) HasInlineCases() bool {
	return slices.ContainsFunc(t.Cases, func(c Case) bool { return c.Inline != nil })
}
