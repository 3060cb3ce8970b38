package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

// misbehaviour is one way of not answering.
type misbehaviour struct {
	name   string
	status int
	body   string
}

const partly = `{"choices":[{"message":{"content":"0"},"finish_reason":%q}]}`

var misbehaviours = []misbehaviour{
	{"503", 503, `{"error":{"message":"overloaded"}}`},
	{"a regional 403", 403, `{"error":{"code":"unsupported_country_region_territory"}}`},
	{"a new 400", 400, `{"error":{"message":"this organization has been disabled"}}`},
	{"a daily quota", 429, `{"error":{"details":[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel"}]}}`},
	{"no credit", 429, `{"error":{"message":"Your prepayment credits are depleted"}}`},
	{"HTML", 200, "<html>Sign in to the network</html>"},
	{"no choices", 200, `{"choices":[]}`},
	{"an error as the ending", 200, fmt.Sprintf(partly, "error")},
	{"no resources", 200, fmt.Sprintf(partly, "insufficient_system_resource")},
	{"a disabled account", 200, fmt.Sprintf(partly, "PUP_LIMITED_DISABLED")},
	{"a continuation", 200, fmt.Sprintf(partly, "CONTINUATION")},
	{"an unknown ending", 200, fmt.Sprintf(partly, "never_seen_before")},
	{"blank lines", 200, "\n\n\n"},
	{"a flat error event", 200, "data: " + `{"type":"error","code":"server_error","message":"sorry"}` + "\n\n"},
	{"a stream that ends early", 200, "data: " + `{"choices":[{"delta":{"content":"0"}}]}` + "\n\n"},
	{"half a reply", 200, `{"choices":[{"message":{"content":"0"`},
	{"a lost connection", 0, ""},
	{"silence", -1, ""},
}

// unsteady is a provider of two models. Strong knows all but the multiples of three, and weak knows nothing.
type unsteady struct {
	mu sync.Mutex
	// next has, for each question, what strong does in place of its next answers.
	next map[int][]misbehaviour
}

func (u *unsteady) take(question int) (m misbehaviour, has bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.next[question]) == 0 {
		return m, false
	}
	m, u.next[question] = u.next[question][0], u.next[question][1:]
	return m, true
}

func (u *unsteady) recover() {
	u.mu.Lock()
	defer u.mu.Unlock()
	clear(u.next)
}

func (u *unsteady) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model    string
		Messages []struct{ Content string }
	}
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &request)
	var question, answer int
	_, _ = fmt.Sscan(request.Messages[len(request.Messages)-1].Content, &question)
	if request.Model == "strong" {
		if m, misbehaves := u.take(question); misbehaves {
			m.serve(w, r)
			return
		}
		answer = question * min(question%3, 1)
	}
	_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"content":"%d"},"finish_reason":"stop"}],"usage":{"prompt_tokens":1}}`, answer)
}

func (m misbehaviour) serve(w http.ResponseWriter, r *http.Request) {
	switch m.status {
	case -1:
		<-r.Context().Done()
	case 0:
		panic(http.ErrAbortHandler)
	default:
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(m.status)
		_, _ = io.WriteString(w, m.body)
	}
}

// ask prints a model's answer, as a careless client would: whatever stands in the reply, however that ends.
const ask = `read -r question
ask() {
  curl -sf --max-time $PATIENCE -d '{"model":"'$1'","messages":[{"content":"'$question'"}]}' "$OPENAI_BASE_URL/chat/completions" |
    grep -o '"content":"[0-9]*' | grep -o '[0-9][0-9]*'
}
`

var carelessSolutions = []string{
	"ask strong",
	"ask strong || echo 'I do not know'",
	"ask strong || ask strong || echo 'I do not know'",
	"ask strong || ask weak",
	"tp shape direct --model strong --deadline $PATIENCE || echo 'I do not know'",
}

// TestARunHasItsTrueScoreOrIsNotComplete also checks that retrying, once the provider is well, reaches that score.
func TestARunHasItsTrueScoreOrIsNotComplete(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "curl")
	for i, kind := range misbehaviours {
		for j, solution := range carelessSolutions {
			t.Run(fmt.Sprint(kind.name, " ", j), func(t *testing.T) {
				t.Parallel()
				meetMisbehaviour(t, kind, solution, rand.New(rand.NewPCG(uint64(i), uint64(j))))
			})
		}
	}
}

// meetMisbehaviour has one kind at a time, or one that is noticed would hide another that is not.
func meetMisbehaviour(t *testing.T, kind misbehaviour, solution string, random *rand.Rand) {
	const cases, trueScore = 6, 4.0 / 6
	provider := &unsteady{next: map[int][]misbehaviour{}}
	files := map[string]string{
		"solve.sh":           ask + solution,
		"trap.yaml":          "{cmd: sh solve.sh, stdin: question.txt, jobs: 6, tasks: {t: {source: task}}}",
		"task/traptask.yaml": "{judge: {cmd: tp judge number}, cases: [1, 2, 3, 4, 5, 6]}",
	}
	for question := 1; question <= cases; question++ {
		files[fmt.Sprintf("task/inputs/%d/question.txt", question)] = fmt.Sprintln(question)
		files[fmt.Sprintf("task/expected/%d/answer.txt", question)] = fmt.Sprintln(question)
		for range random.IntN(3) {
			provider.next[question] = append(provider.next[question], kind)
		}
	}
	server := httptest.NewServer(provider)
	defer server.Close()
	dir := t.TempDir()
	testkit.Write(t, dir, files)
	// Only silence needs a short one, as on a busy machine that can also end a sound call.
	patience := "PATIENCE=60"
	if kind.name == "silence" {
		patience = "PATIENCE=5"
	}
	run := func(args ...string) report.Summary {
		cmd := exec.Command("tp", append([]string{"run", "-o", "json"}, args...)...)
		cmd.Dir, cmd.Env = dir, append(testkit.Env(dir), "OPENAI_BASE_URL="+server.URL, patience)
		stdout, err := cmd.Output()
		if stopped, _ := errors.AsType[*exec.ExitError](err); stopped != nil && strings.Contains(string(stopped.Stderr), "cases in a row failed") {
			return report.Summary{}
		}
		r, errParse := report.Parse(stdout)
		if errParse != nil {
			t.Fatalf("with %s: %v, %v", kind.name, err, errParse)
		}
		wantExit := 3
		if slices.ContainsFunc(r.Cases, func(c report.CaseResult) bool { return c.Fault == "" }) {
			wantExit = 0
		}
		if exit := cmd.ProcessState.ExitCode(); exit != wantExit {
			t.Fatalf("with %s it exits %d, and not %d", kind.name, exit, wantExit)
		}
		return r.Summary
	}
	cache := "--cache=" + []string{"on", "off"}[random.IntN(2)]
	if s := run(cache); s.Complete && math.Abs(*s.Score-trueScore) > 1e-9 {
		t.Fatalf("with %s, a complete run scores %g", kind.name, *s.Score)
	}
	provider.recover()
	if s := run("--resume", "--retry-failed"); !s.Complete || math.Abs(*s.Score-trueScore) > 1e-9 {
		t.Fatalf("after %s, a retry gives %+v", kind.name, s)
	}
}
