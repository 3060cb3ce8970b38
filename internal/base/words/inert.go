package words

import "strings"

// Inert keeps a spreadsheet from reading text as a formula.
func Inert(text string) string {
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
	if start := strings.TrimLeft(text, " \n"); start != "" &&
		strings.ContainsRune("=+-@\t\r＝＋－＠", []rune(Short(start, 1))[0]) {
		return "'" + text
	}
	return text
}
