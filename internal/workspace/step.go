package workspace

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/report"
	"trapstreet/internal/report/atif"
	"trapstreet/internal/report/describe"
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

// Calls is the path of the step's list of calls to models, if it made any.
func (s Step) Calls() string { return string(s) + "/calls.jsonl" }

// Trajectory is the path of the step's conversations, if it had any.
func (s Step) Trajectory() string { return string(s) + "/trajectory.json" }

// MaxTrajectoryBytes is more than a recorder writes.
const MaxTrajectoryBytes = 256 << 20

// ReadTrajectory reads a trajectory.json. It returns nil where there is none.
func ReadTrajectory(path string) (*atif.Trajectory, error) {
	text := Head(path, MaxTrajectoryBytes)
	if text.Size == 0 {
		return nil, nil
	}
	t, err := atif.Parse([]byte(text.Text))
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", paths.Short(path), err)
	}
	return t, nil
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

// NoteFailure gives a step that had no proper end its files, and says why in its stderr.
func (s Step) NoteFailure(cause error) error {
	return errors.Join(os.MkdirAll(s.Outputs(), 0o777), appendTo(s.Stdout(), ""), s.Note(cause))
}

// Note adds a line of tp's own to the step's stderr.
func (s Step) Note(cause error) error { return appendTo(s.Stderr(), "\n[trap] "+cause.Error()+"\n") }

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// ReadMeta reads a meta.json.
func ReadMeta(path string) (meta Meta, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &meta)
	}
	return meta, err
}

// CopyTo copies the step's files, and links as links. A step whose folder is gone has nothing to copy.
// The copy shares its files with the original, unless a program will have them, which may write to them.
func (s Step) CopyTo(dest Step, isForProgram bool) error {
	switch {
	case !paths.IsDir(string(s)):
		return nil
	case isForProgram:
		return filecopy.Tree(string(s), string(dest))
	default:
		return filecopy.Share(string(s), string(dest))
	}
}

// NewMeta describes a step that took this long.
func NewMeta(exitCode int, took time.Duration) Meta {
	return Meta{ExitCode: exitCode, Duration: float64(took.Microseconds()) / 1e6}
}

// Metrics reads what a judge or grader printed.
func (s Step) Metrics() (jsonval.Value, error) {
	text, err := os.ReadFile(s.Stdout())
	if err != nil {
		return nil, err
	}
	return jsonval.Clean(text, jsonval.MaxDepth)
}

// ExplainFailure says why a judge or grader gave no result, from what it left in its folder.
func (s Step) ExplainFailure(exitCode int) string {
	how := describe.JudgeExit(exitCode)
	if exitCode != report.ExitNotJSON {
		if line := LastLine(s.Stderr()); line != "" {
			return fmt.Sprintf("%s: %.300s", how, line)
		}
		return how
	}
	text, _ := os.ReadFile(s.Stdout())
	_, err := jsonval.Clean(text, jsonval.MaxDepth)
	syntax, isSyntax := errors.AsType[*jsonval.SyntaxError](err)
	switch {
	case !isSyntax || strings.TrimSpace(string(text)) == "":
		return `printed nothing` + "\n" + `it must print one JSON value, such as {"score": 1}`
	case errors.Is(err, jsonval.ErrTooDeep):
		return how + ": " + jsonval.ErrTooDeep.Error() + "\nprint flatter metrics"
	}
	line := strings.SplitN(string(text), "\n", syntax.Line+1)[syntax.Line-1]
	return fmt.Sprintf("%s; line %d of its stdout is: %.200s\nlogs belong on stderr", how, syntax.Line, strings.TrimSpace(line))
}

// Mask takes the secrets out of the step's files.
func (s Step) Mask(keys *redact.Keys) error {
	return errors.Join(keys.MaskFiles(redact.Answer, string(s)), keys.MaskFiles(redact.Log, s.Stderr()))
}
