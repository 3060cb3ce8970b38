package main

import (
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/testkit"
)

const (
	// peersGroup runs only when it is named, as it downloads large packages.
	peersGroup       = "peers"
	promptfooPackage = "promptfoo@0.126.0"
	inspectPackage   = "inspect-ai==0.3.299"
	// gsm8kVar names GSM8K's test.jsonl, as OpenAI publishes it.
	gsm8kVar = "GSM8K"
	// loopbackOnlyVar holds the lab's folder, in a copy of this program that has no other network.
	loopbackOnlyVar = "TRAP_BENCH_LOOPBACK_ONLY"
)

func gsm8k() string {
	if os.Getenv(gsm8kVar) == "" {
		log.Panicf("set %s to the path of GSM8K's test.jsonl", gsm8kVar)
	}
	return must(filepath.Abs(os.Getenv(gsm8kVar)))
}

func measurePeers(l *lab) {
	dir := filepath.Join(must(os.UserCacheDir()), "trapstreet-bench", "peers")
	install := func(made string, command ...string) {
		if !paths.Exists(filepath.Join(dir, made)) {
			cmd := exec.Command(command[0], command[1:]...)
			cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
			check(cmd.Run())
		}
	}
	install("package-lock.json", "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "--prefix", dir, promptfooPackage)
	install("venv", "uv", "venv", "--quiet", dir+"/venv")
	install("venv/bin/inspect", "uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", dir+"/venv", inspectPackage, "openai")
	inside := exec.Command("bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", must(os.Executable()), dir)
	inside.Env = append(testkit.Env(l.dir), loopbackOnlyVar+"="+l.dir, gsm8kVar+"="+gsm8k())
	inside.Stdout = os.Stdout
	inside.Stderr = os.Stderr
	l.missed = inside.Run() != nil || l.missed
}

const inspectTask = `from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import match

@task
def gsm8k():
    return Task(dataset=json_dataset("cases.jsonl", FieldSpec(input="question", target="answer")), scorer=match(numeric=True))
`

const promptfooConfig = `prompts: ['{{question}}']
providers: ['openai:chat:gpt-4.1-mini']
defaultTest: {assert: [{type: equals, value: 'ANSWER: {{answer}}'}]}
tests: file://tests.jsonl
`

// compareWithPeers has each tool, at its default flags, ask one model GSM8K's questions and score the answers.
// The provider takes a second, and always answers 18.
func compareWithPeers(l *lab, peers string) {
	dir := must(os.MkdirTemp(l.dir, "peers-"))
	l.run(dir, l.tp, "import", gsm8k(), "task")
	cases, right := writeForPeers(dir)
	var calls atomic.Int64
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		answerAfter(time.Second, w, r)
	}))
	defer provider.Close()

	evaluate := func(command ...string) cost {
		taken := l.run(dir, "env", append([]string{
			"OPENAI_BASE_URL=" + provider.URL + "/v1", "OPENAI_API_KEY=key", "PROMPTFOO_FAILED_TEST_EXIT_CODE=0",
			"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1",
		}, command...)...)
		if made := calls.Swap(0); made != int64(cases) {
			log.Panicf("%s made %d calls", command[0], made)
		}
		return taken
	}
	against := func(name string, target float64, theirs cost) {
		ours := evaluate(l.tp, "run", "task", "--model", "gpt-4.1-mini")
		l.atLeast(fmt.Sprintf("%s's time against ours (%.1f s, %.1f s)", name, theirs.seconds, ours.seconds), theirs.seconds/ours.seconds, target, "×")
		l.atLeast(fmt.Sprintf("Its memory against ours (%.0f MB, %.0f MB)", theirs.megabytes, ours.megabytes), theirs.megabytes/ours.megabytes, 2, "×")
	}
	against("Inspect", 2, evaluate(peers+"/venv/bin/inspect", "eval", "gsm8k.py", "--model", "openai/gpt-4.1-mini"))
	against("promptfoo", 10, evaluate(peers+"/node_modules/.bin/promptfoo", "eval", "--output", "theirs.json"))

	inspectLog := must(l.command(dir, peers+"/venv/bin/inspect", "log", "dump", "--header-only", must(filepath.Glob(dir + "/logs/*"))[0]).Output())
	for tool, passed := range map[string]float64{
		"Inspect":   gjson.GetBytes(inspectLog, "results.scores.0.metrics.accuracy.value").Float() * float64(cases),
		"promptfoo": gjson.GetBytes(must(os.ReadFile(dir+"/theirs.json")), "results.stats.successes").Float(),
		"tp":        gjson.GetBytes(must(l.command(dir, l.tp, "report", "-o", "json").Output()), "summary.score").Float() * float64(cases),
	} {
		if int(math.Round(passed)) != right {
			log.Panicf("%s passed %g cases, and %d are right", tool, passed, right)
		}
	}
}

// writeForPeers gives them the cases with only the final number of each answer, and counts those where that is 18.
func writeForPeers(dir string) (cases, right int) {
	var forInspect, forPromptfoo strings.Builder
	for line := range strings.Lines(string(must(os.ReadFile(gsm8k())))) {
		_, answer, _ := strings.Cut(gjson.Get(line, "answer").Str, "#### ")
		row := jsonval.Of(map[string]string{"question": gjson.Get(line, "question").Str, "answer": answer})
		fmt.Fprintf(&forInspect, "%s\n", row)
		fmt.Fprintf(&forPromptfoo, `{"vars": %s}`+"\n", row)
		cases++
		if answer == "18" {
			right++
		}
	}
	write(dir+"/cases.jsonl", forInspect.String())
	write(dir+"/tests.jsonl", forPromptfoo.String())
	write(dir+"/gsm8k.py", inspectTask)
	write(dir+"/promptfooconfig.yaml", promptfooConfig)
	return cases, right
}

// answerAfter speaks both of OpenAI's APIs, without streams.
func answerAfter(delay time.Duration, w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	time.Sleep(delay)
	w.Header().Set("Content-Type", "application/json")
	if strings.HasSuffix(r.URL.Path, "/responses") {
		_, _ = fmt.Fprint(w, `{"id": "r", "object": "response", "created_at": 1, "model": "gpt-4.1-mini", "status": "completed",
			"parallel_tool_calls": true, "tool_choice": "auto", "tools": [], "output": [{"id": "m", "type": "message", "role": "assistant",
			"status": "completed", "content": [{"type": "output_text", "text": "ANSWER: 18", "annotations": []}]}],
			"usage": {"input_tokens": 100, "output_tokens": 5, "total_tokens": 105,
			"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}}`)
		return
	}
	_, _ = fmt.Fprint(w, `{"id": "c", "object": "chat.completion", "created": 1, "model": "gpt-4.1-mini",
		"choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "ANSWER: 18"}}],
		"usage": {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 105}}`)
}
