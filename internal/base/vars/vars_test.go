package vars

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var some = Vars(`{"order":7,"who":"{order}","user":{"name":"Ann","tags":["a","b"]},"first-name":"Bo","none":null}`)

func TestFill(t *testing.T) {
	for text, want := range map[string]string{
		"#{order}, {{ order }}":          "#7, 7",
		"{who} stays text":               "{order} stays text",
		"{user.name} {user.tags.1}":      "Ann b",
		"{first-name}{none}":             "Bo",
		`\{order} {"a": {"b": {order}}}`: `{order} {"a": {"b": 7}}`,
		`\boxed{x} \p{L} \d{16} {a-b}`:   `\boxed{x} \p{L} \d{16} {a-b}`,
	} {
		if got, err := some.Fill(text); got != want || err != nil {
			t.Errorf("%s gave %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"{ordre}", "no{thing}", "{{language}}", "{user.age}", "{first-nme}"} {
		if got, err := some.Fill(text); err == nil {
			t.Errorf("%s gave %s", text, got)
		}
	}
}

func TestEscapedTextComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"{", "}", "{{", "}}", `\`, "order", "x", " "})).Draw(t, "text"), "")
		if got, err := some.Fill(Escape(text)); got != text || err != nil {
			t.Fatalf("%q came back as %q, %v", text, got, err)
		}
	})
}

func FuzzFill(f *testing.F) {
	f.Add(`\{order} {{ user.name }} {x}`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = some.Fill(text)
		if got, _ := some.Fill(Escape(text)); got != text {
			t.Errorf("%q came back as %q", text, got)
		}
	})
}
