package transcript

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"trapstreet/internal/report/atif"
)

// longestBody is the size past which a reply is not recorded: that of a JSON body, or of the text in a stream.
const longestBody = 8 << 20

// Reply reads what a model answers, as JSON or as server-sent events, in pieces of any size.
type Reply struct {
	dialect *dialect
	draft   draft

	sniffed, isJSON, tooLong, afterCR bool
	// pieces are the JSON so far, or the line so far. One growing slice would leave several times its size as garbage.
	pieces [][]byte
	held   int
	// data is that of the current event.
	data []byte
}

// Write never fails, as what cannot be read must still reach the caller.
func (r *Reply) Write(piece []byte) (int, error) {
	size := len(piece)
	if !r.sniffed {
		piece = bytes.TrimLeft(piece, " \t\r\n\xef\xbb\xbf")
		r.sniffed = len(piece) > 0
		r.isJSON = bytes.IndexAny(piece, "{[") == 0
	}
	r.tooLong = r.tooLong || r.draft.size+r.held+len(r.data) > longestBody
	if r.tooLong || r.dialect == nil {
		r.pieces, r.data = nil, nil
		return size, nil
	}
	for !r.isJSON && len(piece) > 0 {
		end := bytes.IndexAny(piece, "\r\n")
		if end < 0 {
			r.afterCR = false
			break
		}
		if endsCRLF := end == 0 && piece[0] == '\n' && r.afterCR; !endsCRLF {
			r.endLine(r.take(piece[:end]))
		}
		r.afterCR, piece = piece[end] == '\r', piece[end+1:]
	}
	if len(piece) > 0 {
		r.pieces = append(r.pieces, bytes.Clone(piece))
		r.held += len(piece)
	}
	return size, nil
}

// take returns the pieces that are held, and then this one.
func (r *Reply) take(last []byte) []byte {
	if len(r.pieces) > 0 {
		last = bytes.Join(append(r.pieces, last), nil)
	}
	r.pieces, r.held = nil, 0
	return last
}

func (r *Reply) endLine(line []byte) {
	if data, isData := bytes.CutPrefix(line, []byte("data:")); isData {
		r.data = append(append(r.data, data...), '\n')
	} else if len(line) == 0 {
		r.read(r.data)
		r.data = r.data[:0]
	}
}

// read takes one JSON value. Gemini's stream is a list of them when it is not asked for as events.
func (r *Reply) read(text []byte) {
	if json.Valid(text) {
		for _, event := range gjson.ParseBytes(text).Array() {
			r.dialect.event(&r.draft, event)
		}
	}
}

// end reads what is still held.
func (r *Reply) end() {
	switch {
	case r.dialect == nil:
	case r.isJSON:
		r.read(r.take(nil))
	default:
		r.endLine(r.take(nil))
		r.endLine(nil)
	}
}

// messages ends the reply, and returns what there was of it.
func (r *Reply) messages() []message {
	if r.dialect == nil {
		return nil
	}
	r.end()
	return r.draft.appendTo(nil, atif.Agent, r.dialect.joint)
}

// NewReply reads the reply to a request for this path, by itself.
func NewReply(path string) *Reply { return &Reply{dialect: dialectAt(path)} }

// Answer ends the reply, and returns the model's text without its reasoning.
func (r *Reply) Answer() (string, error) {
	r.end()
	if r.tooLong {
		return "", errors.New("the answer is larger than the limit of 8 MiB")
	}
	return r.joined(func(kind partKind) bool { return kind == textPart }), nil
}

// Written ends the reply, and returns all that the model wrote, with the pieces of a stream put together.
func (r *Reply) Written() string {
	r.end()
	return r.joined(func(partKind) bool { return true })
}

func (r *Reply) joined(wanted func(partKind) bool) string {
	var text strings.Builder
	for _, p := range r.draft.parts {
		if wanted(p.kind) {
			text.Write(p.text)
		}
	}
	return text.String()
}
