package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/filehash"
)

const harnessTask = `task: sums
dataset_path: json
dataset_kwargs: {data_files: {test: cases.jsonl}}
test_split: test
output_type: generate_until
doc_to_text: question
doc_to_target: "ANSWER: {{answer}}"
metric_list: [{metric: exact_match}]
`

func (r *race) harness() cost {
	write(r.dir+"/harness/sums.yaml", harnessTask)
	return r.evaluate(func() float64 {
		return gjson.GetBytes(must(os.ReadFile(r.found("harness-out/*/results_*"))), "results.sums.exact_match,none").Float()
	}, peerCommand(r.peers, "lm_eval"), "--model", "local-chat-completions", "--apply_chat_template", "--include_path", "harness", "--tasks", "sums",
		"--model_args", "model=gpt-4.1-mini,base_url="+r.provider.URL+"/v1/chat/completions", "--log_samples", "--output_path", "harness-out")
}

// The Python tool has no judge of its own. These use the standard library alone, which is the quickest way to start.
const (
	pythonSolution = `import json, os, sys, urllib.request
body = {"model": "gpt-4.1-mini", "messages": [{"role": "user", "content": sys.stdin.read()}]}
reply = urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(body).encode())
print(json.load(reply)["choices"][0]["message"]["content"])
`
	pythonJudge = `import json, os
manifest = json.loads(os.environ["TRAPTASK_MANIFEST"])
is_right = open(manifest["run"]["stdout"]).read().strip() == open(manifest["expected_dir"] + "/answer.txt").read()
print(json.dumps({"score": int(is_right)}))
`
)

func (r *race) pythonTool() cost {
	var task strings.Builder
	task.WriteString("judge: {cmd: python3 judge.py}\ncases:\n")
	for i, row := range strings.Split(strings.TrimSpace(string(must(os.ReadFile(r.dir+"/cases.jsonl")))), "\n") {
		fmt.Fprintf(&task, "  - id: c%d\n", i)
		write(fmt.Sprintf("%s/python/task/inputs/c%d/question.txt", r.dir, i), gjson.Get(row, "question").Str)
		write(fmt.Sprintf("%s/python/task/expected/c%d/answer.txt", r.dir, i), "ANSWER: "+gjson.Get(row, "answer").Str)
	}
	write(r.dir+"/python/task/traptask.yaml", task.String())
	write(r.dir+"/python/task/judge.py", pythonJudge)
	write(r.dir+"/python/solution/main.py", pythonSolution)
	write(r.dir+"/python/solution/trap.yaml", "cmd: python3 main.py\nstdin: question.txt\ntasks: {t: {source: ../task}}")
	return r.evaluate(func() (score float64) {
		for _, each := range gjson.GetBytes(must(os.ReadFile(r.found("python/solution/.trap/runs/*/*/*/report.json"))), "cases_results.#.metrics.score").Array() {
			score += each.Float() / float64(r.cases)
		}
		return score
	}, "sh", "-c", `cd python/solution && exec "$0" run`, peerCommand(r.peers, "tp"))
}

// tabulate has few enough questions for the tools that ask one at a time.
func tabulate(l *lab, peers string) {
	r := newRace(l, peers, 100)
	defer r.provider.Close()
	fmt.Print("\n| Tool | Time | Against ours | Memory | Installed | Start-up |\n|---|---|---|---|---|---|\n")
	ours := r.ours()
	row := func(name string, taken cost, command, installed string) {
		startUp := medianOf(5, func() float64 { return l.run(r.dir, "env", "PROMPTFOO_DISABLE_UPDATE=1", command, "--help").seconds })
		fmt.Printf("| %s | %.1f s | %.1f× | %.0f MB | %d MB | %.0f ms |\n",
			name, taken.seconds, taken.seconds/ours.seconds, taken.megabytes, filehash.DiskUse(installed)>>20, startUp*1000)
		l.missed = l.missed || command != l.tp && taken.seconds < 2*ours.seconds
	}
	row("`tp`", ours, l.tp, l.tp)
	row("Inspect", r.inspect(), peerCommand(peers, "inspect"), peers+"/venv-inspect")
	row("promptfoo", r.promptfoo(), peerCommand(peers, "promptfoo"), peers+"/node_modules")
	row("lm-evaluation-harness", r.harness(), peerCommand(peers, "lm_eval"), peers+"/venv-lm_eval")
	row("The Python tool", r.pythonTool(), peerCommand(peers, "tp"), peers+"/venv-tp")
}
