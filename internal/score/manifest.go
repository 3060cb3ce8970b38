package score

import (
	"trapstreet/internal/base/paths"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// maxVariableBytes is Linux's limit on one NAME=value, with its NUL.
const maxVariableBytes = 128 << 10

// Manifest is what a judge is told.
type Manifest struct {
	InputsDir   string      `json:"inputs_dir"`
	ExpectedDir report.Text `json:"expected_dir"`
	OutputsDir  string      `json:"outputs_dir"`
	Run         struct {
		Stdout string `json:"stdout"`
		Stderr string `json:"stderr"`
		Meta   string `json:"meta"`
		// Trajectory is empty when the solution had no conversation, or it was not recorded.
		Trajectory report.Text `json:"trajectory"`
	} `json:"run"`
}

func newManifest(inputsDir, expectedDir string, answer workspace.Step) Manifest {
	m := Manifest{InputsDir: inputsDir, ExpectedDir: report.Text(expectedDir), OutputsDir: answer.Outputs()}
	m.Run.Stdout, m.Run.Stderr, m.Run.Meta = answer.Stdout(), answer.Stderr(), answer.Meta()
	if paths.Exists(answer.Trajectory()) {
		m.Run.Trajectory = report.Text(answer.Trajectory())
	}
	return m
}

func fitsInVariable(name string, valueBytes int64) bool {
	return int64(len(name)+len("="))+valueBytes < maxVariableBytes
}
