package promptfoo

import (
	"strings"
	"testing"
	"unicode/utf8"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/vars"
	"trapstreet/internal/config"
	"trapstreet/internal/testkit"
)

func FuzzATemplateMeansTheSameOnceTranslated(f *testing.F) {
	f.Add(`{a} \{b} {{ a }} {{b.c[0] | upper}} {# no #}{% raw %}{{a}}{% endraw %} {{ "{a}" }} {{none}}`)
	f.Add(`{"x": {{{a}}}}`)
	f.Add(`C:\{{a}}\\{{a}}\`)
	f.Fuzz(func(t *testing.T, template string) {
		im := &importer{derived: map[string]expression{}, named: map[string]bool{}, given: map[string]bool{}}
		variables := object{{"a", "one {b}"}, {"b", jsonval.Value(`{"c":["two"]}`)}}
		want, errRender := render(template, vars.Vars(jsonval.Of(variables)))
		translated, err := im.translate(template)
		if err != nil || errRender != nil || !utf8.ValidString(template) {
			return
		}
		if got, err := vars.Vars(jsonval.Of(im.completed(variables))).Fill(translated); got != want || err != nil {
			t.Errorf("%q became %q, which gives %q and not %q: %v", template, translated, got, want, err)
		}
	})
}

func FuzzYAMLKeepsAText(f *testing.F) {
	for _, text := range []string{"007", "true", " a\n\tb \n\n", "a: b #c", "x\r\ny", "null", "", strings.Repeat("long\n", 100)} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		node, err := config.ParseYAML("", []byte(object{{"a", text}, {"b", text}}.yaml()))
		testkit.Must(t, err)
		if got := config.ValueOf(node).Get("b"); !got.IsString() || got.Text() != text {
			t.Errorf("%q came back as %s", text, got)
		}
	})
}

func TestCells(t *testing.T) {
	for cell, want := range map[string]string{
		"Paris":               `{"type":"equals","value":"Paris"}`,
		"time: 12:30":         `{"type":"equals","value":"time: 12:30"}`,
		"is-json":             `{"type":"is-json"}`,
		"not-icontains: a: b": `{"type":"not-icontains","value":"a: b"}`,
		"similar(0.5):hi":     `{"type":"similar","value":"hi","threshold":"0.5"}`,
		"grade: Is kind":      `{"type":"llm-rubric","value":"Is kind"}`,
		"rouge-n:x":           `{"type":"rouge-n","value":"x"}`,
	} {
		if got := string(jsonval.Of(assertionOfCell(cell))); got != want {
			t.Errorf("%s is %s", cell, got)
		}
	}
}
