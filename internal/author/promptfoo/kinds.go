package promptfoo

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/author"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/vars"
	"trapstreet/internal/config"
)

var errNoValue = errors.New("it has no value")

func (a assertion) texts() (texts []string) {
	for each := range a.value.Items() {
		texts = append(texts, each.Text())
	}
	if texts != nil || !strings.Contains(a.kind, "-a") {
		return append(texts, a.value.TextOrEmpty())[:max(len(texts), 1)]
	}
	reader := csv.NewReader(strings.NewReader(a.value.TextOrEmpty()))
	reader.LazyQuotes, reader.TrimLeadingSpace = true, true
	texts, _ = reader.Read()
	for i := range texts {
		texts[i] = strings.TrimSpace(texts[i])
	}
	return texts
}

// contains is a script where a value has spaces at its ends, which the contains check would take off.
func contains(_ *importer, a assertion) (made []object, _ error) {
	texts := a.texts()
	ignoresCase := strings.HasPrefix(a.kind, "i")
	wantsAll := strings.HasSuffix(a.kind, "-all")
	if len(texts) == 0 || slices.Contains(texts, "") {
		return nil, errNoValue
	}
	if wantsAll && a.not || slices.ContainsFunc(texts, func(text string) bool { return strings.TrimSpace(text) != text }) {
		test := "output.includes(text)"
		if ignoresCase {
			test = "output.toLowerCase().includes(text.toLowerCase())"
		}
		method := map[bool]string{true: "every", false: "some"}[wantsAll]
		return []object{a.one("js", fmt.Sprintf("%s.%s(text => %s)", jsonval.Of(texts), method, test))}, nil
	}
	values := []any{texts}
	if wantsAll || len(texts) == 1 {
		values = nil
		for _, text := range texts {
			values = append(values, text)
		}
	}
	for _, value := range values {
		made = append(made, a.one("contains", a.escaped(jsonval.Of(value))).with("substring", true).with("ignore_case", ignoresCase))
	}
	return made, nil
}

// equals is a script, as the exact check would forgive spaces at the ends.
func equals(_ *importer, a assertion) ([]object, error) {
	if a.value.IsObject() || a.value[0] == '[' {
		return []object{a.one("json", a.escaped(a.value))}, nil
	}
	return []object{a.one("js", "String(output) === "+author.Quoted(a.value.TextOrEmpty()))}, nil
}

func startsWith(_ *importer, a assertion) ([]object, error) {
	return []object{a.one("js", "String(output).startsWith("+author.Quoted(a.value.TextOrEmpty())+")")}, nil
}

// regex is a script, as patterns differ between JavaScript and Go.
func regex(im *importer, a assertion) ([]object, error) {
	return im.script(a, "output => new RegExp("+author.Quoted(a.value.TextOrEmpty())+").test(asText(output))", nil), nil
}

func isJSON(_ *importer, a assertion) ([]object, error) {
	schema := a.value
	if schema.IsString() {
		node, err := config.ParseYAML("", []byte(schema.Text()))
		if err != nil {
			return nil, errors.New("its schema is not YAML or JSON")
		}
		schema = config.ValueOf(node)
	}
	if schema.IsNull() {
		return []object{a.one("is_json", true)}, nil
	}
	return []object{a.one("is_json", a.escaped(schema))}, nil
}

func containsJSON(im *importer, a assertion) ([]object, error) {
	if !a.value.IsNull() {
		return nil, errors.New("it has a schema")
	}
	return im.script(a, "containsJSON", nil), nil
}

func latency(_ *importer, a assertion) ([]object, error) {
	threshold, err := a.threshold()
	milliseconds, _ := threshold.Number()
	return []object{a.one("max_seconds", milliseconds/1000)}, err
}

func cost(_ *importer, a assertion) ([]object, error) {
	threshold, err := a.threshold()
	return []object{a.one("max_cost_usd", threshold)}, err
}

// The models that grade where the config names none.
const (
	defaultGrader   = "gpt-5-mini"
	defaultEmbedder = "text-embedding-3-large@openai"
)

// grader takes the kind of model, as promptfoo has one provider for text and one for embeddings.
func (im *importer) grader(a assertion, kind, fallback string) (model string, err error) {
	written := cmp.Or(a.get("provider"), a.test.option("provider"))
	if written.has("text") || written.has("embedding") {
		written = written.get(kind)
	}
	model = fallback
	named := im.providersIn(written)
	if len(named) > 0 && strings.Contains(named[0].id.text(), "embed") == (kind == "embedding") {
		if model, err = im.modelFor(named[0]); err != nil {
			return "", fmt.Errorf("of its grader, %w", err)
		}
	}
	if !slices.Contains(im.Graders, model) {
		im.Graders = append(im.Graders, model)
	}
	return model, nil
}

func similar(im *importer, a assertion) ([]object, error) {
	threshold, errThreshold := a.threshold()
	model, err := im.grader(a, "embedding", defaultEmbedder)
	return []object{a.one("similar", a.escaped(a.value)).with("model", model).with("threshold", threshold)}, cmp.Or(err, errThreshold)
}

func rubric(im *importer, a assertion) ([]object, error) {
	threshold, errThreshold := a.threshold()
	model, err := im.grader(a, "text", defaultGrader)
	text := a.value.TextOrEmpty()
	if a.value.Len() > 0 {
		text = strings.Join(a.texts(), "\n")
	}
	switch {
	case strings.TrimSpace(text) == "":
		return nil, errNoValue
	case a.kind == "g-eval" && threshold == nil:
		threshold = jsonval.Of(0.7)
	case strings.HasSuffix(a.kind, "factuality"):
		text = "1 if the answer states nothing that disagrees with this, and otherwise 0:\n" + text
	}
	if number, _ := threshold.Number(); number == 0 {
		threshold = nil
	}
	return []object{a.one("llm", vars.Escape(text)).with("model", model).with("threshold", threshold)}, cmp.Or(err, errThreshold)
}
