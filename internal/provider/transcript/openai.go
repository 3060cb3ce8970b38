package transcript

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"trapstreet/internal/report/atif"
)

func chatHistory(request fields) []message {
	history := said(atif.User, textOf(request["prompt"]))
	for _, turn := range request["messages"].Array() {
		var d draft
		role := turn.Get("role").Str
		if role == "tool" || role == "function" {
			d.add(resultPart, turn.Get("tool_call_id").Str, turn.Get("name").Str, textOf(turn.Get("content")))
		} else {
			chatMessage(&d, turn)
		}
		history = d.appendTo(history, roleOf(role), "\n")
	}
	return history
}

// chatEvent reads the first choice. A whole message is like a stream's only piece.
func chatEvent(d *draft, event gjson.Result) {
	for _, choice := range event.Get("choices").Array() {
		if choice.Get("index").Int() == 0 {
			d.continued("text", textPart, choice.Get("text").Str)
			chatMessage(d, either(choice, "delta", "message"))
			return
		}
	}
}

func chatMessage(d *draft, piece gjson.Result) {
	members := piece.Map()
	d.continued("reasoning", reasoningPart, cmp.Or(members["reasoning_content"].Str, members["reasoning"].Str))
	for i, block := range members["content"].Array() {
		if block.IsObject() && block.Get("type").Str == "thinking" { // as Mistral sends it
			d.continued("reasoning", reasoningPart, textOf(block.Get("thinking")))
		} else if i == 0 {
			d.continued("text", textPart, blockText(block))
		} else {
			d.add(textPart, "", "", blockText(block))
		}
	}
	d.continued("text", textPart, members["refusal"].Str)
	for i, call := range append(members["tool_calls"].Array(), members["function_call"].Array()...) {
		function := either(call, "function", "custom", "@this")
		id := call.Get("id").Str
		name := fmt.Sprint("call ", i)
		if index := call.Get("index"); index.Exists() {
			name = "call " + index.String()
		}
		// Some servers give every call the index 0, and tell them apart by their ids.
		if open := d.open[name]; open != nil && id != "" && open.id != "" && open.id != id {
			delete(d.open, name)
		}
		p := d.continued(name, callPart, either(function, "arguments", "input").String())
		p.id = cmp.Or(p.id, strings.Clone(id))
		p.name = cmp.Or(p.name, strings.Clone(function.Get("name").Str))
	}
}

func responsesHistory(request fields) []message {
	history := said(atif.System, textOf(request["instructions"]))
	if input := request["input"]; !input.IsArray() {
		return append(history, said(atif.User, input.Str)...)
	}
	for _, item := range request["input"].Array() {
		var d draft
		role := responsesItem(&d, item)
		history = d.appendTo(history, role, "\n")
	}
	return history
}

const itemReference = "item_reference"

// resolved puts the items that a request only refers to in their places.
func resolved(input gjson.Result, known map[string]string) gjson.Result {
	var items []string
	for _, item := range input.Array() {
		if item.Get("type").Str == itemReference {
			item.Raw = cmp.Or(known[item.Get("id").Str], item.Raw)
		}
		items = append(items, item.Raw)
	}
	return gjson.Parse("[" + strings.Join(items, ",") + "]")
}

// responsesItem adds one part for an item, and returns whose it is.
func responsesItem(d *draft, item gjson.Result) (role string) {
	switch kind, id := item.Get("type").Str, either(item, "call_id", "id").Str; {
	case kind == "reasoning":
		d.add(reasoningPart, "", "", cmp.Or(textOf(item.Get("content")), textOf(item.Get("summary"))))
	case strings.HasSuffix(kind, "_output"):
		d.add(resultPart, id, "", textOf(item.Get("output")))
		return atif.User
	case strings.HasSuffix(kind, "_call"):
		d.add(callPart, id, cmp.Or(item.Get("name").Str, strings.TrimSuffix(kind, "_call")),
			either(item, "arguments", "input", "action", "operation").String())
	default:
		d.add(textPart, "", "", textOf(item.Get("content")))
		return roleOf(item.Get("role").Str)
	}
	return atif.Agent
}

func responsesEvent(d *draft, event gjson.Result) {
	name := event.Get("output_index").String()
	switch kind := event.Get("type").Str; {
	case kind == "response.output_item.added", kind == "response.output_item.done":
		var whole draft
		responsesItem(&whole, event.Get("item"))
		d.size += whole.size
		if d.open[name] == nil {
			d.parts = append(d.parts, d.keepOpen(name, whole.parts[0]))
		} else if len(whole.parts[0].text) > 0 {
			d.size -= len(d.open[name].text)
			*d.open[name] = *whole.parts[0]
		}
	case strings.HasSuffix(kind, ".delta") && strings.Contains(kind, "reasoning"):
		d.continued(name, reasoningPart, event.Get("delta").Str)
	case strings.HasSuffix(kind, ".delta") && !strings.Contains(kind, "audio"):
		d.continued(name, textPart, event.Get("delta").Str)
	default: // a whole response has all that its pieces had
		response := either(event, "response", "@this")
		id := cmp.Or(strings.Clone(response.Get("id").Str), d.id)
		if output := response.Get("output").Array(); len(output) > 0 {
			*d = draft{items: map[string]string{}}
			for _, item := range output {
				responsesItem(d, item)
				if item.Get("type").Str != "reasoning" { // which no history is matched by
					d.items[strings.Clone(item.Get("id").Str)] = strings.Clone(item.Raw)
				}
			}
		}
		d.id = id
	}
}
