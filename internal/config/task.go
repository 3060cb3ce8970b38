package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
)

// TaskFile is the name of a task's configuration.
const TaskFile = "traptask.yaml"

// ImportFile is where tp import notes the dataset that a task came from.
const ImportFile = "import.json"

// ImportedFile is where it notes what it wrote for each case. It lies among the expected files, as a short answer can be found from its hash.
const ImportedFile = "imported.tsv"

// RowFile is where it keeps the other columns of a case's row, among its expected files.
const RowFile = "row.json"

// MaxCases limits the cases of a task.
const MaxCases = 1_000_000

// TaskManifestVar is where a judge and a grader find their manifest, unless they name another.
const TaskManifestVar = "TRAPTASK_MANIFEST"

var (
	judgeDefaults  = Command{Timeout: 300 * time.Second, ManifestVar: TaskManifestVar}
	graderDefaults = Command{Timeout: 120 * time.Second, ManifestVar: TaskManifestVar}
)

// TaskKeys are those of a traptask.yaml.
var TaskKeys = []string{"cases", "name", "dirs", "judge", "grader", "setup_cmd", "declared_outputs", "direction", "checks", "site_runs"}

// Task is a traptask.yaml.
type Task struct {
	TaskSettings
	// Cases leaves out the skipped ones, which are in Skipped.
	Cases, Skipped []CaseEntry
}

// TaskSettings is all that a traptask.yaml says besides its cases.
type TaskSettings struct {
	// Dir is absolute, with links resolved. It is empty for a task that is not on disk.
	Dir  string
	Name string
	// Inputs and Expected are the folders of cases, as the file gives them.
	Inputs, Expected string
	// Judge and Grader are nil when the task has none.
	Judge, Grader *Command
	Setup         Setup
	Direction     report.Direction
	// Checks are those of every case. HasChecks is also set where only cases have any.
	Checks    []Check
	HasChecks bool
	// SiteRuns is nil unless a server is to run solutions itself.
	SiteRuns *model.SiteRuns

	Warnings      Problems
	checkCommands []*Command
}

// CaseEntry is one entry of a task's cases.
type CaseEntry struct {
	ID          string
	Description string
	Tags        []string
	// Inline is nil for a case whose inputs are in a folder.
	Inline *Inline
	// Checks leaves out those of every case.
	Checks []Check
	Pos    Pos
}

// LoadTask reads the traptask.yaml in a folder.
func LoadTask(dir string) (*Task, error) {
	d, err := readDocument(filepath.Join(dir, TaskFile))
	if err != nil {
		return nil, err
	}
	task := d.task(dir)
	return task, d.err()
}

// ParseTask reads the text of a traptask.yaml that is not on disk.
func ParseTask(raw []byte) (*Task, error) {
	d, err := decodeDocument(TaskFile, raw)
	if err != nil {
		return nil, err
	}
	task := d.task("")
	return task, d.err()
}

// NewTask returns a task with the defaults and no cases.
func NewTask(dir string) *Task {
	return &Task{TaskSettings: TaskSettings{Dir: dir, Inputs: "inputs", Expected: "expected", Direction: report.HigherIsBetter}}
}

func (d *document) task(dir string) *Task {
	f := d.fields(d.root, TaskFile, TaskKeys...)
	if len(d.problems) > 0 {
		return nil
	}
	ofUnknownKeys := slices.Clone(d.warnings)
	t := NewTask(dir)
	t.Name = d.text(f["name"], "name")
	dirs := d.fields(f["dirs"], "dirs", "inputs", "expected")
	t.Inputs = cmp.Or(d.text(dirs["inputs"], "dirs.inputs"), t.Inputs)
	t.Expected = cmp.Or(d.text(dirs["expected"], "dirs.expected"), t.Expected)
	t.Judge = d.step(f["judge"], "judge", judgeDefaults)
	t.Grader = d.step(f["grader"], "grader", graderDefaults)
	t.Setup = d.setup(f["setup_cmd"])
	t.Checks = d.checks(t, f["checks"], 0)
	t.SiteRuns = d.siteRuns(f["site_runs"])

	switch direction := report.Direction(strings.ToLower(d.text(f["direction"], "direction"))); direction {
	case "", report.HigherIsBetter:
	case report.LowerIsBetter:
		t.Direction = direction
	default:
		d.fail(f["direction"], "direction cannot be %s\nwrite desc when higher scores are better, asc when lower are",
			describe(f["direction"]))
	}

	switch cases := f["cases"]; {
	case isNull(cases):
		d.fail(d.root, "cases is missing\nlist the folders of inputs/, such as: cases: [basic, negatives]")
	case cases.Kind != yaml.SequenceNode:
		d.fail(cases, "cases must be a list, not %s\nstart each case with \"- \"", describe(cases))
	case len(cases.Content) > MaxCases:
		d.fail(cases, "%d cases are more than the limit of 1,000,000\nsplit the task", len(cases.Content))
	default:
		t.Cases = make([]CaseEntry, 0, len(cases.Content))
		for i, node := range cases.Content {
			d.addCase(t, follow(node))
			if cases.Anchor == "" { // a case's nodes take many times the memory of its entry
				cases.Content[i] = nil
			}
		}
	}
	if t.HasChecks {
		d.vetForChecks(t, f, ofUnknownKeys)
	}
	if t.SiteRuns != nil && !t.HasJudge() {
		d.warn(f["site_runs"], "site_runs counts only in the file that names the judge\nput it in the %s of the hidden answers", TaskFile)
	}
	if t.SiteRuns != nil && t.SiteRuns.Deadline.IsZero() && slices.ContainsFunc(t.Cases, CaseEntry.IsFinal) {
		d.fail(f["site_runs"], "some cases are tagged final, and site_runs has no deadline after which they would run\nadd one, or remove the tags")
	}
	t.Warnings = d.warnings
	return t
}

