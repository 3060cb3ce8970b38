package workspace

import (
	"encoding/json"
	"os"

	"trapstreet/internal/base/jsonval"
)

// Step is the folder of one process: a solution or judge for a case, or the grader.
type Step string

// Stdout is the path of the step's captured stdout.
func (s Step) Stdout() string { return string(s) + "/stdout" }

// Stderr is the path of the step's captured stderr.
func (s Step) Stderr() string { return string(s) + "/stderr" }

// Meta is the path of the step's meta.json.
func (s Step) Meta() string { return string(s) + "/meta.json" }

// Outputs is the folder that a solution writes to.
func (s Step) Outputs() string { return string(s) + "/outputs" }

// Make makes a solution's empty folders.
func (s Step) Make() error {
	if err := os.Mkdir(string(s), 0o777); err != nil {
		return err
	}
	return os.Mkdir(s.Outputs(), 0o777)
}

// Meta is what meta.json holds.
type Meta struct {
	ExitCode int     `json:"exit_code"`
	Duration float64 `json:"duration"`
}

// WriteMeta writes the step's meta.json.
func (s Step) WriteMeta(meta Meta) error {
	return os.WriteFile(s.Meta(), append(jsonval.Of(meta), '\n'), 0o666)
}

// ReadMeta reads a meta.json.
func ReadMeta(path string) (meta Meta, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &meta)
	}
	return meta, err
}
