package ui

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Safe shows control characters as text, so that what a program printed cannot steer the terminal.
func Safe(text string) string {
	var out strings.Builder
	for i, r := range text {
		switch {
		case r == '\t':
			out.WriteString("    ")
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			fmt.Fprintf(&out, `\x%02x`, text[i])
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029':
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

var oneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ")

// Clip makes text safe, puts it on one line, and cuts it to a width.
func Clip(text string, width int) string {
	const bytesPerCell = 16
	if most := max(width, 1) * bytesPerCell; len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	text = oneLine.Replace(strings.TrimSpace(text))
	return ansi.Truncate(Safe(text), max(width, 1), "…")
}

// Optional writes a number in full, or nothing for one that is absent.
func Optional[N int | float64](number *N) string {
	if number == nil {
		return ""
	}
	return fmt.Sprint(*number)
}
