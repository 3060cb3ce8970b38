package main

import (
	"fmt"
	"os"

	"trapstreet/internal/testkit"
	"trapstreet/internal/workspace"
)

// afterARun is what each command takes.
type afterARun struct{ run, oneCase, page, clean, csv, rejudge cost }

func measureScale(l *lab) {
	small := l.commandsOn(10_000)
	large := l.commandsOn(100_000)
	l.atMost("`tp report --case`", 1000*large.oneCase.seconds, 100, " ms")
	l.atMost("Its memory", large.oneCase.megabytes, 80, " MB")
	l.atMost("A case's page, first opening", 1000*large.page.seconds, 100, " ms")
	l.atMost("The viewer's memory", large.page.megabytes, 80, " MB")
	l.atMost("The listing of `tp clean`", large.clean.seconds, 1, " s")
	l.atMost("`tp report -o csv`", large.csv.seconds, 10, " s")
	l.atMost(fmt.Sprintf("`tp rejudge` against the run (%.0f s)", large.run.seconds), large.rejudge.seconds/large.run.seconds, 0.33, "×")
	growth := func(command string, from, to cost) {
		l.atMost(command+" against 10,000 cases", to.seconds/from.seconds, 11, "×")
	}
	growth("`tp run`", small.run, large.run)
	growth("`tp report --case`", small.oneCase, large.oneCase)
	growth("A case's page", small.page, large.page)
	growth("`tp clean`", small.clean, large.clean)
	growth("CSV", small.csv, large.csv)
	growth("`tp rejudge`", small.rejudge, large.rejudge)
}

func (l *lab) commandsOn(cases int) (taken afterARun) {
	dir := l.task(cases, "echo 1", "tp judge number")
	defer os.RemoveAll(dir)
	last := fmt.Sprint("c", cases)
	taken.run = l.run(dir, l.tp, "run")
	taken.oneCase = medianCost(5, func() cost { return l.run(dir, l.tp, "report", "--case", last) })
	address := "/runs/" + workspace.Open(dir+"/.trap").Runs("", "")[0].ID + "/case?id=" + last
	taken.page = medianCost(5, func() cost {
		view := l.command(dir, l.tp, "view", "--no-open")
		milliseconds := opening(must(testkit.StartServing(view)) + address)
		return cost{milliseconds / 1000, stop(view)}
	})
	taken.clean = medianCost(3, func() cost { return l.run(dir, l.tp, "clean") })
	taken.csv = medianCost(3, func() cost { return l.run(dir, "sh", "-c", `"$0" report -o csv > /dev/null`, l.tp) })
	taken.rejudge = l.run(dir, l.tp, "rejudge")
	return taken
}

func medianCost(times int, measure func() cost) (typical cost) {
	typical.seconds = medianOf(times, func() float64 {
		taken := measure()
		typical.megabytes = max(typical.megabytes, taken.megabytes)
		return taken.seconds
	})
	return typical
}
