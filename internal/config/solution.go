package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// SolutionFile is the name of a solution's configuration.
const SolutionFile = "trap.yaml"

// SolutionManifestVar is where a solution finds its manifest, unless it names another variable.
const SolutionManifestVar = "TRAP_MANIFEST"

var solutionDefaults = Command{Timeout: 600 * time.Second, ManifestVar: SolutionManifestVar}

// SolutionKeys are those of a trap.yaml.
var SolutionKeys = []string{
	"cmd", "tasks", "name", "profile", "matrix", "stdin", "timeout", "setup_cmd", "manifest_envvar", "extra", "jobs", "env_file", "sandbox",
	"cache", "limits", "live", "persistent",
}

// Solution is a trap.yaml.
type Solution struct {
	// Dir is absolute, with links resolved.
	Dir     string
	Name    string
	Profile report.Profile
	Command Command
	// Stdin names a file in each case's inputs.
	Stdin string
	// Persistent has the program started once for each job, and not for each case.
	Persistent bool
	Setup      Setup
	Tasks      []TaskRef
	// Jobs is 0 where it is not given, and may be AutoJobs.
	Jobs    int
	EnvFile string
	Sandbox string
	Cache   string
	Limits  report.Limits
	// Live has runs send their progress to the user's server.
	Live   bool
	Matrix Matrix
	// Variant is set once As has put a combination's values in the placeholders.
	Variant report.Variant

	Warnings Problems
	uses     []use
}

// TaskRef is one entry of a solution's tasks.
type TaskRef struct {
	Alias   string
	Source  string
	CloneTo string
	Pos     Pos
}

// LoadSolution reads the trap.yaml in a folder.
func LoadSolution(dir string) (*Solution, error) {
	dir, err := SolutionDir(dir)
	if err != nil {
		return nil, err
	}
	d, err := readDocument(filepath.Join(dir, SolutionFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missingSolution(dir)
	}
	if err != nil {
		return nil, err
	}
	s := d.solution(dir)
	return s, d.err()
}

// ParseSolution reads the text of a trap.yaml that is not on disk.
func ParseSolution(raw []byte) (*Solution, error) {
	d, err := decodeDocument(SolutionFile, raw)
	if err != nil {
		return nil, err
	}
	s := d.solution("")
	return s, d.err()
}

// NewSolution returns a solution that has no trap.yaml: a command with the defaults, and its one task.
func NewSolution(dir string, args []string, task TaskRef) *Solution {
	command := solutionDefaults
	command.Args = args
	return &Solution{Dir: dir, Command: command, Tasks: []TaskRef{task}}
}

// SolutionDir resolves a solution's folder, given as itself or as its trap.yaml.
func SolutionDir(path string) (string, error) {
	if filepath.Base(path) == SolutionFile {
		path = filepath.Dir(path)
	}
	dir, err := paths.ResolveDir(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w\nname a folder that holds a %s, or a git source", path, paths.Cause(err), SolutionFile)
	}
	return dir, nil
}

func missingSolution(dir string) error {
	remedy := "run tp in a solution's folder, or name one: tp run FOLDER"
	if near := Misnamed(dir, SolutionFile); near != "" {
		remedy = fmt.Sprintf("rename %s to %s", near, SolutionFile)
	} else if paths.Exists(filepath.Join(dir, TaskFile)) {
		remedy = "this folder is a task; add --model ID, or run a solution whose " + SolutionFile + " names it under tasks"
	} else if below, _ := fs.Glob(os.DirFS(dir), "*/"+SolutionFile); len(below) > 0 {
		remedy = "name a solution's folder, such as: " + paths.Short(filepath.Join(dir, filepath.Dir(below[0])))
	}
	return fmt.Errorf("no %s in %s\n%s", SolutionFile, dir, remedy)
}

// Misnamed finds a file in dir that was probably meant to have this name.
func Misnamed(dir, name string) string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if entry.Name() == name+".txt" {
			return entry.Name()
		}
		names = append(names, entry.Name())
	}
	return words.Nearest(name, names)
}

