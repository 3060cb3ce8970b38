package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/testkit"
)

// chooser prefers the answer that says "good", and of two that do or do not, the first.
func chooser(t *testing.T, calls *atomic.Int64) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		body, _ := io.ReadAll(r.Body)
		if strings.Contains(string(body), "solve.sh") {
			t.Errorf("the model was told a name: %s", body)
		}
		var shown struct{ First, Second string }
		_ = json.Unmarshal([]byte(gjson.GetBytes(body, "messages.1.content").Str), &shown)
		better := "first"
		if strings.Contains(shown.Second, "good") && !strings.Contains(shown.First, "good") {
			better = "second"
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"model":"gpt-4o","choices":[{"finish_reason":"stop","message":{"content":%s}}],"usage":{"prompt_tokens":1000,"completion_tokens":10}}`,
			jsonval.Of(`{"reason":"it is good","better":"`+better+`"}`))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAModelChoosesBetweenTwoRuns(t *testing.T) {
	h := &host{T: t, dir: t.TempDir()}
	var calls atomic.Int64
	h.env = append(testkit.Env(h.dir), "OPENAI_BASE_URL="+chooser(t, &calls), "OPENAI_API_KEY=key")
	prompts := []string{"prompt", "lose", "order", "same"}
	for i := range 60 {
		prompts = append(prompts, fmt.Sprint("win ", i))
	}
	testkit.Write(t, h.dir, map[string]string{
		"prompts.csv": strings.Join(prompts, "\n"),
		"solve.sh":    `case $1$(cat question.txt) in *same) echo same;; Alose|Bwin*) echo long and good;; *) echo $1;; esac`,
	})
	tp := func(code int, args ...string) gjson.Result {
		t.Helper()
		cmd := h.tp(args...)
		var stderr strings.Builder
		cmd.Stderr = &stderr
		out, _ := cmd.Output()
		if cmd.ProcessState.ExitCode() != code {
			t.Fatalf("%v exited %d: %s%s", args, cmd.ProcessState.ExitCode(), out, &stderr)
		}
		return gjson.ParseBytes(out).Get("pairwise")
	}
	tp(0, "import", "prompts.csv", "task")
	tp(0, "run", "task", "--cmd", "sh {repo}/solve.sh A", "--cmd", "sh {repo}/solve.sh B")
	compare := func(code int, flags ...string) gjson.Result {
		t.Helper()
		return tp(code, append([]string{"compare", "task", "-o", "json", "--judge", "llm --model gpt-4o --rubric 'Be good.'"}, flags...)...)
	}

	compare(5, "--budget", "0.01")
	if early := compare(0, "--until-decided", "--budget", "10"); early.Get("verdict").Str != "better" || early.Get("wins").Int() > 45 {
		t.Errorf("until decided: %s", early)
	}
	const want = `[60,1,2,"better",1,61,0]`
	for range 2 {
		if got := compare(0).Get("[wins,losses,ties,verdict,decided_by_order,longer_won,shorter_won]").Raw; got != want || calls.Load() != 2*62 {
			t.Errorf("got %s after %d calls", got, calls.Load())
		}
	}
	compare(0, "--min-score", "0.9", "--max-regressions", "1")
	compare(4, "--max-regressions", "0")
	compare(4, "--min-score", "0.99")

	// A pick is for the second run, so those that were made with the runs the other way round are refused.
	reports, _ := filepath.Glob(h.dir + "/.trap/runs/task-*/task/*/report.json")
	if len(reports) != 2 {
		t.Fatalf("the runs are %v", reports)
	}
	for i, code := range []int{2, 0} {
		id := filepath.Base(filepath.Dir(reports[i]))
		testkit.Write(t, h.dir, map[string]string{"picks.csv": "case_id,label,run_id\ncase_0001,0," + id + "\ncase_0004,1," + id})
		compare(code, "--marks", "picks.csv")
	}
	compare(2, "--marks", "picks.csv", "--min-score", "0.9")
}
