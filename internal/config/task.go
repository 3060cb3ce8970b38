package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/report"
)

// TaskFile is the name of a task's configuration.
const TaskFile = "traptask.yaml"

// ImportFile is where tp import notes the dataset that a task came from.
const ImportFile = "import.json"

// ImportedFile is where it notes what it wrote for each case. It lies among the expected files, as a short answer can be found from its hash.
const ImportedFile = "imported.tsv"

// MaxCases limits the cases of a task.
const MaxCases = 1_000_000

// TaskManifestVar is where a judge and a grader find their manifest, unless they name another.
const TaskManifestVar = "TRAPTASK_MANIFEST"

var (
	judgeDefaults  = Command{Timeout: 300 * time.Second, ManifestVar: TaskManifestVar}
	graderDefaults = Command{Timeout: 120 * time.Second, ManifestVar: TaskManifestVar}
)

// TaskKeys are those of a traptask.yaml.
var TaskKeys = []string{"cases", "name", "dirs", "judge", "grader", "setup_cmd", "declared_outputs", "direction"}

// Task is a traptask.yaml.
type Task struct {
	// Dir is absolute, with links resolved.
	Dir  string
	Name string
	// Inputs and Expected are the folders of cases, as the file gives them.
	Inputs, Expected string
	// Cases leaves out the skipped ones, which are in Skipped.
	Cases, Skipped []CaseEntry
	// Judge and Grader are nil when the task has none.
	Judge, Grader *Command
	Setup         Setup
	Direction     report.Direction

	Warnings Problems
}

// CaseEntry is one entry of a task's cases.
type CaseEntry struct {
	ID          string
	Description string
	Tags        []string
	Pos         Pos
	// Harbor is set for a case that brings its own environment and verifier.
	Harbor *Harbor
}

// LoadTask reads the task in a folder. Without a traptask.yaml, each folder of inputs is a case, or else each with a task.toml.
func LoadTask(dir string) (*Task, error) {
	d, err := readDocument(filepath.Join(dir, TaskFile))
	if errors.Is(err, fs.ErrNotExist) {
		return discoverTask(dir)
	}
	if err != nil {
		return nil, err
	}
	task := d.task(dir)
	return task, d.err()
}

// OpenTask reads a task that a user has named by its folder or its traptask.yaml.
func OpenTask(path string) (*Task, error) {
	dir, err := paths.ResolveDir(TaskFolder(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w\nname a task's folder", path, withoutPath(err))
	}
	return LoadTask(dir)
}

// TaskFolder returns a task's folder, given that or its file.
func TaskFolder(path string) string {
	if name := filepath.Base(path); name == TaskFile || name == HarborFile {
		return filepath.Dir(path)
	}
	return path
}

// ParseTask reads the text of a traptask.yaml that is not on disk.
func ParseTask(raw []byte) (*Task, error) {
	text, err := textfile.Decode(raw)
	if err != nil {
		return nil, Pos{File: TaskFile}.Problem("%v", err)
	}
	d, err := parseDocument(TaskFile, text)
	if err != nil {
		return nil, err
	}
	task := d.task("")
	return task, d.err()
}

// NewTask returns a task with the defaults and no cases.
func NewTask(dir string) *Task {
	return &Task{Dir: dir, Inputs: "inputs", Expected: "expected", Direction: report.HigherIsBetter}
}

func discoverTask(dir string) (*Task, error) {
	task, here := NewTask(dir), Pos{File: dir}
	near := misnamed(dir, TaskFile)
	for _, name := range paths.Folders(task.InputsDir()) {
		task.Cases = append(task.Cases, CaseEntry{ID: name, Pos: here})
	}
	if len(task.Cases) == 0 || paths.Exists(filepath.Join(dir, HarborFile)) {
		if suite := loadSuite(dir); suite != nil {
			return suite, nil
		}
	}
	switch {
	case len(task.Cases) > MaxCases:
		return nil, here.Problem("inputs has more than the limit of 1,000,000 cases\nsplit the task")
	case len(task.Cases) == 0:
		return nil, here.Problem("this is not a task: it has no %s, and no case folders in inputs/ or with a %s\n"+
			"check the task's source", TaskFile, HarborFile)
	case near != "":
		task.Warnings = Problems{here.Problem("%s is not read, so nothing is scored\nrename it to %s", near, TaskFile)}
	}
	return task, nil
}

func (d *document) task(dir string) *Task {
	f := d.fields(d.root, TaskFile, TaskKeys...)
	if len(d.problems) > 0 {
		return nil
	}
	t := NewTask(dir)
	t.Name = d.text(f["name"], "name")
	dirs := d.fields(f["dirs"], "dirs", "inputs", "expected")
	t.Inputs = cmp.Or(d.text(dirs["inputs"], "dirs.inputs"), t.Inputs)
	t.Expected = cmp.Or(d.text(dirs["expected"], "dirs.expected"), t.Expected)
	t.Judge = d.step(f["judge"], "judge", judgeDefaults)
	t.Grader = d.step(f["grader"], "grader", graderDefaults)
	t.Setup = d.setup(f["setup_cmd"])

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
		f := d.fields(node, "a case", "id", "description", "tags", "skip")
		c.Description, c.Tags = d.text(f["description"], "description"), d.texts(f["tags"], "a tag")
		id, skip = f["id"], d.boolean(f["skip"], "skip")
	}
	// Not d.text: an id is what was typed, even when that is "null".
	if id == nil || id.Kind != yaml.ScalarNode || id.Value == "" {
		d.fail(node, "this case has no id\nwrite: - id: FOLDER_NAME")
		return
	}
	c.ID, c.Pos = id.Value, d.pos(id)
	if skip {
		t.Skipped = append(t.Skipped, c)
	} else {
		t.Cases = append(t.Cases, c)
	}
}

// InputsDir is the folder that holds each case's inputs.
func (t *Task) InputsDir() string { return paths.From(t.Dir, t.Inputs) }

// ExpectedDir is the folder that holds each case's expected files.
func (t *Task) ExpectedDir() string { return paths.From(t.Dir, t.Expected) }

// Commands returns the judge and the grader, as far as the task has them.
func (t *Task) Commands() []*Command {
	var commands []*Command
	for _, command := range []*Command{t.Judge, t.Grader} {
		if command != nil {
			commands = append(commands, command)
		}
	}
	return commands
}

// Pos is the task's file as a whole.
func (t *Task) Pos() Pos { return Pos{File: filepath.Join(t.Dir, TaskFile)} }

// CaseIDs lists the ids of cases.
func CaseIDs(cases []CaseEntry) []string {
	ids := make([]string, len(cases))
	for i, c := range cases {
		ids[i] = c.ID
	}
	return ids
}

var parentFolder = lazyregexp.New(`(^|[^\w.])\.\.($|[^\w.])`)

// LeadsUp reports whether a path, or a command, names the folder above.
func LeadsUp(text string) bool { return parentFolder.MatchString(text) }

// IsSelfContained reports whether the task's settings name nothing outside its own folder.
func (t *Task) IsSelfContained() bool {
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
