package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

const echoJudge = `echo '{"score":1}'`

// task writes a task, with a solution in the same folder, and returns that folder.
func (l *lab) task(cases int, solution, judge string) string {
	dir := must(os.MkdirTemp(l.dir, "task-"))
	var list strings.Builder
	for n := 1; n <= cases; n++ {
		fmt.Fprintf(&list, "- id: c%d\n", n)
		write(fmt.Sprintf("%s/inputs/c%d/question.txt", dir, n), fmt.Sprintln(n))
		write(fmt.Sprintf("%s/expected/c%d/answer.txt", dir, n), fmt.Sprintln(n))
	}
	write(dir+"/traptask.yaml", fmt.Sprintf("judge: {cmd: %q}\ncases:\n%s", judge, &list))
	write(dir+"/trap.yaml", fmt.Sprintf("cmd: %q\ntasks: {t: {source: .}}", solution))
	return dir
}

// againstFloor runs tp and the floor by turns, so that both meet the same noise.
func (l *lab) againstFloor(task string, jobs int) float64 {
	j := strconv.Itoa(jobs)
	return medianOf(7, func() float64 {
		floor := l.run(task, l.floor, "-j", j, must(os.MkdirTemp(l.dir, "floor-")))
		return l.run(task, l.tp, "run", "-j", j).seconds / floor.seconds
	})
}

func measureRun(l *lab) {
	l.atMost("`tp --version`", 1000*medianOf(31, func() float64 { return l.run(l.dir, l.tp, "--version").seconds }), 25, " ms")
	small := l.task(1000, "true", echoJudge)
	large := l.task(10_000, "true", echoJudge)
	l.atMost("1,000 cases against the floor, `-j 1`", l.againstFloor(small, 1), 1.25, "×")
	l.atMost("1,000 cases against the floor, `-j 2`", l.againstFloor(small, 2), 1.25, "×")
	var peak float64
	l.atMost("10,000 cases against 1,000", medianOf(3, func() float64 {
		taken := l.run(large, l.tp, "run")
		peak = max(peak, taken.megabytes)
		return taken.seconds / medianOf(3, func() float64 { return l.run(small, l.tp, "run").seconds })
	}), 11, "×")
	l.atMost("Memory for 10,000 cases", peak, 150, " MB")
	sleepy := l.task(200, "sleep 1", echoJudge)
	l.atMost("200 cases that sleep 1 s, `-j 100`", l.run(sleepy, l.tp, "run", "-j", "100").seconds, 3, " s")
	loud := l.task(1, "head -c 500000000 /dev/zero", echoJudge)
	l.atMost("Memory while a solution prints 500 MB", l.run(loud, l.tp, "run").megabytes, 60, " MB")
}
