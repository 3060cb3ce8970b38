package replies

import (
	"bytes"
	"strings"
)

// shownBytes is how much of a body is kept for saying what came in place of an answer.
const shownBytes = 200

// body takes a reply apart for its skimmer. It is one JSON value, or server-sent events that each hold one.
type body struct {
	skimmer
	// start is the first bytes after any blank ones.
	start            []byte
	isJSON, isStream bool
	// done is set by the event that is only "[DONE]", and badEvent by any other that is not JSON.
	done, badEvent bool

	// field is the start of the current line, up to its colon. data is the start of the current event's data.
	field, data    []byte
	inValue, wasCR bool
}

// Write never fails, as what cannot be read must still reach its caller.
func (b *body) Write(piece []byte) (int, error) {
	size := len(piece)
	if len(b.start) == 0 {
		for len(piece) > 0 && strings.IndexByte(" \t\r\n\uFEFF", piece[0]) >= 0 {
			piece = piece[1:]
		}
		b.isJSON = len(piece) > 0 && (piece[0] == '{' || piece[0] == '[')
	}
	b.start = appendAtMost(b.start, piece, shownBytes)
	if b.isJSON {
		b.write(piece)
	} else {
		b.readLines(piece)
	}
	return size, nil
}

func appendAtMost(text, more []byte, limit int) []byte {
	return append(text, more[:min(len(more), limit-len(text))]...)
}

func (b *body) readLines(piece []byte) {
	for len(piece) > 0 {
		end := bytes.IndexAny(piece, "\r\n")
		if end < 0 {
			b.continueLine(piece)
			return
		}
		b.continueLine(piece[:end])
		if piece[end] == '\r' || !b.wasCR {
			b.endLine()
		}
		b.wasCR = piece[end] == '\r'
		piece = piece[end+1:]
	}
}

func (b *body) continueLine(piece []byte) {
	b.wasCR = b.wasCR && len(piece) == 0
	if !b.inValue {
		var name []byte
		name, piece, b.inValue = bytes.Cut(piece, []byte(":"))
		b.field = appendAtMost(b.field, name, longestKey)
	}
	if b.inValue && string(b.field) == "data" {
		b.isStream = true
		b.data = appendAtMost(b.data, piece, longestKey)
		b.write(piece)
	}
}

// endLine also ends an event whose data is complete, as some servers leave out the blank line.
func (b *body) endLine() {
	isBlank := len(b.field) == 0 && !b.inValue
	if isBlank || b.isComplete() || b.malformed {
		b.badEvent = b.badEvent || !b.eventIsSound()
		b.done = b.done || b.eventIsDone()
		b.data = b.data[:0]
		b.reset()
	}
	b.field = b.field[:0]
	b.inValue = false
}

func (b *body) eventIsDone() bool { return string(bytes.TrimSpace(b.data)) == "[DONE]" }

func (b *body) eventIsSound() bool {
	return b.isComplete() || b.eventIsDone() || len(bytes.TrimSpace(b.data)) == 0
}

// isWellFormed reports whether the body could end here.
func (b *body) isWellFormed() bool {
	if b.isJSON {
		return b.isComplete()
	}
	return b.isStream && !b.badEvent && b.eventIsSound()
}
