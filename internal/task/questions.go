package task

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/model"
)

// Questions are all of a task that running a solution needs, and nothing that judging does.
// As plain files, they can leave the sandbox in which a stranger's task is read.
type Questions struct {
	// Terms is nil for a task that runs nothing on site, which then has no Cases here.
	Terms *model.SiteRuns
	Cases []Case
}

const questionsFile = "questions.json"

type questionList struct {
	Terms *model.SiteRuns
	Cases []config.CaseEntry
}

// WriteQuestions fills an empty folder with those of a task.
func (t *Task) WriteQuestions(dir string) error {
	list := questionList{Terms: t.SiteRuns}
	var cases []Case
	if t.SiteRuns != nil {
		cases = t.List(t.Cases)
	}
	for i, c := range cases {
		entry := config.CaseEntry{ID: c.ID, Tags: c.Tags}
		switch {
		case c.HasSimulatedUser():
			return fmt.Errorf("case %q has a simulated user, which a run on site cannot play", c.ID)
		case c.Inline != nil:
			entry.Inline = &config.Inline{Vars: c.Inline.Vars, Script: c.Inline.Script}
		default:
			if err := t.CopyInputs(c, filepath.Join(dir, strconv.Itoa(i))); err != nil {
				return err
			}
		}
		list.Cases = append(list.Cases, entry)
	}
	return os.WriteFile(filepath.Join(dir, questionsFile), jsonval.Of(list), 0o666)
}

// CopyInputs puts what links lead to in their place, unless that is an expected file.
func (t *Task) CopyInputs(c Case, to string) error {
	if err := os.Mkdir(to, 0o777); err != nil {
		return err
	}
	return c.Inputs.CopyTo(to, t.ExpectedFiles(), filecopy.File)
}

// ExpectedFiles returns a test for a resolved path that holds answers.
func (t *Task) ExpectedFiles() func(resolved string) bool {
	inputs, expected := paths.Resolved(t.InputsDir()), paths.Resolved(t.ExpectedDir())
	return func(path string) bool { return paths.Within(expected, path) && !paths.Within(inputs, path) }
}

// CopyTo gives each file, with links resolved, to put, unless it is secret.
func (f Files) CopyTo(dir string, isSecret func(resolved string) bool, put func(from, to string) error) error {
	for _, file := range f.Files {
		source, dest := paths.Resolved(f.Path(file.Name)), filepath.Join(dir, file.Name)
		if isSecret(source) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(dest), 0o777); err != nil {
			return err
		}
		if err := put(source, dest); err != nil {
			return err
		}
	}
	return nil
}

// ReadQuestions reads what WriteQuestions has written.
func ReadQuestions(dir string) (Questions, error) {
	var list questionList
	text, err := os.ReadFile(filepath.Join(dir, questionsFile))
	if err == nil {
		err = json.Unmarshal(text, &list)
	}
	questions := Questions{Terms: list.Terms}
	for i, entry := range list.Cases {
		if entry.Inline != nil {
			entry.Inline.Expected = nil // which JSON has made null
		}
		c := newCase(entry)
		if entry.Inline == nil {
			c.Inputs = InFolder(filepath.Join(dir, strconv.Itoa(i)))
		}
		questions.Cases = append(questions.Cases, c)
	}
	return questions, err
}
