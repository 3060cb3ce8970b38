package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"trapstreet/internal/base/parallel"
	"trapstreet/internal/testkit"
)

// humanEvalVar names HumanEval.jsonl.gz, as OpenAI publishes it.
const humanEvalVar = "HUMANEVAL"

func measureCode(l *lab) {
	file := os.Getenv(humanEvalVar)
	if file == "" {
		fmt.Printf("| HumanEval is left out, as %s is not set | | |\n", humanEvalVar)
		return
	}
	dir := must(os.MkdirTemp(l.dir, "code-"))
	l.run(dir, l.tp, "import", must(filepath.Abs(file)), "task")
	write(dir+"/trap.yaml", "cmd: sh solve.sh\ntasks: {t: {source: task}}\n")
	write(dir+"/solve.sh", `inputs=${TRAP_MANIFEST#*inputs/}; cat "task/expected/${inputs%%\"*}/reference-answer.txt"`)
	l.run(dir, l.tp, "run", "-j", "256", "--min-score", "1")
	l.run(dir, l.tp, "run", "-j", "1", "--min-score", "1")

	var programs []string
	for _, prompt := range must(filepath.Glob(dir + "/task/expected/*/*/prompt.py")) {
		var program strings.Builder
		for _, name := range []string{"prompt.py", "reference-answer.txt", "tests.py"} {
			fmt.Fprintf(&program, "%s\n", must(os.ReadFile(filepath.Join(filepath.Dir(prompt), name))))
		}
		programs = append(programs, fmt.Sprintf("%s/bare/%d.py", dir, len(programs)))
		write(programs[len(programs)-1], program.String())
	}
	bare := func() float64 {
		started := time.Now()
		parallel.OnAllCores(len(programs), func(i int) {
			cmd := exec.Command("python3", programs[i])
			cmd.Env = testkit.Env(l.dir)
			check(cmd.Run())
		})
		return time.Since(started).Seconds()
	}
	l.atMost(fmt.Sprintf("Judging HumanEval's %d reference answers, against their tests run bare on all cores", len(programs)), medianOf(5, func() float64 {
		return l.run(dir, l.tp, "rejudge").seconds / bare()
	}), 1.3, "×")
}
