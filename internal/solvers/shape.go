package solvers

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"trapstreet/internal/env"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/report"
	"trapstreet/internal/task"
)

const maxPromptBytes = 32 << 20

// The exit codes of a shape that gives no answer.
const (
	ExitRefused       = 20
	ExitCutOff        = 21
	ExitTurnLimit     = 22
	ExitProvider      = report.ExitProvider
	ExitConfiguration = 24
	ExitDeadline      = report.ExitTimeout
)

// Shape is a built-in solution that is also a command of tp shape, so that it can run wherever a program can.
type Shape interface {
	Spec
	Help() Help
	AddFlags(*pflag.FlagSet)
	// Run answers a case in this process, and returns the exit code.
	Run(context.Context, Case) (int, error)

	common() *options
	// validate finds what is wrong with its flags alone, and check what would make it fail on a case, at no cost.
	validate() error
	check(Case) error
	profile() (report.Profile, error)
	// ending reads how it ended on a case.
	ending(exit) Ending
}

// Help describes a shape's command.
type Help struct{ Use, Short, Long, Example string }

// shapeProcess starts tp shape in each case's environment.
type shapeProcess struct {
	stateless
	Setting
	shape Shape
}

// newShapeProcess writes into the command all that a case needs to know of this machine. That goes into no fingerprint or report.
func newShapeProcess(shape Shape, s Setting, flags ...string) shapeProcess {
	placed := []string{"--solution-dir=" + s.Program.Dir, "--manifest-envvar=" + s.Program.ManifestVar}
	s.Program.Args = slices.Concat(s.Program.Args, placed, flags)
	return shapeProcess{Setting: s, shape: shape}
}

func (p shapeProcess) Solve(ctx context.Context, turn Turn) (Answer, error) {
	result, err := turn.Environment.Exec(ctx, p.spec(turn))
	return Answer{Result: result, Ending: p.shape.ending(exitOf(result, turn.Step))}, err
}

// checkFirstCase tries a shape's options on the first case.
func (s Setting) checkFirstCase(shape Shape) error {
	if len(s.Cases) == 0 {
		return nil
	}
	first := Case{Dir: s.Program.Dir, Inputs: s.Cases[0].Inputs, Getenv: s.Getenv}
	if s.Cases[0].Env != nil {
		first.WorkDir = "/" // whichever it is, it is not here
	}
	if err := shape.check(first); err != nil {
		return s.Program.Pos.Problem("%v", err)
	}
	return nil
}

// checkVariant finds a wrong value, which would otherwise come to light only after the other variants had been paid for.
func (s Setting) checkVariant(shape Shape) error {
	if !s.IsVariant {
		return nil
	}
	return s.checkFirstCase(shape)
}

// Case is what a shape works on.
type Case struct {
	// Dir is the solution's folder.
	Dir    string
	Inputs task.Files
	// Outputs takes the files that a program changes.
	Outputs string
	// WorkDir is set in a task's own environment. A program then runs there, and not in a copy of the inputs.
	WorkDir        string
	Getenv         func(string) string
	Stdout, Stderr io.Writer

	// These are set in tp run's own process.
	link    meter.Link
	session *session
}

// OwnCase returns the case that tp run has started this process for.
func OwnCase(shape Shape, stdout, stderr io.Writer) (Case, error) {
	var manifest env.Manifest
	o := shape.common()
	if json.Unmarshal([]byte(os.Getenv(o.manifestVar)), &manifest) != nil || manifest.InputsDir == "" {
		return Case{}, errors.New(o.manifestVar + " is not set\n" +
			"a shape is the cmd of a trap.yaml, and tp run starts it")
	}
	return Case{
		Dir: o.dir, Inputs: task.InFolder(manifest.InputsDir), Outputs: manifest.OutputsDir, WorkDir: manifest.WorkDir,
		Getenv: os.Getenv, Stdout: stdout, Stderr: stderr, session: newSession(),
	}, nil
}