func (d *document) step(node *yaml.Node, name string, defaults Command) *Command {
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		d.fail(node, "%s must be a mapping, not %s\nwrite: %s: {cmd: python3 %s.py}", name, describe(node), name, name)
		return nil
	}
	command := d.command(node, d.fields(node, name, "cmd", "timeout", "manifest_envvar"), defaults)
	return &command
}

func (d *document) addCase(t *Task, node *yaml.Node) {
	var c CaseEntry
	id, skip := node, false
	if node.Kind == yaml.MappingNode {
		f := d.caseFields(t, &c, node)
		c.Description = d.text(f["description"], "description")
		c.Tags = d.texts(f["tags"], "a tag")
		id = f["id"]
		skip = d.boolean(f["skip"], "skip")
	}
	// Not d.text: an id is what was typed, even when that is "null".
	if id == nil || id.Kind != yaml.ScalarNode || id.Value == "" {
		d.fail(node, "this case has no id\nwrite: - id: NAME")
		return
	}
	c.ID, c.Pos = id.Value, d.pos(id)
	if skip {
		t.Skipped = append(t.Skipped, c)
	} else {
		t.Cases = append(t.Cases, c)
	}
}

func (d *document) caseFields(t *Task, c *CaseEntry, node *yaml.Node) (f map[string]*yaml.Node) {
	switch {
	case d.isInline(node):
		f = d.strictFields(node, "a case", CaseKeys...)
		d.inline(t, c, node, f)
	case t.HasChecks:
		f = d.strictFields(node, "a case without input", "id", "description", "tags", "skip", "checks")
	default:
		f = d.fields(node, "a case", "id", "description", "tags", "skip", "checks")
	}
	c.Checks = append(c.Checks, d.checks(t, f["checks"], 0)...)
	return f
}

// HasJudge reports whether the task has a judge, or checks in its place.
func (t *TaskSettings) HasJudge() bool { return t.Judge != nil || t.HasChecks }

// InputsDir is the folder that holds each case's inputs.
func (t *TaskSettings) InputsDir() string { return paths.From(t.Dir, t.Inputs) }

// ExpectedDir is the folder that holds each case's expected files.
func (t *TaskSettings) ExpectedDir() string { return paths.From(t.Dir, t.Expected) }

// Commands returns the judge, the grader and the checks that are programs, as far as the task has them.
func (t *TaskSettings) Commands() []*Command {
	var commands []*Command
	for _, command := range []*Command{t.Judge, t.Grader} {
		if command != nil {
			commands = append(commands, command)
		}
	}
	return append(commands, t.checkCommands...)
}

// Pos is the task's file as a whole.
func (t *TaskSettings) Pos() Pos { return Pos{File: filepath.Join(t.Dir, TaskFile)} }

var parentFolder = lazyregexp.New(`(^|[^\w.])\.\.($|[^\w.])`)

// LeadsUp reports whether a path, or a command, names the folder above.
func LeadsUp(text string) bool { return parentFolder.MatchString(text) }

// IsSelfContained reports whether the task's settings name nothing outside its own folder.
func (t *TaskSettings) IsSelfContained() bool {
	return filepath.IsLocal(t.Inputs) && filepath.IsLocal(t.Expected) && !LeadsUp(t.Setup.Script) &&
		!slices.ContainsFunc(t.Commands(), func(c *Command) bool { return slices.ContainsFunc(c.Args, LeadsUp) })
}

// MainFileFirst orders the names of a case's files, so that its question or its answer comes first.
func MainFileFirst(a, b string) int {
	rank := func(name string) int {
		stem, _, _ := strings.Cut(name, ".")
		return slices.Index([]string{"input", "prompt", "instruction", "answer", "question"}, stem)
	}
	return rank(b) - rank(a)
}
