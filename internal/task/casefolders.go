package task

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
)

// caseDepth is how far below a task's folder its cases in Harbor's format may lie.
const caseDepth = 3

// IsCaseFolder reports whether a folder is a case that brings its own environment.
func IsCaseFolder(dir string) bool { return paths.Exists(filepath.Join(dir, harborFile)) }

// HarborInputs says where the inputs of such a case are, given the folder of its task: in which folder below that, and in which
// of its entries. The first entry is the question.
func HarborInputs(taskDir, caseID string) (folder string, entries []string) {
	if IsCaseFolder(taskDir) {
		return ".", harborInputs
	}
	return caseID, harborInputs
}

// findHarborCases adds the cases in Harbor's format: the task's folder itself, or else those below it.
func (t *Task) findHarborCases(files tree) {
	var warnings config.Problems
	var search func(folder string, depth int)
	search = func(folder string, depth int) {
		has := func(name string) bool { return files.has(path.Join(folder, name)) }
		if has(harborFile) {
			t.Cases = append(t.Cases, t.readHarbor(files, folder))
			return
		}
		if has(instructionFile) && has("tests") {
			warnings = append(warnings, t.posOf(folder).Problem("this folder has no %s, so it is no case", harborFile))
		}
		if depth == caseDepth {
			warnings = append(warnings, t.caseBelow(files, folder)...)
			return
		}
		for _, name := range files.folders(folder) {
			if !strings.HasPrefix(name, ".") && name != "node_modules" {
				search(path.Join(folder, name), depth+1)
			}
		}
	}
	search(".", 0)
	t.Warnings = warnings
}

// caseBelow names the first case under a folder, as the score would leave those out without a word.
func (t *Task) caseBelow(files tree, folder string) config.Problems {
	file := files.find(folder, harborFile)
	if file == "" {
		return nil
	}
	return config.Problems{t.posOf(file).Problem("this case is more than %d folders down, so it is left out\nmove it up, or run %s as a task",
		caseDepth, t.posOf(folder))}
}

func (t *Task) posOf(name string) config.Pos { return config.Pos{File: filepath.Join(t.Dir, name)} }

func (t *Task) readHarbor(files tree, folder string) Case {
	file := path.Join(folder, harborFile)
	text, err := files.read(file, maxHarborBytes)
	h := parseHarbor(filepath.Join(t.Dir, folder), text, func(name string) bool { return files.has(path.Join(folder, name)) })
	if err != nil {
		h.Problem = new(t.posOf(file).Problem("%v", paths.Cause(err)))
	}
	id := folder
	if folder == "." {
		id = cmp.Or(files.name(), h.Name[strings.LastIndexByte(h.Name, '/')+1:], "task")
	}
	return Case{
		CaseEntry: config.CaseEntry{ID: id, Description: h.Description, Tags: h.Tags, Pos: t.posOf(file)},
		Env:       &h.Environment,
		Verifier:  &h.Verifier,
	}
}
