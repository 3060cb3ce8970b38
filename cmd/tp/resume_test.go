package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
	"trapstreet/internal/workspace"
)

// step signals tp if the test asked for that at this step, and otherwise logs the step as done.
const step = `stop="$HOME/stop-$1"
if [ -e "$stop" ]; then signal=$(cat "$stop"); rm "$stop"; kill -"$signal" $PPID; exec sleep 5; fi
echo "$1" >> "$HOME/steps"
`

func TestInterruptAnywhereAndResume(t *testing.T) {
	t.Parallel()
	const cases = 5
	files := map[string]string{
		"trap.yaml":          "cmd: sh solve.sh\nstdin: n\ntasks: {t: {source: task}}",
		"solve.sh":           "read n; set -- solution$n\n" + step + "echo $((n * n)); exit $((n % 2))",
		"task/traptask.yaml": "cases: [0, 1, 2, 3, 4]\njudge: {cmd: sh judge.sh}\ngrader: {cmd: sh grader.sh}",
		"task/judge.sh": `out=$(echo "$TRAPTASK_MANIFEST" | sed 's/.*"stdout":"\([^"]*\)".*/\1/'); set -- judge$(cat "$out")` +
			"\n" + step + `echo "{\"score\": $(cat "$out")}"`,
		"task/grader.sh": "set -- grader\n" + step + "echo {}",
	}
	steps := []string{"grader"}
	for n := range cases {
		files[fmt.Sprintf("task/inputs/%d/n", n)] = fmt.Sprintln(n)
		steps = append(steps, fmt.Sprint("solution", n), fmt.Sprint("judge", n*n))
	}

	rapid.Check(t, func(rt *rapid.T) {
		dir := t.TempDir()
		testkit.Write(t, dir, files)
		for _, at := range rapid.SliceOfN(rapid.SampledFrom(steps), 1, 3).Draw(rt, "stops") {
			signal := rapid.SampledFrom([]string{"INT", "TERM", "KILL"}).Draw(rt, "signal")
			testkit.Write(t, dir, map[string]string{"stop-" + at: signal})
		}
		args := []string{"run", "-o", "json", "-j", fmt.Sprint(rapid.IntRange(1, 3).Draw(rt, "jobs"))}
		recorded := map[string]int{}
		var printed []byte
		for attempt := 0; len(printed) == 0; attempt++ {
			if attempt > 4 {
				rt.Fatal("the run never finished")
			}
			cmd := exec.CommandContext(t.Context(), "tp", args...)
			cmd.Dir, cmd.Env = dir, testkit.Env(dir)
			printed, _ = cmd.Output()
			args = append(args, "--resume")

			log, _ := os.ReadFile(filepath.Join(dir, "steps"))
			progress, err := workspace.Open(filepath.Join(dir, ".trap")).Runs("", "")[0].Progress()
			testkit.Must(t, err)
			for id := range progress.Solved {
				times := strings.Count(string(log), "solution"+id)
				if before, known := recorded[id]; known && times != before {
					rt.Fatalf("the finished solution of case %s ran again", id)
				}
				recorded[id] = times
			}
		}
		result, err := report.Parse(printed)
		testkit.Must(t, err)
		if len(result.Cases) != cases || !result.Summary.Complete {
			rt.Fatalf("incomplete: %s", printed)
		}
		for n, c := range result.Cases {
			if score, _ := c.Score(); c.ID != fmt.Sprint(n) || score != float64(n*n) || c.ExitCode != n%2 {
				rt.Fatalf("case %d came to %+v", n, c)
			}
		}
	})
}
