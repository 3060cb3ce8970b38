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
	piecesByPath := map[string][]string{}
	data := map[string]jsonval.Value{}
	for _, event := range splitEvents(body) {
		value, _ := jsonval.Clean([]byte(event.payload), jsonval.MaxDepth)
		path, piece := e.answerIn(value)
		switch {
		case event.payload == endOfStream:
			continue
		case e.errorIn(value) != "":
			return reply, fmt.Errorf("%s to its reply's end: %s", unreached, e.errorIn(value))
		case event.isData && !value.IsObject() && !value.IsString() && e.answer == "":
			piece = jsonval.Of(event.payload)
		case value.IsObject():
			last = value
			maps.Insert(data, value.Members())
			reply.SessionID = cmp.Or(e.sessionIn(value), reply.SessionID)
		}
		if !piece.IsNull() {
			piecesByPath[path] = append(piecesByPath[path], piece.TextOrEmpty())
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

// join gives the last piece where that is the whole: it repeats all before it, or each piece has grown from the one before.
// Two pieces are too few to tell, as in "1" and "1".
func join(pieces []string) string {
	pieces = slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" })
	if len(pieces) < 3 {
		return strings.Join(pieces, "")
	}
	final := pieces[len(pieces)-1]
	earlier := strings.Join(pieces[:len(pieces)-1], "")
	grows := len(final) > len(pieces[0])
	for i := 1; i < len(pieces) && grows; i++ {
		grows = len(pieces[i]) > len(pieces[i-1]) && strings.HasPrefix(pieces[i], pieces[i-1]) || i == len(pieces)-1 && final == pieces[i-1]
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
}

// splitEvents joins the lines of an event. Some services leave out the blank line after an object, so such a line stands alone.
func splitEvents(body []byte) (events []event) {
	var lines []string
	flush := func() {
		if lines != nil {
			events = append(events, event{strings.Join(lines, "\n"), true})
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
		events = append(events, event{string(payload), isData})
	}
	flush()
	return events
}
