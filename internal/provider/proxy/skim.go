package proxy

import "bytes"

// Bounds on what a skimmer holds, whatever the size of the JSON.
const (
	longestKey   = 32
	longestValue = 256 << 10
)

var (
	wantedKeys = map[string]bool{
		"usage": true, "usageMetadata": true, "model": true, "modelVersion": true, "error": true, "service_tier": true, "speed": true,
	}
	// Wanted keys count at the top and inside these, and never in what a model wrote.
	envelopeKeys = map[string]bool{"message": true, "response": true, "choices": true}
)

// role is what the string under a key is good for, at any depth.
type role uint8

const (
	// textRole is what a model reads or writes, whose length gives an estimate of its tokens.
	textRole role = iota + 1
	// stopRole says why the model stopped.
	stopRole
	typeRole
	searchRole
)

var roles = map[string]role{
	"text": textRole, "content": textRole, "delta": textRole, "thinking": textRole, "reasoning": textRole,
	"reasoning_content": textRole, "partial_json": textRole, "arguments": textRole, "system": textRole, "input": textRole,
	"instructions": textRole, "stop_reason": stopRole, "finish_reason": stopRole, "finishReason": stopRole, "blockReason": stopRole,
	"type": typeRole, "webSearchQueries": searchRole,
}

// signs are what a skimmer has noticed besides the wanted values.
type signs struct {
	// textBytes is the length of all text, which came in so many textPieces.
	textBytes, textPieces int64
	// stopped is set once the reply has said that it is over, and awaitsEnd while its usage is only a start.
	stopped, awaitsEnd bool
	paidTool           bool
}

// textTokens estimates the tokens of the text. A stream sends at least one in each piece.
func (s signs) textTokens() int64 { return max(s.textBytes/4, s.textPieces) }

func (s *signs) see(of role, start []byte) {
	switch {
	case len(start) == 0:
	case of == textRole:
		s.textPieces++
	case of == stopRole:
		s.stopped = true
	case of == searchRole:
		s.paidTool = true
	case of == typeRole:
		switch string(start) {
		case "message_start":
			s.awaitsEnd = true
		case "message_delta":
			s.awaitsEnd = false
		case "message_stop", "response.completed", "response.incomplete":
			s.stopped = true
		case "web_search_call", "file_search_call", "image_generation_call", "code_interpreter_call":
			s.paidTool = true
		}
	}
}

// skimmer picks the wanted values out of JSON that arrives in pieces of any size.
type skimmer struct {
	found func(key string, value []byte)
	signs

	depth int
	// skipAbove is the depth of the member whose value is being passed over or kept, or 0.
	skipAbove         int
	inString, escaped bool
	lastString        []byte
	role              role
	keeping           string
	value             []byte
}

func (s *skimmer) reset() {
	*s = skimmer{found: s.found, signs: s.signs, lastString: s.lastString[:0], value: s.value[:0]}
}

func (s *skimmer) Write(data []byte) (int, error) {
	for i := 0; i < len(data); i++ {
		if s.inString && !s.escaped && len(s.lastString) >= longestKey && s.keeping == "" {
			// Most of a reply is text of which only the length matters.
			next := bytes.IndexAny(data[i:], `"\`)
			if next < 0 {
				next = len(data) - i
			}
			if s.role == textRole {
				s.textBytes += int64(next)
			}
			if i += next; i == len(data) {
				break
			}
		}
		s.step(data[i])
	}
	return len(data), nil
}

func (s *skimmer) step(c byte) {
	if !s.inString && s.skipAbove > 0 && s.depth == s.skipAbove && (c == ',' || c == '}') {
		if s.keeping != "" && len(s.value) < longestValue {
			s.found(s.keeping, s.value)
		}
		s.skipAbove, s.keeping, s.value = 0, "", s.value[:0]
	}
	if s.keeping != "" && len(s.value) < longestValue {
		s.value = append(s.value, c)
	}
	switch {
	case s.escaped:
		s.escaped = false
	case c == '"':
		if s.inString = !s.inString; s.inString {
			s.lastString = s.lastString[:0]
		} else {
			s.see(s.role, s.lastString)
			s.role = 0
		}
	case s.inString:
		if s.role == textRole {
			s.textBytes++
		}
		if s.escaped = c == '\\'; len(s.lastString) < longestKey {
			s.lastString = append(s.lastString, c)
		}
	case c == '[':
		s.depth++
	case c == '{':
		s.depth, s.role = s.depth+1, 0
	case c == '}' || c == ']':
		s.depth, s.role = max(s.depth-1, 0), 0
	case c == ',':
		s.role = 0
	case c == ':':
		s.role = roles[string(s.lastString)]
		if s.skipAbove == 0 && !envelopeKeys[string(s.lastString)] {
			if s.skipAbove = s.depth; wantedKeys[string(s.lastString)] && s.depth > 0 {
				s.keeping = string(s.lastString)
			}
		}
	}
}

// replyReader skims a reply, which is JSON or a stream of server-sent events.
type replyReader struct {
	skimmer
	sniffed, isJSON, isStream bool
	// field is the start of the current line, up to its colon.
	field          []byte
	inValue, wasCR bool
}

func (r *replyReader) Write(data []byte) (int, error) {
	size := len(data)
	if !r.sniffed {
		if data = bytes.TrimLeft(data, " \t\r\n"); len(data) == 0 {
			return size, nil
		}
		r.sniffed, r.isJSON = true, data[0] == '{' || data[0] == '['
	}
	if r.isJSON {
		_, _ = r.skimmer.Write(data)
		return size, nil
	}
	for len(data) > 0 {
		end := bytes.IndexAny(data, "\r\n")
		if end < 0 {
			r.continueLine(data)
			break
		}
		r.continueLine(data[:end])
		if data[end] == '\r' || !r.wasCR {
			r.endLine()
		}
		r.wasCR, data = data[end] == '\r', data[end+1:]
	}
	return size, nil
}

func (r *replyReader) continueLine(piece []byte) {
	r.wasCR = r.wasCR && len(piece) == 0
	if !r.inValue {
		var name []byte
		name, piece, r.inValue = bytes.Cut(piece, []byte(":"))
		r.field = append(r.field, name[:min(len(name), longestKey-len(r.field))]...)
	}
	if r.inValue && string(bytes.TrimPrefix(r.field, []byte("\uFEFF"))) == "data" {
		r.isStream = true
		_, _ = r.skimmer.Write(piece)
	}
}

func (r *replyReader) endLine() {
	if len(r.field) == 0 && !r.inValue { // a blank line ends the event
		r.reset()
	}
	r.field, r.inValue = r.field[:0], false
}
