package score

import (
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// maxVariableBytes is Linux's limit on one NAME=value, with its NUL.
const maxVariableBytes = 128 << 10

// Manifest is what a judge is told.
type Manifest struct {
	InputsDir   string        `json:"inputs_dir"`
	ExpectedDir report.Text   `json:"expected_dir"`
	OutputsDir  string        `json:"outputs_dir"`
	Vars        jsonval.Value `json:"vars,omitempty"`
	Run         struct {
		Stdout string `json:"stdout"`
		Stderr string `json:"stderr"`
		Meta   string `json:"meta"`
		// Trajectory is empty when the solution had no conversation, or it was not recorded.
		Trajectory report.Text `json:"trajectory"`
	} `json:"run"`
}

func newManifest(c task.Case, answer workspace.Step) Manifest {
	m := Manifest{InputsDir: c.Inputs.Dir, ExpectedDir: report.Text(c.Expected.Dir), OutputsDir: answer.Outputs()}
	m.Vars = c.Inputs.ManifestVars()
	m.Run.Stdout = answer.Stdout()
	m.Run.Stderr = answer.Stderr()
	m.Run.Meta = answer.Meta()
	m.Run.Trajectory = report.Text(trajectoryOf(answer))
	return m
}

func trajectoryOf(answer workspace.Step) string {
	if !paths.Exists(answer.Trajectory()) {
		return ""
	}
	return answer.Trajectory()
}

// Input is what a built-in judge looks at, when it is started as a program. With no meta file, the solution is taken to have succeeded.
func (m Manifest) Input(getenv func(string) string) judges.Input {
	meta, _ := workspace.ReadMeta(m.Run.Meta)
	input := judges.Input{OutputsDir: m.OutputsDir, Stdout: m.Run.Stdout, Trajectory: string(m.Run.Trajectory), ExitCode: meta.ExitCode, Getenv: getenv}
	if m.InputsDir != "" {
		input.Case.Inputs = task.InFolder(m.InputsDir)
	}
	if m.ExpectedDir != "" {
		input.Case.Expected = task.InFolder(string(m.ExpectedDir))
	}
	return input
}

func fitsInVariable(name string, valueBytes int64) bool {
	return int64(len(name)+len("="))+valueBytes < maxVariableBytes
}
