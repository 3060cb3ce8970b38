// Package scaffold writes a small task and a small solution that run at once, for tp init.
// Nothing is written unless all of it can be, and no file is ever replaced.
package scaffold

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"trapstreet/internal/author"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
)

//go:embed templates
var templates embed.FS

// Languages are those that a new solution can be in. The first is the default.
var Languages = []string{"python", "node", "go", "sh"}

// Starter is what a new solution begins as: a command, the file that it uses, and its model if it has one.
type Starter struct{ command, file, content, model string }

// InLanguage is a small program in one of the Languages.
func InLanguage(language string) Starter { return starters[language] }

// AskingModel is a bare model. Its system prompt suits the task's built-in judge, if the task is a folder that has one.
func AskingModel(id, taskSource string) Starter {
	starter := Starter{command: shellquote.Join("tp", "shape", "direct", "--model", id, "--system-file", "system.txt"), file: "system.txt", model: id}
	if t, err := task.Open(taskSource); err == nil {
		if instruction, _ := judges.Instruction(t.Judge, false); instruction != "" {
			starter.content = instruction + "\n"
		}
	}
	return starter
}

var starters = map[string]Starter{
	"python": {command: "python3 solve.py", file: "solve.py"}, "node": {command: "node solve.cjs", file: "solve.cjs"},
	"go": {command: "go run solve.go", file: "solve.go"}, "sh": {command: "sh solve.sh", file: "solve.sh"},
}

// Files are files to be written, by their paths.
type Files map[string]string

// Write writes all of the files, or none when one of them exists.
func (files Files) Write() error {
	paths := slices.Sorted(maps.Keys(files))
	for _, path := range paths {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists, and tp init never overwrites\nchoose another folder", path)
		}
	}
	for _, path := range paths {
		if err := writeFile(path, files[path]); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o666)
}

func template(name string, fill ...string) string {
	text, _ := fs.ReadFile(templates, "templates/"+name+".tmpl")
	return strings.NewReplacer(fill...).Replace(string(text))
}

// NewTask returns the files of a small task.
func NewTask(dir string) Files {
	files := Files{filepath.Join(dir, config.TaskFile): template("traptask.yaml", "NAME", author.Quoted(author.FolderName(dir)))}
	for i, pair := range [][2]int{{12, 30}, {-7, 4}, {250, 750}, {19, 4}} {
		id := author.CaseID(i + 1)
		files[filepath.Join(dir, "inputs", id, "question.txt")] = fmt.Sprintf("What is %d + %d?\n", pair[0], pair[1])
		files[filepath.Join(dir, "expected", id, "answer.txt")] = fmt.Sprintln(pair[0] + pair[1])
	}
	return files
}

// NewSolution returns the files of a small solution. The task is a git source, or a folder as seen from here.
func NewSolution(dir string, starter Starter, alias, task string) (Files, error) {
	if gitsrc.IsSource(task) {
		source, err := gitsrc.Parse(task)
		if err != nil {
			return nil, err
		}
		task = gitsrc.Redact(task)
		alias = cmp.Or(alias, source.FolderName())
	}
	alias = cmp.Or(alias, author.FolderName(task))
	if !gitsrc.IsSource(task) && !filepath.IsAbs(task) {
		from, errFrom := filepath.Abs(dir)
		to, errTo := filepath.Abs(task)
		relative, err := filepath.Rel(from, to)
		if err := errors.Join(errFrom, errTo, err); err != nil {
			return nil, err
		}
		task = relative
	}
	profile := ""
	if starter.model != "" {
		profile = "\n# Shown with the results. Change it along with --model above.\nprofile:\n  model: " + author.Quoted(starter.model) + "\n"
	}
	return Files{
		filepath.Join(dir, starter.file): cmp.Or(starter.content, template(starter.file)),
		filepath.Join(dir, config.SolutionFile): template("trap.yaml", "PROFILE", profile,
			"NAME", author.Quoted(author.FolderName(dir)), "COMMAND", author.Quoted(starter.command), "ALIAS", author.Quoted(alias), "SOURCE", author.Quoted(task)),
	}, nil
}
