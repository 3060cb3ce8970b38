package judges

import (
	"fmt"
	"strings"
	"testing"
)

func TestAKindTakesOnlyItsOwnFlags(t *testing.T) {
	for line, want := range map[string]string{
		"exact --tolerance 0.1":       "--tolerance is not an option of the exact judge\nleave it out, or use a kind that takes it: number, math, json, files, tools",
		"--choices=a,b number":        "--choices is not an option of the number judge",
		"files --output a":            "--output is not an option",
		"tests --run x --model m":     "--model is not an option",
		"exact --leeway 1":            "unknown flag: --leeway",
		"--ignore-case exact":         "",
		"--tolerance 0.1 math":        "",
		"llm --model m --rubric json": "",
	} {
		_, err := Parse(strings.Fields(line))
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
