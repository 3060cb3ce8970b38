// Package author holds what the tools for writing tasks share. The tools are below it: scaffold
// writes a first task or solution, dataset turns a table into a task, check looks for what would
// make a task's scores meaningless, and schema describes the files to editors.
package author

import (
	"fmt"
	"path/filepath"

	"trapstreet/internal/base/jsonval"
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
