package config

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/vars"
	"trapstreet/internal/base/words"
)

// The roles in a conversation.
const (
	System    = "system"
	User      = "user"
	Assistant = "assistant"
)

// Message is one of a conversation.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Inline is a case that is written in traptask.yaml, and has no folder of inputs. Its variables have been filled in.
type Inline struct {
	Vars vars.Vars
	Script
	// Expected is nil unless it is written there too.
	Expected jsonval.Value
}

// Script is the user's side of a case.
type Script struct {
	// History is what was said before the solution is first asked.
	History []Message `json:"history,omitempty"`
	// Says has the user's message for each turn.
	Says []string `json:"says,omitempty"`
	// Brief, if set, has a model go on as the user, until there have been MaxTurns.
	Brief    string `json:"brief,omitempty"`
	MaxTurns int    `json:"max_turns,omitempty"`
}

// IsConversation is false for one question alone.
func (s Script) IsConversation() bool { return len(s.History) > 0 || len(s.Says) > 1 || s.Brief != "" }

const (
	defaultTurns = 10
	mostTurns    = 1000
)

// inlineKeys make a case an inline one.
var inlineKeys = []string{"input", "vars", "messages", "turns", "user"}

// CaseKeys are those of an entry of cases.
var CaseKeys = slices.Concat([]string{"id", "description", "tags", "skip"}, inlineKeys, []string{"max_turns", "expected", "checks"})

// strictFields is fields where a misspelt key would change a score.
func (d *document) strictFields(node *yaml.Node, what string, known ...string) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	for _, e := range d.entries(node, what) {
		name := e.key.Value
		if !slices.Contains(known, name) {
			d.fail(e.key, "%s has no key %q%s", what, name, cmp.Or(words.DidYouMean(name, known), "\nits keys are: "+strings.Join(known, ", ")))
		}
		values[name] = e.value
	}
	return values
}

func (d *document) isInline(node *yaml.Node) bool {
	return slices.ContainsFunc(d.entries(node, "a case"), func(e entry) bool { return slices.Contains(inlineKeys, e.key.Value) })
}

// inline reads a case's own text, and adds the checks of its turns to its entry.
func (d *document) inline(t *Task, c *CaseEntry, node *yaml.Node, f map[string]*yaml.Node) {
	in := &Inline{Vars: d.vars(f["vars"])}
	c.Inline = in
	in.History = d.messages(f["messages"], in.Vars)
	if last := len(in.History) - 1; !isNull(f["input"]) {
		in.Says = []string{d.said(f["input"], "input", in.Vars)}
	} else if last >= 0 && in.History[last].Role == User {
		in.Says = []string{in.History[last].Content}
		in.History = in.History[:last]
	}
	for _, turn := range asList(f["turns"]) {
		text := follow(turn)
		if text.Kind == yaml.MappingNode {
			fields := d.strictFields(text, "a turn", "input", "checks")
			c.Checks = append(c.Checks, d.checks(t, fields["checks"], len(in.Says)+1)...)
			text = cmp.Or(fields["input"], &yaml.Node{Kind: yaml.ScalarNode, Line: text.Line, Column: text.Column})
		}
		in.Says = append(in.Says, d.said(text, "a turn's input", in.Vars))
	}
	if f["user"] != nil {
		in.Brief = d.said(f["user"], "user", in.Vars)
		in.MaxTurns = d.maxTurns(f["max_turns"], len(in.Says))
	} else if f["max_turns"] != nil {
		d.fail(f["max_turns"], "max_turns is for a simulated user\nadd user with a brief, or remove it")
	}
	if len(in.Says) == 0 && in.Brief == "" && (f["vars"] == nil || len(in.History) > 0) {
		d.fail(node, "this case asks nothing\nadd input, or end its messages with one of the user's")
	}
	if !isNull(f["expected"]) {
		in.Expected = d.value(f["expected"], 1)
	}
	if in.Expected.IsString() {
		in.Expected = jsonval.Of(d.said(f["expected"], "expected", in.Vars))
	}
}

func (d *document) vars(node *yaml.Node) vars.Vars {
	if len(d.entries(node, "vars")) == 0 {
		return nil
	}
	return vars.Vars(d.value(node, 0))
}

// said reads a text, and fills it.
func (d *document) said(node *yaml.Node, what string, with vars.Vars) string {
	before := len(d.problems)
	text := d.text(node, what)
	if text == "" && len(d.problems) == before && node.Style == 0 {
		d.fail(node, "%s is empty\nwrite its text, or \"\" for none", what)
	}
	filled, err := with.Fill(text)
	if err != nil {
		d.fail(node, "%v", err)
	}
	return filled
}

func (d *document) messages(node *yaml.Node, with vars.Vars) (messages []Message) {
	const example = "write, for example: - {role: user, content: Hello}"
	for _, item := range asList(node) {
		item = follow(item)
		f := d.strictFields(item, "a message", "role", "content")
		role := strings.ToLower(d.text(f["role"], "role"))
		if !slices.Contains([]string{System, User, Assistant}, role) || f["content"] == nil {
			d.fail(item, "a message needs its content, and a role of system, user or assistant\n%s", example)
			continue
		}
		messages = append(messages, Message{role, d.said(f["content"], "content", with)})
	}
	return messages
}

func (d *document) maxTurns(node *yaml.Node, scripted int) int {
	if isNull(node) {
		return scripted + defaultTurns
	}
	turns, err := strconv.Atoi(d.text(node, "max_turns"))
	if err != nil || turns <= scripted || turns > mostTurns {
		d.fail(node, "max_turns must be a whole number from %d to 1,000, not %s", scripted+1, describe(node))
	}
	return turns
}

// InlineHash hashes what the inline cases ask. It is empty for a task that has none.
func InlineHash(cases iter.Seq[CaseEntry]) string {
	var hashes []string
	for c := range cases {
		if c.Inline != nil {
			hashes = append(hashes, filehash.Value([]any{c.ID, jsonval.Value(c.Inline.Vars), c.Inline.Script}))
		}
	}
	if hashes == nil {
		return ""
	}
	return filehash.Value(hashes)
}
