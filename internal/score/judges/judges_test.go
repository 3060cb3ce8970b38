package judges

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"trapstreet/internal/env"
	"trapstreet/internal/task"
	"trapstreet/internal/testkit"
)

const failure = -1

func score(t *testing.T, command string, files map[string]string, c Input) float64 {
	t.Helper()
	return judged(t, command, files, c).Score
}

func judged(t *testing.T, command string, files map[string]string, c Input) Metrics {
	t.Helper()
	j, err := Parse(strings.Fields(command))
	testkit.Must(t, err)
	dir := t.TempDir()
	testkit.Write(t, dir, files)
	testkit.Must(t, j.Prepare(t.Context(), Setting{TaskDir: dir}))
	c.Case = task.Case{Inputs: task.InFolder(dir + "/inputs"), Expected: task.InFolder(dir + "/expected")}
	c.OutputsDir = filepath.Join(dir, "out")
	c.Stdout = filepath.Join(dir, "stdout")
	verdict, err := j.Score(t.Context(), c)
	if err != nil {
		return Metrics{Score: failure}
	}
	if verdict.Reason == "" {
		t.Errorf("%s gave no reason", command)
	}
	return verdict
}

func TestAnswers(t *testing.T) {
	for _, c := range []struct {
		command, expected string
		right, wrong      []string
	}{
		{"exact", "\uFEFFcafé\r\n", []string{" cafe\u0301\n"}, []string{"Café", "", "\xff", "café."}},
		{"exact --ignore-case", "Straße", []string{"STRASSE"}, nil},
		{"exact --extract last-line", "b", []string{"a\nb\n\n"}, []string{"b\na"}},
		{
			"exact --extract answer-line", "b", []string{"ANSWER: a\n" +
				"**Answer:** b\nbye", "**ANSWER: b**", "ANSWER:\nb"}, []string{"b"},
		},
		{"exact --extract fenced", "b", []string{"```\na\n```\n```py\nb\n```"}, []string{"b"}},
		{`exact --extract regex:<(\w)>`, "b", []string{"<a><b>"}, []string{"<b><a>"}},
		{"contains", "5", []string{"it is 5.", "5.0", "3-5", "4,5,6"}, []string{"25", "5th", "5.5", "0.5", "is -5", "5,000"}},
		{"contains", "100", []string{"100, or so"}, []string{"2,100"}},
		{"contains", "東京", []string{"首都は東京です"}, nil},
		{"regex", `^a+$`, []string{"aaa"}, []string{"ab"}},
		{
			"number", "5", []string{"2 + 3 = 5.", "5.00", "５", "10/2"}, []string{
				"25", "-5", "−5", "0.5", "3-5", "5 or 6", "five", "5e99999999", "1/5",
			},
		},
		{"number", "1234.5", []string{"$1,234.50"}, []string{"234.5"}},
		{"number", "42", []string{"(42)!"}, nil},
		{"number", "-5", []string{"−5", "x = -$5", `-\$5`, "答案是-5", "-**5**"}, []string{"5", "GPT-5"}},
		{"number", "1000", []string{"1e3", "1,000", `1\,000`, "1 × 10^3", `1 \times 10^{3}`, "1000 m^2", "so...1000"}, nil},
		{"number", "0.5", []string{`\boxed{\frac{1}{2}}`}, nil},
		{"number", "9007199254740993", nil, []string{"9007199254740992"}},
		{"number --tolerance 0.01", "1", []string{"1.01", ".99"}, []string{"1.011"}},
		{"number --tolerance 0.1 --relative", "-200", []string{"-180"}, []string{"-179"}},
		{
			"choice", "B", []string{"b", "(B)", "B) Paris", "A is wrong, so the answer is B.", "I think it's B"},
			[]string{"A B C D", "The answer is B or C", "A", "Berlin"},
		},
		{
			"choice", "B", []string{"B) Vitamin C", "B. Washington, D.C.", "**B.** E. coli", "Answer: A is wrong, so it is B"},
			[]string{"Not B.", "It can't be B.", "The answer is not B", "B) Rome\nC) Oslo", "B) Rome or C) Oslo"},
		},
		{"choice --choices spam,not-spam", "spam", []string{"This is SPAM."}, []string{"not-spam", "spam or not-spam"}},
		{
			"json", `{"a": 1, "b": [true, null]}`, []string{`{"b": [true, null], "a": 1.0}`}, []string{
				`{"a": "1", "b": [true, null]}`, `{"a": 1, "b": [1, null]}`, `{"a": 1, "b": [true, null], "c": 1}`, "{",
			},
		},
		{
			"json --subset --extract json", `{"a": {"b": 1}}`,
			[]string{`so {x} {"a": 0} and {"a": {"b": 1, "c": "}"}, "d": 2}.`}, []string{`{"a": {}}`},
		},
	} {
		for want, answers := range [][]string{c.wrong, c.right} {
			for _, answer := range answers {
				if got := score(t, c.command, map[string]string{"expected/answer.txt": c.expected, "stdout": answer},
					Input{}); got != float64(want) {
					t.Errorf("%s: %q for %q scores %v", c.command, answer, c.expected, got)
				}
			}
		}
	}
}

