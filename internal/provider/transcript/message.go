// Package transcript turns the calls that the proxy sees into conversations, and writes them down.
//
// A dialect reads one API's requests and replies as messages. A Reply takes a body in pieces of any
// size. The conversations match each request's history with what they hold already, so that a message
// is stored once however often it is sent. A Recorder does this beside the calls, and keeps the files.
package transcript

import (
	"cmp"
	"crypto/sha256"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/tidwall/gjson"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report/atif"
)

// tool is the role of a tool's result. The other roles are ATIF's sources.
const tool = "tool"

type message struct {
	role, text, reasoning string
	calls                 []atif.ToolCall
	// callID and name say which call a tool's result is for. Some APIs give only one of them.
	callID, name string
}

type key [sha256.Size]byte

// key is equal for a message and its copy in a later request. Clients drop reasoning, and join or trim a model's text.
func (m message) key() key {
	text := m.text
	if m.role == atif.Agent {
		text = strings.Join(strings.Fields(text), "")
	}
	sum := sha256.New()
	sum.Write([]byte(m.role + "\x00" + m.callID + "\x00"))
	sum.Write([]byte(text))
	for _, call := range m.calls {
		sum.Write([]byte("\x00" + call.Name + jsonval.Digest(call.Arguments)))
	}
	return key(sum.Sum(nil))
}

func (m message) size() int {
	size := len(m.text) + len(m.reasoning)
	for _, call := range m.calls {
		size += len(call.Arguments)
	}
	return size
}

type partKind int

const (
	textPart partKind = iota
	reasoningPart
	callPart
	resultPart
)

// part is a block of one message. A stream adds to it.
type part struct {
	kind     partKind
	id, name string
	text     []byte
}

// draft is one turn, as it is being read.
type draft struct {
	parts []*part
	// open are the parts that a stream may add to, by the stream's own name for them.
	open map[string]*part
	// id is the provider's for the reply.
	id string
	// items has, by their ids, those that a later request may refer to.
	items map[string]string
	size  int
}

func (d *draft) add(kind partKind, id, name, text string) *part {
	p := &part{kind: kind, id: strings.Clone(id), name: strings.Clone(name)}
	d.parts = append(d.parts, p)
	d.size += len(id) + len(name) + 64
	d.extend(p, text)
	return p
}

func (d *draft) extend(p *part, text string) {
	p.text = append(p.text, text...)
	d.size += len(text)
}

func (d *draft) keepOpen(name string, p *part) *part {
	if d.open == nil {
		d.open = map[string]*part{}
	}
	d.open[name] = p
	return p
}

// continued adds text to the open part of this name, which it begins if need be.
func (d *draft) continued(name string, kind partKind, text string) *part {
	p := d.open[name]
	if p == nil {
		p = d.keepOpen(name, d.add(kind, "", "", ""))
	}
	d.extend(p, text)
	return p
}

// appendTo adds the turn to a history. A model's turn may have come as several, which are joined.
func (d *draft) appendTo(history []message, role, joint string) []message {
	own, results := message{role: role}, []message{}
	if last := len(history) - 1; role == atif.Agent && last >= 0 && history[last].role == role && history[last].size() < longestBody {
		own, history = history[last], history[:last]
	}
	texts := map[partKind][]string{textPart: nonEmpty(own.text), reasoningPart: nonEmpty(own.reasoning)}
	for _, p := range d.parts {
		switch text := string(p.text); {
		case p.kind == callPart && role == atif.Agent:
			own.calls = append(own.calls, atif.ToolCall{ID: p.id, Name: p.name, Arguments: argumentsOf(text)})
		case p.kind == resultPart:
			results = append(results, message{role: tool, callID: p.id, name: p.name, text: text})
		case text != "":
			texts[p.kind] = append(texts[p.kind], text)
		}
	}
	own.text = strings.Join(texts[textPart], joint)
	if role == atif.Agent { // the results of a provider's own tools come within the turn that called them
		own.reasoning = strings.Join(texts[reasoningPart], joint)
		if own.size() > 0 {
			history = append(history, own)
		}
		return append(history, results...)
	}
	history = append(history, results...)
	if own.text != "" {
		history = append(history, own)
	}
	return history
}

func nonEmpty(text string) []string {
	if text == "" {
		return nil
	}
	return []string{text}
}

// argumentsOf keeps what is not a JSON object, such as arguments that were cut short, under "input".
func argumentsOf(text string) jsonval.Value {
	if value, err := jsonval.Clean([]byte(cmp.Or(strings.TrimSpace(text), "{}")), 100); err == nil && value.IsObject() {
		return value
	}
	return jsonval.Of(map[string]string{"input": text})
}

// textOf reads content that is a string or a list of blocks. A picture or a file is only named.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return blockText(content)
	}
	var texts []string
	for _, block := range content.Array() {
		texts = append(texts, nonEmpty(blockText(block))...)
	}
	return strings.Join(texts, "\n")
}

func blockText(block gjson.Result) string {
	if !block.IsObject() {
		return block.String()
	}
	for _, name := range []string{"text", "refusal"} {
		if text := block.Get(name); text.Type == gjson.String {
			return text.Str
		}
	}
	kind := block.Get("type").Str
	if strings.Contains(kind, "image") || strings.Contains(kind, "audio") || strings.Contains(kind, "file") || kind == "document" {
		return attachment(strings.TrimSuffix(strings.TrimPrefix(kind, "input_"), "_url"), len(block.Raw))
	}
	return block.Raw
}

func attachment(kind string, encodedBytes int) string {
	return "[" + kind + ", " + humanize.IBytes(uint64(encodedBytes*3/4)) + "]"
}
