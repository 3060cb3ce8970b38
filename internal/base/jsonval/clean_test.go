package jsonval_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/testkit"
)

func TestMain(m *testing.M) {
	testkit.SeedProperties(300)
	m.Run()
}

// printed is a value as Python might print it, and what it must be read as.
type printed struct{ text, want string }

func values(depth int) *rapid.Generator[printed] {
	return rapid.Custom(func(t *rapid.T) printed {
		kind := rapid.IntRange(0, min(2+2*depth, 4)).Draw(t, "kind")
		switch kind {
		case 0:
			return printed{rapid.SampledFrom([]string{"NaN", "Infinity", "-Infinity", "1e999", "null"}).Draw(t, "odd"), "null"}
		case 1:
			number := rapid.StringMatching(`-?(0|[1-9][0-9]{0,25})(\.[0-9]{1,5})?|true`).Draw(t, "number")
			return printed{number, number}
		case 2:
			text := string(jsonval.Of(rapid.OneOf(rapid.String(), rapid.Just(`NaN "[{\`)).Draw(t, "text")))
			return printed{text, text}
		}
		var texts, wants []string
		for i, item := range rapid.SliceOfN(values(depth-1), 0, 4).Draw(t, "items") {
			key := ""
			if kind == 4 {
				key = `"` + string(rune('z'-i)) + `":`
			}
			texts, wants = append(texts, key+" "+item.text), append(wants, key+item.want)
		}
		brackets := []string{"[]", "{}"}[kind-3]
		return printed{
			brackets[:1] + strings.Join(texts, ",\r\n") + brackets[1:],
			brackets[:1] + strings.Join(wants, ",") + brackets[1:],
		}
	})
}

func TestCleanKeepsOrderAndDigits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := values(3).Draw(t, "value")
		got, err := jsonval.Clean([]byte("\uFEFF"+value.text+"\n"), jsonval.MaxDepth)
		if err != nil || string(got) != value.want {
			t.Fatalf("got %s, %v; want %s", got, err, value.want)
		}
	})
}

func TestCleanRefuses(t *testing.T) {
	for _, text := range []string{"", "1 2", "{} {}", "log\n{}", "NaNa", "{'a': 1}", strings.Repeat("[", 201) + strings.Repeat("]", 201)} {
		if got, err := jsonval.Clean([]byte(text), jsonval.MaxDepth); err == nil {
			t.Errorf("%q was read as %s", text, got)
		}
	}
}

func FuzzClean(f *testing.F) {
	f.Add([]byte(`{"a": [NaN, -Infinity, 1e999], "b\"": "\ud800", "a": {}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		value, err := jsonval.Clean(text, jsonval.MaxDepth)
		if err != nil {
			return
		}
		if again, err := jsonval.Clean(value, jsonval.MaxDepth); err != nil || string(again) != string(value) {
			t.Fatalf("%s is not stable: %s, %v", value, again, err)
		}
		var members map[string]json.RawMessage
		if json.Unmarshal(value, &members) == nil {
			for key, want := range members {
				if got := value.Get(key); string(got) != string(want) {
					t.Fatalf("member %q is %s, want %s", key, got, want)
				}
			}
		}
	})
}

func TestWithLeavesNoOlderValue(t *testing.T) {
	for text, want := range map[string]string{
		`{"b":1,"a":2,"c":3}`: `{"b":1,"a":0,"c":3}`, `{"b":1}`: `{"b":1,"a":0}`, `[1]`: `{"a":0}`, ``: `{"a":0}`,
		`{"a":1,"\u0061":2}`: `{"a":0}`,
	} {
		if got := jsonval.Value(text).With("a", jsonval.Of(0)); string(got) != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
