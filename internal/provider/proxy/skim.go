package proxy

import "bytes"

// Bounds on what a skimmer holds, whatever the size of the JSON.
const (
	longestKey   = 32
	longestValue = 256 << 10
)

var (
	wantedKeys = map[string]bool{"usage": true, "usageMetadata": true, "model": true, "modelVersion": true}
	// Wanted keys count at the top and inside these, and never in what a model wrote.
	envelopeKeys = map[string]bool{"message": true, "response": true, "choices": true}
)

// skimmer picks the wanted values out of JSON that arrives in pieces of any size.
type skimmer struct {
	found func(key string, value []byte)

	depth int
	// skipAbove is the depth of the member whose value is being passed over or kept, or 0.
	skipAbove         int
	inString, escaped bool
	lastString        []byte
	keeping           string
	value             []byte
}

func (s *skimmer) reset() {
	*s = skimmer{found: s.found, lastString: s.lastString[:0], value: s.value[:0]}
}

func (s *skimmer) Write(data []byte) (int, error) {
	for i := 0; i < len(data); i++ {
		if s.inString && !s.escaped && s.skipAbove > 0 && s.keeping == "" {
			// Most of a reply is text that is of no interest.
			next := bytes.IndexAny(data[i:], `"\`)
			if next < 0 {
				break
			}
			i += next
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
		}
	case s.inString:
		if s.escaped = c == '\\'; len(s.lastString) < longestKey {
			s.lastString = append(s.lastString, c)
		}
	case c == '{' || c == '[':
		s.depth++
	case c == '}' || c == ']':
		s.depth = max(s.depth-1, 0)
	case c == ':' && s.skipAbove == 0 && !envelopeKeys[string(s.lastString)]:
		if s.skipAbove = s.depth; wantedKeys[string(s.lastString)] && s.depth > 0 {
			s.keeping = string(s.lastString)
		}
	}
}

// replyReader skims a reply, which is JSON or a stream of server-sent events.
type replyReader struct {
	skimmer
	sniffed, isJSON bool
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
		_, _ = r.skimmer.Write(piece)
	}
}

func (r *replyReader) endLine() {
	if len(r.field) == 0 && !r.inValue { // a blank line ends the event
		r.reset()
	}
	r.field, r.inValue = r.field[:0], false
}
