package service

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
)

const endOfStream = "[DONE]"

// readStream joins the pieces of the answer. Its data has the last value of each key.
func (e *Endpoint) readStream(body []byte) (reply Reply, _ error) {
	var last jsonval.Value
	piecesByPath := map[string][]piece{}
	data := map[string]jsonval.Value{}
	for _, event := range splitEvents(body) {
		value, _ := jsonval.Clean([]byte(event.payload), jsonval.MaxDepth)
		path, text := e.answerIn(value)
		switch {
		case event.payload == endOfStream:
			continue
		case e.errorIn(value) != "":
			return reply, fmt.Errorf("%s to its reply's end: %s", unreached, e.errorIn(value))
		case event.isData && !value.IsObject() && !value.IsString() && e.answer == "":
			text = jsonval.Of(event.payload)
		case value.IsObject():
			last = value
			maps.Insert(data, value.Members())
			reply.SessionID = cmp.Or(e.sessionIn(value), reply.SessionID)
		}
		if !text.IsNull() {
			piecesByPath[path] = append(piecesByPath[path], piece{text: text.TextOrEmpty(), name: event.name, event: value})
		}
	}
	// A stream may end by giving the whole answer under another key.
	answers := map[string]bool{}
	for _, pieces := range piecesByPath {
		if answer := join(pieces); answer != "" {
			answers[answer] = true
			reply.Answer = answer
		}
	}
	switch {
	case len(piecesByPath) == 0:
		return reply, e.noAnswer(last)
	case len(answers) > 1:
		return reply, fmt.Errorf("the service's stream has different texts in several places: %s\nname the answer's with --answer PATH",
			words.Some(slices.Sorted(maps.Keys(piecesByPath))))
	}
	reply.Data = jsonval.Of(data)
	return reply, nil
}

// piece is what one event says of the answer.
type piece struct {
	text, name string
	event      jsonval.Value
}

// form is what tells one kind of event from another: its name, its keys, its type and its flags.
func (p piece) form() string {
	form := []string{p.name, p.event.Get("type").TextOrEmpty(), p.event.Get("event").TextOrEmpty()}
	for key, member := range p.event.Members() {
		form = append(form, fmt.Sprint(key, string(member) == "true"))
	}
	return strings.Join(form, " ")
}

// join gives the last piece where that is the whole: it repeats all before it, or each piece has grown from the one before.
// Two pieces of one form are too few to tell, as in "1" and "1".
func join(pieces []piece) string {
	pieces = slices.DeleteFunc(pieces, func(p piece) bool { return p.text == "" })
	texts := make([]string, len(pieces))
	for i, p := range pieces {
		texts[i] = p.text
	}
	if len(texts) == 2 && texts[0] == texts[1] && pieces[0].form() != pieces[1].form() {
		return texts[1]
	}
	if len(texts) < 3 {
		return strings.Join(texts, "")
	}
	final := texts[len(texts)-1]
	earlier := strings.Join(texts[:len(texts)-1], "")
	grows := len(final) > len(texts[0])
	for i := 1; i < len(texts) && grows; i++ {
		grows = len(texts[i]) > len(texts[i-1]) && strings.HasPrefix(texts[i], texts[i-1]) || i == len(texts)-1 && final == texts[i-1]
	}
	if grows || final == earlier {
		return final
	}
	return earlier + final
}

// event is a server-sent one, or else a line of JSON Lines.
type event struct {
	payload string
	isData  bool
	// name is that of the event: line beside it.
	name string
}

// splitEvents joins the lines of an event. Some services leave out the blank line after an object, so such a line stands alone.
func splitEvents(body []byte) (events []event) {
	var lines []string
	flush := func() {
		if lines != nil {
			events = append(events, event{payload: strings.Join(lines, "\n"), isData: true})
		}
		lines = nil
	}
	for line := range bytes.Lines(body) {
		payload, isData := bytes.CutPrefix(bytes.TrimRight(line, "\r\n"), []byte("data:"))
		payload = bytes.TrimPrefix(payload, []byte(" "))
		value, _ := jsonval.Clean(payload, jsonval.MaxDepth)
		if isData && string(payload) != endOfStream && (lines != nil || !value.IsObject()) {
			lines = append(lines, string(payload))
			continue
		}
		flush()
		events = append(events, event{payload: string(payload), isData: isData})
	}
	flush()
	return named(events)
}

// named gives each event the name that stands between the same two blank lines.
func named(events []event) []event {
	start := 0
	name := ""
	for i, each := range append(events, event{}) {
		if given, isName := strings.CutPrefix(each.payload, "event:"); isName && !each.isData {
			name = strings.TrimSpace(given)
		}
		if each.payload == "" && !each.isData {
			for ; start < i; start++ {
				events[start].name = name
			}
			name = ""
		}
	}
	return events
}
