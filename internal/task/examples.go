package task

import "strings"

// MostExampleBytes is how much of a question is read to find the end of its worked examples.
const MostExampleBytes = 64 << 10

// AfterExamples cuts those off a question that ends in a cue such as "Answer:", for showing it in brief. Every case would otherwise look like its first example.
func AfterExamples(question string) string {
	label, _, _ := strings.Cut(question, ": ")
	last := strings.LastIndex(question, "\n\n"+label+": ")
	if last < 0 || !strings.HasSuffix(question, ":") {
		return question
	}
	return "… " + question[last+len("\n\n"):]
}
