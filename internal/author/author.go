// Package author holds what the tools for writing tasks share. The tools are below it: scaffold
// writes a first task or solution, dataset and promptfoo turn a table or a config into one, check looks for what would
// make a task's scores meaningless, and schema describes the files to editors.
package author

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
)

// CaseID is the id of the case with this number. It says nothing of the answer.
func CaseID(number int) string { return fmt.Sprintf("case_%04d", number) }

// Quoted writes text as a YAML string, for which JSON's form will do.
func Quoted(text string) string { return string(jsonval.Of(text)) }

// FolderName is the name that a task or solution in this folder gets.
func FolderName(dir string) string {
	absolute, _ := filepath.Abs(dir)
	return filepath.Base(absolute)
}

// Aside names a folder beside dest to build in, so that nothing half made is ever there.
func Aside(dest string) string {
	return filepath.Join(filepath.Dir(dest), fmt.Sprintf(".%s.importing-%d", filepath.Base(dest), os.Getpid()))
}

// MoveIntoPlace makes what was built aside the content of dest, which is not there or is empty.
func MoveIntoPlace(aside, dest string) error {
	if !paths.Exists(dest) {
		return os.Rename(aside, dest)
	}
	entries, err := os.ReadDir(aside)
	for _, entry := range entries { // the empty folder may be the current one
		err = cmp.Or(err, os.Rename(filepath.Join(aside, entry.Name()), filepath.Join(dest, entry.Name())))
	}
	return err
}
