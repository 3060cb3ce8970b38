// Package redact takes secrets out of what programs have printed. The secrets are held in memory alone.
// A mask is as long as what it covers, so a file is changed in place, whatever its size.
package redact

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
)

// Mask starts the text that stands where a secret was. A shorter secret becomes stars alone.
const Mask = "[redacted]"

const (
	// startBytes of a secret are enough to find it, so that one which was cut short is found too.
	startBytes = 24
	longest    = 8 << 10
	// labelBytes is how far before a value its name is looked for.
	labelBytes = 256
)

// Place is where a text is going. A secret that could be an ordinary word is masked only where that spoils nothing.
type Place int

// The places, by how much may be masked in them.
const (
	// Answer is what may be judged, now or later.
	Answer Place = iota
	// Report is what a judge has said, or what is about to be published.
	Report
	// Log is a program's stderr.
	Log
)

// secret is one value to take out.
type secret struct {
	// name is that of its variable, if it has one.
	name string
	text []byte
	// From this place on it is masked as a word by itself, and before it only after its name or as a URL's password.
	// One that is masked from Answer on is so even inside a word.
	from Place
}

// Keys are the secrets to take out. The zero value has none. It is safe for concurrent use.
type Keys struct {
	mu      sync.RWMutex
	secrets []secret
}

func (k *Keys) add(s secret) {
	s.text = s.text[:min(len(s.text), longest)]
	isKnown := func(known secret) bool {
		return bytes.Equal(known.text, s.text) && known.from <= s.from && (s.name == "" || s.name == known.name)
	}
	if slices.ContainsFunc(k.all(), isKnown) {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.secrets = append(k.secrets, s)
}

func (k *Keys) all() []secret {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.secrets
}

// span is where a secret stands in a text.
type span struct {
	start, end int
	name       string
}

func (s span) mask() []byte {
	stars := bytes.Repeat([]byte("*"), s.end-s.start)
	if len(stars) >= len(Mask) {
		copy(stars, Mask)
	}
	return stars
}

func (k *Keys) find(place Place, text []byte) (spans []span) {
	for _, s := range k.all() {
		start := s.text[:min(len(s.text), startBytes)]
		for end := 0; ; {
			skipped := bytes.Index(text[end:], start)
			if skipped < 0 {
				break
			}
			at := end + skipped
			end = at + len(start)
			for end < len(text) && end-at < len(s.text) && text[end] == s.text[end-at] {
				end++
			}
			if s.isMeant(place, text[max(at-labelBytes, 0):at], text[end:]) {
				spans = append(spans, span{at, end, s.name})
			}
		}
	}
	return spans
}

// isMeant reports whether the secret's text, between these two, is to be masked.
func (s secret) isMeant(place Place, before, after []byte) bool {
	switch {
	case s.from == Answer:
		return true
	case len(after) > 0 && isWordByte(after[0]), endsInWord(before):
		return false
	case place >= s.from:
		return true
	case bytes.HasSuffix(before, []byte(":")) && bytes.HasPrefix(after, []byte("@")):
		return true
	default:
		return s.name != "" && bytes.HasSuffix(bytes.TrimRight(before, ` :="'\`), []byte(s.name))
	}
}

// escape is a line break as a program quotes it, or a colour.
var escape = lazyregexp.New(`(\\[nrt]|\[[\d;]*m)$`)

func endsInWord(text []byte) bool {
	return len(text) > 0 && isWordByte(text[len(text)-1]) && !escape.Match(text[max(len(text)-16, 0):])
}

func isWordByte(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c == '_'
}

// Masked returns the text without secrets. It is a copy if there were any.
func (k *Keys) Masked(place Place, text []byte) []byte {
	spans := k.find(place, text)
	if len(spans) > 0 {
		text = bytes.Clone(text)
	}
	for _, s := range spans {
		copy(text[s.start:], s.mask())
	}
	return text
}

// Text is Masked for a string.
func (k *Keys) Text(place Place, text string) string { return string(k.Masked(place, []byte(text))) }

// Find reports whether a text holds a secret, and names its variable.
func (k *Keys) Find(place Place, text []byte) (name string, found bool) {
	if spans := k.find(place, text); len(spans) > 0 {
		return spans[0].name, true
	}
	return "", false
}

// JSON is Masked for the strings and numbers in a value, however they are escaped. It stays valid.
func (k *Keys) JSON(place Place, value jsonval.Value) jsonval.Value {
	if !k.mayHold(place, value) {
		return value
	}
	return value.Rewritten(func(key, text string) string {
		if key == "" {
			return k.Text(place, text)
		}
		labelled := k.Text(place, key+": "+text)
		return labelled[len(key)+len(": "):]
	}, func(key string) string { return k.Text(Answer, key) })
}

// mayHold spares most values from being taken apart.
func (k *Keys) mayHold(place Place, value jsonval.Value) bool {
	if len(k.all()) == 0 {
		return false
	}
	if _, found := k.Find(place, value); found || !bytes.ContainsRune(value, '\\') {
		return found
	}
	_, found := k.Find(place, value.Unescaped())
	return found
}

// Published is Masked for a log that others are to read. It also masks what only looks like a secret.
func (k *Keys) Published(log string) string {
	var apparent Keys
	apparent.AddVars([]string{"=" + log, "=" + strings.NewReplacer("=", " ", ":", " ", "(", " ", ")", " ").Replace(log)})
	return string(apparent.Source(k.Masked(Log, []byte(log))))
}
