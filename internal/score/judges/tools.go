package judges

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report/atif"
	"trapstreet/internal/task"
)

// tools wants each expected call to have been made, and no forbidden one. Other calls may come between.
type tools struct {
	defaults
	jsonOptions
	expected  expectedOption
	ordered   bool
	forbidden []string
}

// newTools lets a call have more arguments than the expected ones.
func newTools() Kind { return &tools{jsonOptions: jsonOptions{subset: true}} }

func (j *tools) addFlags(flags *pflag.FlagSet) {
	j.expected.addFlags(flags)
	j.jsonOptions.addFlags(flags)
	flags.BoolVar(&j.ordered, "ordered", false, "the expected calls must come in their order")
	flags.StringSliceVar(&j.forbidden, "forbid", nil, "the `NAMES` of tools that must not be called in any case")
}

func (j *tools) Needs() Needs   { return Needs{Transcript: true, Calls: true} }
func (j *tools) Traits() Traits { return Traits{OptionalValue: true} }

func (j *tools) instruction() (string, error) {
	return "", errors.New("the task's judge scores calls to tools, and a bare model has none\nuse --cmd, or a solution of your own")
}

const toolsExample = `write: {"calls": [{"name": "refund", "arguments": {"order": 7}}], "ordered": false, "forbidden": ["delete"]}`

// wantedTools is what a case expects of the tool calls.
type wantedTools struct {
	Calls     []wantedCall `json:"calls"`
	Ordered   bool         `json:"ordered"`
	Forbidden []string     `json:"forbidden"`
}

type wantedCall struct {
	Name      string        `json:"name"`
	Arguments jsonval.Value `json:"arguments"`
}

// UnmarshalJSON also takes a name alone.
func (c *wantedCall) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, &c.Name) == nil {
		return nil
	}
	type plain wantedCall
	return decodeStrictly(string(text), (*plain)(c))
}

// decodeStrictly refuses unknown keys, as a misspelt one would let every run pass.
func decodeStrictly(text string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func describeCall(name string, arguments jsonval.Value) string {
	return name + "(" + words.Short(string(arguments), 200) + ")"
}

func (j *tools) wantedTools(c task.Case) (w wantedTools, err error) {
	name := cmp.Or(j.expected.file, "tools.json")
	if j.expected.file == "" && !c.Expected.Has(name) && c.Expected.Has("answer.json") {
		name = "answer.json"
	}
	text, err := readExpected(c, name)
	if err == nil {
		_, err = jsonval.Clean([]byte(text), jsonval.MaxDepth)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && j.expected.file == "" && len(j.forbidden) > 0:
		err = nil
	case errors.Is(err, fs.ErrNotExist):
		return w, fmt.Errorf("the case has no expected %s; %s", name, toolsExample)
	case err == nil && strings.HasPrefix(text, "["):
		err = decodeStrictly(text, &w.Calls)
	case err == nil:
		err = decodeStrictly(text, &w)
	}
	w.Ordered = w.Ordered || j.ordered
	w.Forbidden = slices.Concat(w.Forbidden, j.forbidden)
	switch {
	case err != nil:
	case len(w.Calls)+len(w.Forbidden) == 0:
		err = errors.New("it names no tool")
	case slices.ContainsFunc(w.Calls, func(c wantedCall) bool { return c.Name == "" || !c.Arguments.IsNull() && !c.Arguments.IsObject() }):
		err = errors.New("each call needs a name, and its arguments must be an object")
	default:
		return w, nil
	}
	return w, fmt.Errorf("the expected %s cannot be used: %w; %s", name, err, toolsExample)
}

func (j *tools) Score(_ context.Context, c Input) (Metrics, error) {
	wanted, err := j.wantedTools(c.Case)
	if err != nil {
		return Metrics{}, err
	}
	conversation, err := c.conversation()
	if err != nil {
		return Metrics{}, err
	}
	made := conversation.ToolCalls()
	var got, want []string
	for _, call := range made[:min(len(made), 100)] {
		got = append(got, describeCall(call.Name, call.Arguments))
	}
	for _, call := range wanted.Calls {
		want = append(want, describeCall(call.Name, call.Arguments))
	}
	if len(wanted.Forbidden) > 0 {
		want = append(want, "never: "+strings.Join(wanted.Forbidden, ", "))
	}
	v := newMetrics(part{text: strings.Join(got, "\n"), fault: solutionFault(c.ExitCode)}, []string{strings.Join(want, "\n")})
	switch banned := slices.IndexFunc(made, func(call atif.ToolCall) bool { return slices.Contains(wanted.Forbidden, call.Name) }); {
	case v.Reason != "":
	case !conversation.HasCalls():
		v.IsUnseen = true
		v.Reason = "the solution had no conversation with a model that tp could see"
	case banned >= 0:
		v.Reason = made[banned].Name + " was called, and must not be"
	default:
		v.Reason = j.missingCall(wanted, made)
	}
	if v.Reason == "" {
		v.Score, v.Reason = 1, "correct"
	}
	return v, nil
}

// missingCall explains the first expected call that has no call of its own, or returns "".
func (j *tools) missingCall(wanted wantedTools, made []atif.ToolCall) string {
	fits := make([][]int, len(wanted.Calls))
	for w, want := range wanted.Calls {
		nearest := want.Name + " was not called"
		for m, call := range made {
			if call.Name != want.Name {
				continue
			}
			if differs := j.argumentsDifference(call.Arguments, want.Arguments); differs == "" {
				fits[w] = append(fits[w], m)
			} else {
				nearest = want.Name + " was called with other arguments: " + differs
			}
		}
		if fits[w] == nil {
			return nearest
		}
	}
	pairs := newMatching(len(made), func(w, m int) bool { return slices.Contains(fits[w], m) })
	after := -1
	for w, want := range wanted.Calls {
		if !pairs.add(w) {
			return want.Name + " was called fewer times than expected"
		}
		if next := slices.IndexFunc(fits[w], func(m int) bool { return m > after }); next >= 0 {
			after = fits[w][next]
		} else if wanted.Ordered {
			return want.Name + " was not called after " + wanted.Calls[w-1].Name
		}
	}
	return ""
}

func (j *tools) argumentsDifference(got, want jsonval.Value) string {
	if want.IsNull() {
		return ""
	}
	given, _ := decodeJSON(string(got))
	expected, _ := decodeJSON(string(want))
	return strings.Replace(j.difference("$", given, expected), "$.", "", 1)
}
