package replies

import "strings"

// Bounds on what a skimmer holds, whatever the size of the JSON.
const (
	longestKey   = 32
	longestValue = 256 << 10
	deepest      = 1000
)

// A visitor is told of the values that a skimmer meets. A path is the keys that lead to a value,
// joined by dots. Lists add nothing to it, so the items of "choices" are at "choices" too.
type visitor interface {
	// wants reports whether to keep the value that starts with this byte, for found.
	wants(path []byte, first byte) bool
	found(path string, value []byte)
	// beginString gets the path of a string value, and the last key in it. Then text gets its
	// content in pieces, still escaped.
	beginString(path, key []byte)
	text(piece []byte, escaped bool)
}

// expectation is what JSON's grammar allows next.
type expectation uint8

const (
	aValue expectation = iota
	aValueOrEnd
	aKey
	aKeyOrEnd
	aColon
	aCommaOrEnd
	nothing
)

// container is an object or a list that is still open.
type container struct {
	closer byte
	// pathBytes is the length of the path that leads to it.
	pathBytes int
}

// skimmer reads one JSON value that arrives in pieces of any size, and checks its grammar.
type skimmer struct {
	visitor visitor

	expects   expectation
	malformed bool
	open      []container
	path, key []byte

	inKey, inString, inLiteral, escaped bool

	// The value at keptPath is being kept. It began while keptDepth containers were open.
	keptPath  string
	keptDepth int
	kept      []byte
}

func (s *skimmer) reset() {
	*s = skimmer{visitor: s.visitor, open: s.open[:0], path: s.path[:0], key: s.key[:0], kept: s.kept[:0]}
}

// isComplete reports whether one whole value has been read, and nothing else.
func (s *skimmer) isComplete() bool { return s.expects == nothing && !s.malformed }

func (s *skimmer) write(data []byte) {
	for len(data) > 0 && !s.malformed {
		if s.inString {
			data = data[s.readString(data):]
			continue
		}
		s.readByte(data[0])
		data = data[1:]
	}
}

// readString takes the next run of plain bytes, or the next special one, and returns its length.
func (s *skimmer) readString(data []byte) int {
	plain := 0
	for !s.escaped && plain < len(data) && data[plain] >= ' ' && data[plain] != '"' && data[plain] != '\\' {
		plain++
	}
	piece := data[:max(plain, 1)]
	s.keep(piece...)
	switch {
	case plain > 0:
		s.addText(piece)
	case s.escaped:
		s.malformed = strings.IndexByte(`"\/bfnrtu`, piece[0]) < 0
		s.addText(piece)
		s.escaped = false
	case piece[0] == '\\':
		s.escaped = true
	case piece[0] == '"':
		s.endString()
	default:
		s.malformed = true
	}
	return len(piece)
}

func (s *skimmer) addText(piece []byte) {
	if s.inKey {
		s.key = append(s.key, piece[:min(len(piece), longestKey-len(s.key))]...)
	} else {
		s.visitor.text(piece, s.escaped)
	}
}

func (s *skimmer) endString() {
	s.inString = false
	if !s.inKey {
		s.endValue()
		return
	}
	s.inKey = false
	s.expects = aColon
	s.path = s.path[:s.innermost().pathBytes]
	if len(s.path) > 0 {
		s.path = append(s.path, '.')
	}
	s.path = append(s.path, s.key...)
}

func (s *skimmer) innermost() container { return s.open[len(s.open)-1] }

func (s *skimmer) readByte(c byte) {
	if s.inLiteral && isLiteralByte(c) {
		s.keep(c)
		return
	}
	if s.inLiteral {
		s.inLiteral = false
		s.endValue()
	}
	s.keep(c)
	mayEnd := s.expects == aValueOrEnd || s.expects == aKeyOrEnd || s.expects == aCommaOrEnd
	switch {
	case c == ' ' || c == '\n' || c == '\r' || c == '\t':
	case mayEnd && c == s.innermost().closer:
		s.path = s.path[:s.innermost().pathBytes]
		s.open = s.open[:len(s.open)-1]
		s.endValue()
	case s.expects == aValue || s.expects == aValueOrEnd:
		s.beginValue(c)
	case c == '"' && (s.expects == aKey || s.expects == aKeyOrEnd):
		s.inString, s.inKey = true, true
		s.key = s.key[:0]
	case c == ':' && s.expects == aColon:
		s.expects = aValue
	case c == ',' && s.expects == aCommaOrEnd && s.innermost().closer == '}':
		s.expects = aKey
	case c == ',' && s.expects == aCommaOrEnd:
		s.expects = aValue
	default:
		s.malformed = true
	}
}

func isLiteralByte(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c == '-' || c == '+' || c == '.'
}

func (s *skimmer) beginValue(c byte) {
	if s.keptPath == "" && s.visitor.wants(s.path, c) {
		s.keptPath = string(s.path)
		s.keptDepth = len(s.open)
		s.keep(c)
	}
	switch {
	case len(s.open) >= deepest:
		s.malformed = true
	case c == '{':
		s.open = append(s.open, container{'}', len(s.path)})
		s.expects = aKeyOrEnd
	case c == '[':
		s.open = append(s.open, container{']', len(s.path)})
		s.expects = aValueOrEnd
	case c == '"':
		s.inString = true
		s.visitor.beginString(s.path, s.key)
	case strings.IndexByte("-0123456789tfnNI", c) >= 0: // Python's servers write NaN and Infinity
		s.inLiteral = true
	default:
		s.malformed = true
	}
}

func (s *skimmer) endValue() {
	s.expects = aCommaOrEnd
	if len(s.open) == 0 {
		s.expects = nothing
	}
	if s.keptPath == "" || len(s.open) != s.keptDepth {
		return
	}
	if len(s.kept) <= longestValue {
		s.visitor.found(s.keptPath, s.kept)
	}
	s.keptPath = ""
	s.kept = s.kept[:0]
}

func (s *skimmer) keep(piece ...byte) {
	if s.keptPath != "" && len(s.kept) <= longestValue {
		s.kept = append(s.kept, piece...)
	}
}
