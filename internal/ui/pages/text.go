package pages

import (
	"encoding/base64"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
)

// How much of a value a page shows; report.json has the rest.
const (
	longestText     = 5000
	longestQuestion = 32 << 10
	largestImage    = 512 << 10
)

// visible shows control characters, which a browser would drop or obey, as symbols.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || r == '\r':
			return r
		case r < ' ':
			return '␀' + r
		case r >= 0x7f && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)):
			return utf8.RuneError
		default:
			return r
		}
	}, text)
}

func brief(text string, most int) string { return visible(words.Short(text, most)) }

func valueText(value jsonval.Value) string {
	if value.IsString() || len(value) < 80 || len(value) > 4*longestText {
		return brief(value.Text(), longestText)
	}
	return brief(value.Indented(), longestText)
}

// imageOf returns an SVG metric as an address for <img>, where it can run and fetch nothing.
func imageOf(value jsonval.Value) string {
	if !value.IsString() || len(value) > largestImage {
		return ""
	}
	text := strings.TrimSpace(value.Text())
	start := strings.Index(text, "<svg")
	if start < 0 || !strings.HasPrefix(text, "<") || !strings.HasSuffix(text, "</svg>") {
		return ""
	}
	if tag, _, _ := strings.Cut(text[start:], ">"); !strings.Contains(tag, "xmlns=") {
		text = strings.Replace(text, "<svg", `<svg xmlns="http://www.w3.org/2000/svg"`, 1)
	}
	return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(text))
}

// sentence turns a message into one that can stand alone.
func sentence(message string) string {
	first, size := utf8.DecodeRuneInString(message)
	if word, _, _ := strings.Cut(message, " "); message == "" || strings.ContainsAny(word, "_.") {
		return visible(message)
	}
	return visible(string(unicode.ToUpper(first)) + message[size:])
}

func when(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04") + " UTC" }
func day(t time.Time) string  { return t.UTC().Format("2 Jan 2006") }

func percent(share float64) string {
	return strconv.FormatFloat(min(max(share, 0), 1)*100, 'f', 1, 64) + "%"
}

// repoName drops the scheme, which says nothing to a reader.
func repoName(repo string) string { return brief(strings.TrimPrefix(repo, "https://"), 200) }

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
