package config

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"trapstreet/internal/testkit"
)

func loadTask(t *testing.T, text string) (*Task, error) {
	t.Helper()
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{TaskFile: text})
	return LoadTask(dir)
}

const taskText = `name: old
name: Größe
judge: &step {cmd: python3 'a b.py', timeout: "5"}
grader: {<<: *step, timeout: 10m}
cases: [001, 1.10, no, 2024-01-01, {id: x, skip: on}, {id: y, skip: no, tags: t}]
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(taskText)
	for name, text := range map[string]string{
		"clean": taskText, "BOM": "\uFEFF" + taskText, "CRLF": strings.ReplaceAll(taskText, "\n", "\r\n"), "UTF-16": utf16,
	} {
		task, err := loadTask(t, text)
		testkit.Must(t, err)
		var got strings.Builder
		fmt.Fprintf(&got, "%s %q %v %v", task.Name, task.Grader.Args, task.Judge.Timeout, task.Grader.Timeout)
		for _, c := range task.Cases {
			fmt.Fprint(&got, " ", c.ID, c.Tags)
		}
		if want := `Größe ["python3" "a b.py"] 5s 10m0s 001[] 1.10[] no[] 2024-01-01[] y[t]`; got.String() != want {
			t.Errorf("%s: got %s", name, got.String())
		}
		if len(task.Warnings) != 1 || !strings.Contains(task.Warnings.Error(), `:2:1: key "name" is repeated`) {
			t.Errorf("%s: warnings are %v", name, task.Warnings)
		}
	}
}

func TestRefusals(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n")
	for i := 1; i < 12; i++ {
		fmt.Fprintf(&bomb, "a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for text, want := range map[string]string{
		"":                         "cases is missing",
		"cases:\n\t- a":            "indent with spaces",
		"```yaml\ncases: [a]\n```": "code fence",
		"name:\u00a0x\ncases: [a]": "no-break spaces",
		"cases: a":                 "cases must be a list",
		"cases: [{tags: a}]":       "has no id",
		"cases: [a]\njudge: {cmd: x, timeout: 0}": "must be more than zero",
		"cases: [a]\ndirection: up":               "direction cannot be",
		"name: caf\xe9":                           "line 1 is not UTF-8",
		bomb.String():                             "aliases expand beyond",
		"cases: &a [*a]":                          "refer to themselves",
		strings.Repeat("#", MaxFileBytes+1):       "larger than the limit of 64 MiB",
	} {
		if _, err := loadTask(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestAFirstGenerationSolutionGetsOneError(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{SolutionFile: "tasks:\n  sum: {cmd: python3 a.py, traptask: ../task, inputs: {stdin: q.txt}}"})
	_, err := LoadSolution(dir)
	if problems, _ := errors.AsType[Problems](err); len(problems) != 1 || !strings.Contains(err.Error(), "put one cmd at the top") {
		t.Errorf("got %v", err)
	}
}

func TestParseTimeout(t *testing.T) {
	for text, want := range map[string]time.Duration{"5": 5 * time.Second, "1.5": 1500 * time.Millisecond, "10m": 10 * time.Minute, "1e30": LongestTimeout} {
		if got, err := ParseTimeout(text); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func FuzzDocuments(f *testing.F) {
	f.Add(taskText)
	f.Add("cmd: a\ntasks: {t: {source: x}}\nprofile: {model: [a]}")
	f.Fuzz(func(t *testing.T, text string) {
		d, err := parseDocument(TaskFile, []byte(text))
		if err != nil {
			return
		}
		if task := d.task("/task"); d.err() == nil && task.Judge != nil && len(task.Judge.Args) == 0 {
			t.Fatal("a judge with no program was accepted")
		}
		d, _ = parseDocument(SolutionFile, []byte(text))
		if solution := d.solution("/solution"); d.err() == nil && (len(solution.Command.Args) == 0 || len(solution.Tasks) == 0) {
			t.Fatal("a solution with no program or task was accepted")
		}
	})
}

func TestALongListIsFoundWithoutParsing(t *testing.T) {
	for text, want := range map[string]int{
		"cases:\n- a\n- b\n\n# c\n- id: c\n  tags:\n  - x\n- d":       2,
		"name: x\ncases: &all [a, {id: b, skip: no},\n  'c', d, e]":   2,
		"cases: [a, b, c]\nother: [a, b, c,]":                         0,
		"a:\n- 1\n- 2\nb:\n- 3\n- 4":                                  0,
		"name: one [two, three, four, five, six\nb: '[,,,,,' # [,,,,": 0,
	} {
		if got := overlongList([]byte(text), 3); got != want {
			t.Errorf("%q: line %d, want %d", text, got, want)
		}
	}
}

func FuzzOverlongList(f *testing.F) {
	f.Add("cases: [a, 'b', {c: d}]\n- x\n  - y # z")
	f.Fuzz(func(t *testing.T, text string) {
		if line := overlongList([]byte(text), 2); line > strings.Count(text, "\n")+1 {
			t.Errorf("there is no line %d", line)
		}
	})
}

func TestCasesShareAliasedTags(t *testing.T) {
	task, err := ParseTask([]byte("cases: [{id: a, tags: &t [1, 2, 3, 4, 5]}, {id: b, tags: *t}]"))
	testkit.Must(t, err)
	if &task.Cases[0].Tags[0] != &task.Cases[1].Tags[0] {
		t.Error("each case has a copy")
	}
}
