package judges

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
)

func TestAJudgeSaysWhenItMayHaveMisread(t *testing.T) {
	for _, c := range []struct {
		command, expected, answer string
		want                      report.Doubt
	}{
		{"number", "18", "18", ""},
		{"number", "18", "9 eggs, so the answer is 17.", ""},
		{"number", "18", "", ""},
		{"number", "18", "9 eggs at $2.\nA: 18", ""},
		{"number", "18", "She has 9 eggs and makes 18", report.Guessed},
		{"number", "18", "She makes 18 from 9", report.Guessed},
		{"number", "18", "Eighteen", report.NotFound},
		{"choice", "B", "ANSWER: C", ""},
		{"choice", "B", "I lean towards B here", report.Guessed},
		{"choice", "B", "the second one", report.NotFound},
		{"math", "x+1", `With $x$ given, we get $x+1$.`, report.Guessed},
		{"exact --extract final", "Oslo", "Bergen", ""},
		{"exact --extract final", "Oslo", "The capital is Oslo", report.NotFound},
		{"json --extract json", `{"a":1}`, `{"a":1} and not {"a":2}`, report.Guessed},
		{"exact --extract fenced", "a", "a", report.NotFound},
	} {
		files := map[string]string{"expected/answer.txt": c.expected, "stdout": c.answer}
		if got := judged(t, c.command, files, Input{}).Doubt; got != c.want {
			t.Errorf("%s on %q has the doubt %q, and not %q", c.command, c.answer, got, c.want)
		}
	}
}

func TestAModelSettlesDoubtsAloneAndNeverSeesTheExpectedValue(t *testing.T) {
	const secret = "4711"
	for _, c := range []struct {
		answer, picked string
		score          float64
		isAsked        bool
		doubt          report.Doubt
	}{
		{"ANSWER: 4,711", "", 1, false, ""},
		{"She makes 4,711 from 9", "4711", 1, true, ""},
		{"She makes 9 from 4,711", "9", 0, true, ""},
		{"Either 9, perhaps 4,711", "", 0, true, ""},
		{"She makes 8 from 9", "4711", 0, true, report.Guessed}, // the model has solved it itself
	} {
		var asked string
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			asked = string(body)
			_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"content":%s}}]}`, jsonval.Of(`{"answer":"`+c.picked+`"}`))
		}))
		getenv := func(name string) string {
			return map[string]string{"OPENAI_BASE_URL": server.URL, "OPENAI_API_KEY": "k"}[name]
		}
		files := map[string]string{"expected/answer.txt": secret, "stdout": c.answer}
		got := judged(t, "number --extract llm:local", files, Input{Getenv: getenv})
		server.Close()
		if got.Score != c.score || got.Doubt != c.doubt || (asked != "") != c.isAsked || strings.Contains(asked, secret) {
			t.Errorf("%q gave %+v, after asking %q", c.answer, got, asked)
		}
	}
}