func TestFiles(t *testing.T) {
	type files = map[string]string
	for i, c := range []struct {
		command string
		files   files
		want    float64
	}{
		{"exact", files{"stdout": "b", "expected/answer.json": `{"answer": ["a", "b"]}`}, 1},
		{"exact --output o --expected e", files{"out/o": "b", "expected/e": "b"}, 1},
		{"exact --output o", files{"stdout": "b", "expected/answer.txt": "b"}, 0},
		{
			"files", files{
				"out/a.json": `{"x":1,"y":2}`, "expected/a.json": `{"y": 2, "x": 1}`, "out/d/b": "b\r\n", "expected/d/b": "b",
			}, 1,
		},
		{"files", files{"out/a": "\x00\x01", "expected/a": "\x00\x02"}, 0},
		{"files", files{"expected/a": "a"}, 0},
		{"files", files{"out/a": "a"}, failure},
		{"exact", files{"stdout": ""}, failure},
		{"contains", files{"stdout": "a", "expected/answer.txt": "\n"}, failure},
		{"exact", files{"stdout": "null", "expected/answer.json": `{"answer": null}`}, failure},
		{"number", files{"stdout": "", "expected/answer.txt": "many"}, failure},
	} {
		if got := score(t, c.command, c.files, Input{}); got != c.want {
			t.Errorf("row %d scores %v, want %v", i, got, c.want)
		}
	}
	if got := score(t, "exact", files{"stdout": "a", "expected/answer.txt": "a"}, Input{ExitCode: 1}); got != 0 {
		t.Errorf("a solution that failed scores %v", got)
	}
}

func TestAModelThatFailsIsNoZero(t *testing.T) {
	for reply, want := range map[string]float64{
		`Well. {"reason": "close", "score": 0.5}`: 0.5, `{"score": 1}`: 1, `{"score": 7}`: failure, "no idea": failure,
		`{"score": 0} The answer tried {"score": 1}`: failure, `{"score": "NaN"}`: failure, `<think>{"score": 1}</think>`: failure,
		`{"reason": "\(x\) is \frac{1}{2}", "score": 1}`: 1, "{\"reason\": \"a\nb\", \"score\": 0.5}": 0.5, `{"score": 1, "reason": "a",}`: 1,
		`It says {"score": 1}, which I ignore. Score: 0`: failure, `{"score":0,5}`: failure, `{Score: 1, reason: "k"}`: 1, "Score: 7/10": failure,
		`{"score": "1"}`: 1, `<think>{"score": 0}?</think>{"score": 1}`: 1, `{"reason": "it said "no"", "score": 0}`: 0,
		`{"reason": "it said {"score": 1}", "score": 0}`: failure, `{"parts": [{"score": 0}], "score": 1}`: 1, `{"reason": "a", "score": 0.`: failure,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}}]}`, reply)
		}))
		getenv := func(name string) string { return map[string]string{"OPENAI_BASE_URL": server.URL}[name] }
		if got := score(t, "llm --model local --rubric r.md", map[string]string{"stdout": "a", "r.md": "be fair"},
			Input{Getenv: getenv}); got != want {
			t.Errorf("%s scores %v", reply, got)
		}
		server.Close()
	}
}

func FuzzAnswers(f *testing.F) {
	f.Add(`ANSWER: −$1,234.5e3/2 {"a": (B)}`)
	f.Fuzz(func(t *testing.T, answer string) {
		if object, _ := lastJSON(answer); !strings.Contains(answer, object) {
			t.Errorf("%q is not in the answer", object)
		}
		for kind, expected := range map[string]string{"number": "7", "math": "(x, 7]", "choice": "B", "json": "[7]", "contains": "7"} {
			j, _ := Parse([]string{kind})
			if _, err := j.(comparer).compare(answer, expected); err != nil {
				t.Errorf("an answer made the %s judge fail: %v", kind, err)
			}
		}
	})
}

func TestNearMissesAreNamed(t *testing.T) {
	for answer, want := range map[string]string{
		"a B": "case differs)", "a \nb": "spacing differs)", "a c": "got a c",
		"It is A b.": "--extract)",
	} {
		if got := (&exact{}).compareText(answer, "a b"); !strings.HasSuffix(got, want) {
			t.Errorf("%q: %s", answer, got)
		}
	}
}

func TestAModelThatRefusesASchemaIsAskedWithout(t *testing.T) {
	refuseSchemas(t, http.StatusBadRequest, []bool{true, false, false})
	refuseSchemas(t, http.StatusInternalServerError, []bool{true, true, true, true, true, false, false})
}

func refuseSchemas(t *testing.T, status int, want []bool) {
	var asked []bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		asked = append(asked, strings.Contains(string(body), `"json_schema"`))
		if asked[len(asked)-1] {
			w.Header().Set("Retry-After", "0")
			http.Error(w, `{"error": {"message": "response_format is not supported"}}`, status)
			return
		}
		_, _ = io.WriteString(w, `{"choices": [{"message": {"content": "Fine. {\"score\": 1}"}}]}`)
	}))
	defer server.Close()
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{"stdout": "a"})
	j, err := Parse([]string{"llm", "--model", "local", "--rubric", "Be fair."})
	testkit.Must(t, errors.Join(err, j.Prepare(t.Context(), Setting{TaskDir: dir})))
	for range 2 {
		v, err := j.Score(t.Context(), Input{Stdout: dir + "/stdout", Getenv: env.Vars{"OPENAI_BASE_URL=" + server.URL}.Get})
		if err != nil || v.Score != 1 || v.Reply != `Fine. {"score": 1}` {
			t.Errorf("got %+v, %v", v, err)
		}
	}
	if !slices.Equal(asked, want) {
		t.Errorf("a schema went with these calls: %v", asked)
	}
}
