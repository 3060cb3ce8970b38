package verifier

import (
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
)

func TestRewards(t *testing.T) {
	for text, want := range map[string]string{
		`{"reward": 0.5, "speed": 12}`: `{"score":0.5,"scores":{"speed":12}}`,
		`{"passed": true}`:             `{"score":1,"scores":{"passed":1}}`,
		`{"a": 1, "b": 0}`:             `{"score":0.5,`,
		`{"a": 1, "seconds": 30}`:      `{"score":null,`,
		`0.25`:                         `{"score":0.25}`,
		`{"reward": "1"}`:              "must be a finite number",
		`{"reward": NaN}`:              "must be a finite number",
		`{"reward": 1e999}`:            "must be a finite number",
		`{}`:                           "must hold named numbers",
		`[1]`:                          "must hold named numbers",
		``:                             "is not JSON",
	} {
		v, err := parseRewards(text)
		got := string(jsonval.Of(v))
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
