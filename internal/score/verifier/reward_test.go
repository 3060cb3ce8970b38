package verifier

import (
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
)

func TestTheUserNamesOneOfSeveralRewards(t *testing.T) {
	for named, want := range map[string]string{"passed": `"score":0,`, "failed": `"score":1,`, "other": "name one of passed, failed, reward"} {
		v, _ := parseRewards(`{"passed": 0, "failed": 1, "reward": 0.5}`, named)
		if got := string(jsonval.Of(v)); !strings.Contains(got, want) {
			t.Errorf("%s gives %s", named, got)
		}
	}
}

func TestAServiceThatIsDownIsNoFailedDownload(t *testing.T) {
	for line, want := range map[string]bool{
		"curl: (6) Could not resolve host: astral.sh":                 true,
		"error: Failed to download `pytest==8.4.1`":                   true,
		"E   Error: Failed to fetch users: status 500":                false,
		"npm error code EAI_AGAIN":                                    true,
		"curl: (7) Failed to connect to localhost port 80 after 0 ms": false,
		"FAILED test_outputs.py::test_download":                       false,
	} {
		if got := failedDownload("start\n"+line+"\nend") != ""; got != want {
			t.Errorf("%s gives %v", line, got)
		}
	}
}

func TestRewards(t *testing.T) {
	for text, want := range map[string]string{
		`{"reward": 0.5, "speed": 12}`: `{"score":0.5,"scores":{"speed":12}}`,
		`{"passed": true}`:             `{"score":1,"scores":{"passed":1}}`,
		`{"passed": 0, "failed": 1}`:   `{"score":null,`,
		`{"a": 1, "seconds": 30}`:      `{"score":null,`,
		`0.25`:                         `{"score":0.25}`,
		`{"reward": "1"}`:              "must be a finite number",
		`{"reward": NaN}`:              "must be a finite number",
		`{"reward": 1e999}`:            "must be a finite number",
		`{}`:                           "must hold named numbers",
		`[1]`:                          "must hold named numbers",
		``:                             "is not JSON",
	} {
		v, err := parseRewards(text, "")
		got := string(jsonval.Of(v))
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
