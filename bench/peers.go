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
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/testkit"
)

const (
	// These groups run only when they are named, as they download large packages.
	tableGroup       = "table"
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

// peerVenvs are the Python peers, each with its command and its packages.
var peerVenvs = map[string][]string{
	"inspect": {inspectPackage, "openai"},
	"lm_eval": {"lm-eval[api]==0.4.13"},
	"tp":      {"trap-cli==0.0.14"},
}

func peerCommand(peers, name string) string {
	if peerVenvs[name] == nil {
		return filepath.Join(peers, "node_modules", ".bin", name)
	}
	return filepath.Join(peers, "venv-"+name, "bin", name)
}

// amongPeers installs them, and measures a group in a copy of this program that has no network.
func amongPeers(group string) func(*lab) {
	return func(l *lab) {
		dir := filepath.Join(must(os.UserCacheDir()), "trapstreet-bench", "peers")
		install := func(name string, commands ...[]string) {
			if paths.Exists(peerCommand(dir, name)) {
				return
			}
			for _, command := range commands {
				cmd := exec.Command(command[0], command[1:]...)
				cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
				check(cmd.Run())
			}
		}
		install("promptfoo", []string{"npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "--prefix", dir, promptfooPackage})
		for name, packages := range peerVenvs {
			venv := dir + "/venv-" + name
			install(name, []string{"uv", "venv", "--quiet", "--clear", venv}, append([]string{"uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", venv}, packages...))
		}
		inside := exec.Command("bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", must(os.Executable()), group, dir)
		inside.Env = append(testkit.Env(l.dir), loopbackOnlyVar+"="+l.dir, gsm8kVar+"="+gsm8k())
		inside.Stdout = os.Stdout
		inside.Stderr = os.Stderr
		l.missed = inside.Run() != nil || l.missed
	}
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

// race is a folder in which each tool, at its default flags, can ask one model some of GSM8K's questions and score the answers.
// The provider takes a second, and always answers 18.
type race struct {
	*lab
	dir, peers   string
	provider     *httptest.Server
	calls        atomic.Int64
	cases, right int
}

func newRace(l *lab, peers string, mostCases int) *race {
	r := &race{lab: l, dir: must(os.MkdirTemp(l.dir, "peers-")), peers: peers}
	r.provider = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.calls.Add(1)
		answerAfter(time.Second, w, request)
	}))
	lines := slices.Collect(strings.Lines(string(must(os.ReadFile(gsm8k())))))
	lines = lines[:min(len(lines), mostCases)]
	write(r.dir+"/test.jsonl", strings.Join(lines, ""))
	l.run(r.dir, l.tp, "import", "test.jsonl", "task")
	r.writeForPeers(lines)
	return r
}

// writeForPeers gives them the cases with only the final number of each answer, and counts those where that is 18.
func (r *race) writeForPeers(lines []string) {
	var rows, forPromptfoo strings.Builder
	for _, line := range lines {
		_, answer, _ := strings.Cut(gjson.Get(line, "answer").Str, "#### ")
		row := jsonval.Of(map[string]string{"question": gjson.Get(line, "question").Str, "answer": answer})
		fmt.Fprintf(&rows, "%s\n", row)
		fmt.Fprintf(&forPromptfoo, `{"vars": %s}`+"\n", row)
		r.cases++
		if answer == "18" {
			r.right++
		}
	}
	write(r.dir+"/cases.jsonl", rows.String())
	write(r.dir+"/tests.jsonl", forPromptfoo.String())
	write(r.dir+"/gsm8k.py", inspectTask)
	write(r.dir+"/promptfooconfig.yaml", promptfooConfig)
}

// evaluate checks that a tool makes one call for each case, and finds the right score.
func (r *race) evaluate(score func() float64, command ...string) cost {
	taken := r.run(r.dir, "env", append([]string{
		"OPENAI_BASE_URL=" + r.provider.URL + "/v1", "OPENAI_API_KEY=key", "PROMPTFOO_FAILED_TEST_EXIT_CODE=0",
		"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", "HF_HUB_OFFLINE=1", "TRAP_ALLOW_UNANCHORED=1",
	}, command...)...)
	if made, passed := r.calls.Swap(0), score()*float64(r.cases); made != int64(r.cases) || int(math.Round(passed)) != r.right {
		log.Panicf("%s made %d calls and passed %g cases; %d of %d are right", command[0], made, passed, r.right, r.cases)
	}
	return taken
}

// found returns the path of the one file that a tool has written.
func (r *race) found(pattern string) string { return must(filepath.Glob(r.dir + "/" + pattern))[0] }

func (r *race) ours() cost {
	return r.evaluate(func() float64 {
		return gjson.GetBytes(must(r.command(r.dir, r.tp, "report", "-o", "json").Output()), "summary.score").Float()
	}, r.tp, "run", "task", "--model", "gpt-4.1-mini")
}

func (r *race) inspect() cost {
	inspect := peerCommand(r.peers, "inspect")
	return r.evaluate(func() float64 {
		header := must(r.command(r.dir, inspect, "log", "dump", "--header-only", r.found("logs/*")).Output())
		return gjson.GetBytes(header, "results.scores.0.metrics.accuracy.value").Float()
	}, inspect, "eval", "gsm8k.py", "--model", "openai/gpt-4.1-mini")
}

func (r *race) promptfoo() cost {
	return r.evaluate(func() float64 {
		return gjson.GetBytes(must(os.ReadFile(r.dir+"/theirs.json")), "results.stats.successes").Float() / float64(r.cases)
	}, peerCommand(r.peers, "promptfoo"), "eval", "--output", "theirs.json")
}

// compareWithPeers has all the questions, and so leaves out the peers that ask one at a time.
func compareWithPeers(l *lab, peers string) {
	r := newRace(l, peers, math.MaxInt)
	defer r.provider.Close()
	against := func(name string, target float64, theirs cost) {
		ours := r.ours()
		l.atLeast(fmt.Sprintf("%s's time against ours (%.1f s, %.1f s)", name, theirs.seconds, ours.seconds), theirs.seconds/ours.seconds, target, "×")
		l.atLeast(fmt.Sprintf("Its memory against ours (%.0f MB, %.0f MB)", theirs.megabytes, ours.megabytes), theirs.megabytes/ours.megabytes, 2, "×")
	}
	against("Inspect", 2, r.inspect())
	against("promptfoo", 10, r.promptfoo())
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