func (d *document) solution(dir string) *Solution {
	f := d.fields(d.root, SolutionFile, SolutionKeys...)
	if len(d.problems) > 0 {
		return nil
	}
	if f["cmd"] == nil && d.hasCommandForEachTask(f["tasks"]) {
		d.warnings = nil
		d.fail(d.root, "this is a first-generation %s, with a cmd under each task, which tp no longer reads\n"+
			"put one cmd at the top, and under tasks only each one's source, as in: tasks: {sum: {source: ../task}}", SolutionFile)
		return nil
	}
	s := &Solution{
		Dir:     dir,
		Name:    d.text(f["name"], "name"),
		Command: d.command(d.root, f, solutionDefaults),
		Stdin:   d.text(f["stdin"], "stdin"),
		Setup:   d.setup(f["setup_cmd"]),
		Jobs:    d.jobs(f["jobs"]),
		EnvFile: d.text(f["env_file"], "env_file"),
		Sandbox: d.sandbox(f["sandbox"]),
		Cache:   d.cache(f["cache"]),
		Matrix:  d.matrix(f["matrix"]),
		uses:    d.uses(f),
	}
	s.Persistent = d.boolean(f["persistent"], "persistent")
	s.Live = d.boolean(f["live"], "live")
	for name, node := range d.fields(f["limits"], "limits", report.LimitNames...) {
		if isNull(node) {
			continue
		}
		if err := s.Limits.Set(name, d.text(node, name)); err != nil {
			d.fail(node, "%v\nwrite, for example: limits: {calls: 20, tokens: 100000, cost_usd: 0.5}", err)
		}
	}
	for _, e := range d.entries(f["profile"], "profile") {
		switch e.key.Value {
		case "model":
			s.Profile.Model = d.texts(e.value, "model")
		case "framework":
			s.Profile.Framework = d.texts(e.value, "framework")
		}
	}
	for _, e := range d.entries(f["tasks"], "tasks") {
		s.Tasks = append(s.Tasks, d.taskRef(e))
	}
	if len(s.Tasks) == 0 {
		d.fail(d.root, "tasks names no task\nadd one, such as: tasks: {sum: {source: ../sum-task}}")
	}
	s.Warnings = d.warnings
	return s
}

func (d *document) hasCommandForEachTask(tasks *yaml.Node) bool {
	isCommand := func(e entry) bool { return e.key.Value == "cmd" }
	return slices.ContainsFunc(d.entries(tasks, "tasks"), func(task entry) bool {
		return task.value.Kind == yaml.MappingNode && slices.ContainsFunc(d.entries(task.value, "a task"), isCommand)
	})
}

// The values of Solution.Sandbox. An empty one leaves the choice to the kind of solution.
const (
	SandboxOff     = "off"
	SandboxOn      = "on"
	SandboxOffline = "offline"
	// SandboxProxyOnly is SandboxOffline, but for calls to models.
	SandboxProxyOnly = "proxy-only"
)

func (d *document) sandbox(node *yaml.Node) string {
	switch {
	case node == nil || isNull(node):
		return ""
	case slices.Contains([]string{SandboxOffline, SandboxProxyOnly}, strings.ToLower(node.Value)):
		return strings.ToLower(node.Value)
	case d.boolean(node, "sandbox"):
		return SandboxOn
	default:
		return SandboxOff
	}
}

// The ways of using the cache. An empty setting leaves the choice to trap.yaml, and there means CacheOff.
const (
	CacheOn   = "on"
	CacheOnly = "only"
	CacheOff  = "off"
)

func (d *document) cache(node *yaml.Node) string {
	switch {
	case node != nil && strings.EqualFold(node.Value, CacheOnly):
		return CacheOnly
	case d.boolean(node, "cache"):
		return CacheOn
	default:
		return ""
	}
}

func (d *document) taskRef(e entry) TaskRef {
	ref := TaskRef{Alias: e.key.Value, Pos: d.pos(e.key)}
	if !filepath.IsLocal(ref.Alias) || filepath.Clean(ref.Alias) != ref.Alias || ref.Alias == "." {
		d.fail(e.key, "task alias %q cannot name a folder\nuse a plain name, such as sum", ref.Alias)
	}
	if e.value.Kind != yaml.ScalarNode {
		f := d.fields(e.value, "a task", "source", "clone_to")
		ref.Source = d.text(f["source"], "source")
		ref.CloneTo = d.text(f["clone_to"], "clone_to")
		if ref.Source != "" {
			ref.Pos = d.pos(f["source"])
		}
	}
	if ref.Source == "" {
		d.fail(e.key, "task %q has no source\nwrite: %s: {source: FOLDER_OR_GIT_URL}", ref.Alias, ref.Alias)
	}
	return ref
}

// Task returns the entry with this alias, or the first for "".
func (s *Solution) Task(alias string) (TaskRef, error) {
	var aliases []string
	for _, ref := range s.Tasks {
		if alias == "" || alias == ref.Alias {
			return ref, nil
		}
		aliases = append(aliases, ref.Alias)
	}
	return TaskRef{}, Pos{File: filepath.Join(s.Dir, SolutionFile)}.Problem(
		"there is no task %q; it has: %s%s", alias, strings.Join(aliases, ", "), words.DidYouMean(alias, aliases))
}

// Path resolves a path that trap.yaml gives relative to itself.
func (s *Solution) Path(path string) string { return paths.From(s.Dir, path) }
