package main

import (
	"fmt"
	"log"
	"strings"
)

func measureMemory(l *lab) {
	wordy := l.task(10_000, "true", "cat metrics.json")
	write(wordy+"/metrics.json", fmt.Sprintf(`{"score": 1, "reason": %q}`, strings.Repeat("word ", 2000)))
	l.atMost("10,000 cases with 10 KB of metrics each", l.run(wordy, l.tp, "run", "-j", "2").megabytes, 300, " MB")

	var aliased strings.Builder
	aliased.WriteString("cases:\n- id: c1\n  tags: &all [t0")
	for n := 1; n < 1000; n++ {
		fmt.Fprintf(&aliased, ", t%d", n)
	}
	aliased.WriteString("]\n")
	for n := 2; n <= 10_000; n++ {
		fmt.Fprintf(&aliased, "- {id: c%d, tags: *all}\n", n)
	}
	tagged := l.task(10_000, "true", echoJudge)
	write(tagged+"/traptask.yaml", aliased.String())
	l.atMost("One case of 10,000 that alias 1,000 tags", l.run(tagged, l.tp, "run", "--case", "c1").megabytes, 300, " MB")

	long := l.task(1, "true", echoJudge)
	write(long+"/traptask.yaml", "cases:\n"+strings.Repeat("- a\n", 5_000_000))
	refused := l.command(long, l.tp, "run")
	if out, _ := refused.CombinedOutput(); refused.ProcessState.ExitCode() != 2 {
		log.Panicf("the list was not refused:\n%s", out)
	}
	l.atMost("Refusing a 20 MB list", peakMegabytes(refused.ProcessState), 300, " MB")
}
