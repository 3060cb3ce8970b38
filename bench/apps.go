package main

import (
	"fmt"
	"os"
	"strings"
)

// slowImport is an application whose libraries take three seconds to load.
const slowImport = `import time
time.sleep(3)

def answer(question):
    return "You said: " + question

def call_api(prompt, options, context):
    return {"output": answer(prompt)}
`

// inlineTask writes one whose cases each have these checks, in which %[1]d is the case's number.
func (l *lab) inlineTask(cases int, checks string) string {
	var text strings.Builder
	text.WriteString("cases:\n")
	for i := range cases {
		fmt.Fprintf(&text, "  - id: c%[1]d\n    input: Where is order {order}?\n    vars: {order: %[1]d}\n    checks: "+checks+"\n", i)
	}
	dir := must(os.MkdirTemp(l.dir, "inline-"))
	write(dir+"/traptask.yaml", text.String())
	write(dir+"/quick.py", strings.Replace(slowImport, "time.sleep(3)", "", 1))
	write(dir+"/slow.py", slowImport)
	return dir
}

const oneCheck = "[contains: order %[1]d]"

func measureApps(l *lab) {
	run := func(dir string) cost {
		return l.run(dir, l.tp, "run", ".", "--function", "quick.py", "--min-score", "1")
	}
	few, many := l.inlineTask(1, oneCheck), l.inlineTask(2001, oneCheck)
	l.atMost("A warm case, with its check", medianOf(5, func() float64 { return (run(many).seconds - run(few).seconds) / 2000 * 1000 }), 2, " ms")

	five := run(l.inlineTask(10_000, `[contains: order %[1]d, regex: '%[1]d\?$', {is_json: true, not: true}, max_seconds: 60, {js: output.length > %[1]d / 1000, name: long}]`))
	l.atMost(fmt.Sprintf("Memory for 10,000 inline cases with five checks each (%.1f s)", five.seconds), five.megabytes, 150, " MB")
}

// compareAppsWithPromptfoo has each tool, at its default flags, call the same function on 500 cases.
func compareAppsWithPromptfoo(l *lab, promptfoo string) {
	const cases = 500
	dir := l.inlineTask(cases, oneCheck)
	var config strings.Builder
	config.WriteString("prompts: ['Where is order {{order}}?']\nproviders: ['file://slow.py']\ntests:\n")
	for i := range cases {
		fmt.Fprintf(&config, "  - {vars: {order: %d}, assert: [{type: contains, value: order %[1]d}]}\n", i)
	}
	write(dir+"/promptfooconfig.yaml", config.String())
	// Both exit with an error unless every case passes.
	theirs := l.run(dir, "env", "PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", promptfoo, "eval")
	ours := l.run(dir, l.tp, "run", ".", "--function", "slow.py", "--min-score", "1")
	l.atLeast(fmt.Sprintf("promptfoo's time against ours, on 500 cases of a function (%.1f s, %.1f s)", theirs.seconds, ours.seconds), theirs.seconds/ours.seconds, 3, "×")
}
