package config

import (
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"

	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

func filled(t *testing.T, line, value string) []string {
	s, err := Solution{Command: Command{line: line}}.WithVariant(report.Variant{"v": value, "other": "no"})
	testkit.Must(t, err)
	return s.Command.Args
}

// FuzzAValueStaysOneWord has a real shell print it.
func FuzzAValueStaysOneWord(f *testing.F) {
	for _, value := range []string{"plain", "", "two words", `it's "x" \`, "$(echo no) `echo no`; echo no", "*", "a\nb", "${{ other }}", "~", "#"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if strings.ContainsAny(value, "\x00\x01\x7f") || !utf8.ValidString(value) {
			t.Skip()
		}
		lines := []string{`printf [%s] ${{ v }}`, `printf [%s] "${{v}}"`}
		for _, script := range []string{`printf [%s] ${{ v }}`, `printf '[%s]' "${{ v }}"`, `printf "[%s]" '${{ v }}'`, `printf %s "$(printf [%s] ${{ v }})"`} {
			quoted := "'" + strings.ReplaceAll(script, "'", `'\''`) + "'"
			lines = append(lines, "sh -c "+quoted, "env A=1 sh -ec "+quoted)
		}
		for _, line := range lines {
			args := filled(t, line, value)
			if out, err := exec.Command(args[0], args[1:]...).Output(); string(out) != "["+value+"]" {
				t.Errorf("%s printed %q for %q: %v", line, out, value, err)
			}
		}
		for _, flag := range []string{"cmd --template ", "--deadline 60 cmd --cmd=", "cmd --setup ", "acp --agent-cmd "} {
			args := filled(t, "tp shape "+flag+`'ask ${{ v }} {prompt}'`, value)
			inner, err := shellquote.Split(args[len(args)-1])
			if err != nil || len(inner) != 3 || inner[1] != value {
				t.Errorf("%s has %q for %q", flag, inner, value)
			}
		}
	})
}
