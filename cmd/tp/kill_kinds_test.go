package main

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/testkit"
	"trapstreet/internal/workspace"
)

const killedCases = 30

// numbering is a model that repeats the last word that it is told, and numbers its replies, so that a case which is done again shows.
func numbering() http.Handler {
	var replies atomic.Int64
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		time.Sleep(60 * time.Millisecond)
		word := string(body[max(strings.LastIndex(string(body), "word"), 0):])
		text := fmt.Sprintf("%.6s, reply %d", word, replies.Add(1))
		if strings.Contains(string(body), "better") {
			text = fmt.Sprintf(`{"reason": %q, "better": "first"}`, text)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"model": "claude-haiku-4-5", "content": [{"type": "text", "text": %s}], "stop_reason": "end_turn",
			"usage": {"input_tokens": 1000, "output_tokens": 200}}`, jsonval.Of(text))
	})
}

const askingFunction = `import json, os, urllib.request
def answer(question):
    body = json.dumps({"model": "claude-haiku-4-5", "max_tokens": 9, "messages": [{"role": "user", "content": question}]})
    reply = urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", body.encode())
    return json.load(reply)["content"][0]["text"]
`

func wordTask(question string) string {
	var text strings.Builder
	text.WriteString("cases:\n")
	for i := range killedCases {
		fmt.Fprintf(&text, "  - {id: c%d, "+question+", checks: [contains: word%02[1]d]}\n", i)
	}
	return text.String()
}

// TestKillEachKindOfRun stops each until it has got to its end.
func TestKillEachKindOfRun(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "python3")
	const model = " --model claude-haiku-4-5"
	for name, kind := range map[string]struct {
		command string
		runs    int
	}{
		"auto jobs":     {"run one -j auto" + model, 1},
		"persistent":    {"run one -j 3 --function app.py:answer", 1},
		"conversations": {"run talks" + model, 1},
		"suite":         {"run one two" + model, 2},
		"pairwise":      {"compare one --judge", 1},
	} {
		for seed := range max(*killSeeds/3, 1) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				v := newVictim(t, numbering())
				testkit.Write(t, v.dir, map[string]string{
					"one/traptask.yaml": wordTask("input: word%02[1]d"), "two/traptask.yaml": wordTask("input: say word%02[1]d"),
					"talks/traptask.yaml": wordTask("turns: [hello, word%02[1]d]"), "app.py": askingFunction,
				})
				next := func() []string { return v.startOrResume(kind.runs, strings.Fields(kind.command)...) }
				runs := v.runs
				if name == "pairwise" { // which goes on when it is repeated
					v.runUntilStopped(rand.New(rand.NewPCG(0, 0)), true, []string{"run", "one", "--cmd", "echo A", "--cmd", "echo B"})
					next = func() []string { return append(strings.Fields(kind.command), "llm --rubric Good."+model) }
					runs = v.pairRuns
				}
				random := rand.New(rand.NewPCG(uint64(seed), 1))
				for stops := 0; v.runUntilStopped(random, stops >= 6, next()); stops++ {
					v.checkNothingRuns()
					v.checkKept(runs())
				}
				v.checkKept(runs())
				v.checkFinished(runs(), kind.runs)
			})
		}
	}
}

func (v *victim) pairRuns() []workspace.RunDir {
	found, _ := filepath.Glob(v.dir + "/.trap/*/*/.trap")
	if len(found) != 1 {
		return nil
	}
	return workspace.Open(found[0]).Runs("", "")
}

// checkKept holds each finished step to what it printed when it was first seen.
func (v *victim) checkKept(runs []workspace.RunDir) {
	now := map[string]string{}
	note := func(step workspace.Step) {
		printed, err := os.ReadFile(step.Stdout())
		testkit.Must(v, err)
		now[step.Stdout()] = string(printed)
	}
	for _, run := range runs {
		if progress, err := run.Progress(); err == nil {
			for id := range progress.Solved {
				note(run.Solution(id))
			}
			for id := range progress.Judged {
				note(run.Judge(id))
			}
		}
	}
	for file, printed := range v.printed {
		if now[file] != printed {
			v.Fatalf("the finished step of %s was lost or done again", file)
		}
	}
	v.printed = now
}

func (v *victim) checkFinished(runs []workspace.RunDir, want int) {
	if len(runs) != want || len(v.printed) != 2*killedCases*want {
		v.Fatalf("%d runs have %d finished steps", len(runs), len(v.printed))
	}
	var spent float64
	isExact := true
	for _, run := range runs {
		final, err := run.Report()
		testkit.Must(v, err)
		s := final.Summary
		if !s.Complete || *s.Score < 0.5 {
			v.Errorf("run %s came to %s", run.ID, jsonval.Of(s))
		}
		isExact = isExact && s.SpentUSD != nil
		spent += *cmp.Or(s.SpentUSD, s.SpentAtLeastUSD)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	charged := float64(v.paid["claude-haiku-4-5"]) * victimPrices["claude-haiku-4-5"]
	if isExact && !agrees(&spent, nil, charged) || !agrees(nil, &spent, charged) {
		v.Errorf("it was charged $%g, and says $%g", charged, spent)
	}
	if left, _ := filepath.Glob(v.temp + "/*"); len(left) > 0 {
		v.Errorf("these were left: %v", left)
	}
}

func TestTheNextRunClearsTheScratchFoldersOfAKilledOne(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can find what detached")
	}
	v := newVictim(t, numbering())
	testkit.Write(t, v.dir, map[string]string{"one/traptask.yaml": wordTask("input: word%02[1]d")})
	left := func() []string {
		found, _ := filepath.Glob(v.temp + "/*/question.txt")
		return found
	}
	killed := exec.CommandContext(t.Context(), "tp", "run", "one", "--cmd", "sleep 600")
	killed.Dir, killed.Env = v.dir, v.env
	testkit.Must(t, killed.Start())
	testkit.Eventually(t, "a case has its folder", func() bool { return len(left()) > 0 })
	_, _ = killed.Process.Kill(), killed.Wait()
	v.checkNothingRuns()
	if len(left()) == 0 {
		t.Fatal("nothing was left to clear")
	}
	v.runUntilStopped(rand.New(rand.NewPCG(0, 0)), true, []string{"run", "one", "--cmd", "true", "--limit", "1"})
	if len(left()) > 0 {
		t.Errorf("these are still there: %v", left())
	}
}
