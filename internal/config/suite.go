package config

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
)

// suiteDepth is how far below a task's folder its cases in Harbor's format may lie.
const suiteDepth = 3

// HasEnvironments reports whether the task's cases are in Harbor's format.
func (t *Task) HasEnvironments() bool { return len(t.Cases) > 0 && t.Cases[0].Harbor != nil }

// IsScored reports whether the task has a judge, or verifiers.
func (t *Task) IsScored() bool { return t.Judge != nil || t.HasEnvironments() }

// HarborFolders finds the folders with a task.toml: "." alone, or else those below it. Folders lists those in one.
func HarborFolders(has func(name string) bool, folders func(dir string) []string) (found []string) {
	var search func(dir string, depth int)
	search = func(dir string, depth int) {
		if has(path.Join(dir, HarborFile)) {
			found = append(found, dir)
			return
		}
		for _, name := range folders(dir) {
			if depth < suiteDepth && !strings.HasPrefix(name, ".") && name != "node_modules" {
				search(path.Join(dir, name), depth+1)
			}
		}
	}
	search(".", 0)
	return found
}

// Case returns the entry of the case in one of those folders, of a task whose own folder has a name. A whole
// repository has none, as each clone may have another.
func (h *Harbor) Case(folder, taskName string) CaseEntry {
	if folder == "." {
		folder = cmp.Or(taskName, h.Name[strings.LastIndexByte(h.Name, '/')+1:], "task")
	}
	return CaseEntry{ID: folder, Description: h.Description, Tags: h.Tags, Pos: Pos{File: path.Join(h.Dir, HarborFile)}, Harbor: h}
}

// loadSuite returns nil for a folder that has no case in Harbor's format.
func loadSuite(dir string) *Task {
	hasIn := func(dir string) func(string) bool {
		return func(name string) bool { return paths.Exists(filepath.Join(dir, name)) }
	}
	task, name := NewTask(dir), filepath.Base(dir)
	if hasIn(dir)(".git") {
		name = ""
	}
	var deepest []string
	folders := func(below string) []string { // which is asked only of a folder without a task.toml
		if strings.Count(below, "/") == suiteDepth-1 {
			deepest = append(deepest, filepath.Join(dir, below))
		}
		if has := hasIn(filepath.Join(dir, below)); has(InstructionFile) && has("tests") {
			task.Warnings = append(task.Warnings, Pos{File: filepath.Join(dir, below)}.Problem("this folder has no %s, so it is no case", HarborFile))
		}
		return paths.Folders(filepath.Join(dir, below))
	}
	for _, folder := range HarborFolders(hasIn(dir), folders) {
		caseDir := filepath.Join(dir, folder)
		text, err := textfile.Read(filepath.Join(caseDir, HarborFile), MaxHarborBytes)
		h := ParseHarbor(caseDir, text, hasIn(caseDir))
		if err != nil {
			h.Problem = new(Pos{File: filepath.Join(caseDir, HarborFile)}.Problem("%v", withoutPath(err)))
		}
		task.Cases = append(task.Cases, h.Case(folder, name))
	}
	if len(task.Cases) == 0 {
		return nil
	}
	task.warnOfCasesBelow(deepest)
	return task
}

// warnOfCasesBelow names the first case under each folder, as the score would leave those out without a word.
func (t *Task) warnOfCasesBelow(folders []string) {
	for _, folder := range folders {
		_ = filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Name() != HarborFile {
				return nil
			}
			t.Warnings = append(t.Warnings, Pos{File: file}.Problem(
				"this case is more than %d folders down, so it is left out\nmove it up, or run %s as a task", suiteDepth, paths.Short(folder)))
			return filepath.SkipAll
		})
	}
}
