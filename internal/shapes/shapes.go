// Package shapes holds the built-in solutions. Each is an ordinary solution that happens to be tp: it is
// given a case and prints an answer, so a run treats it like any program.
package shapes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env"
	"trapstreet/internal/report"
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

// Shape is a built-in solution with its options.
type Shape interface {
	AddFlags(*pflag.FlagSet)
	// Files names what it reads besides a case's inputs, for a solution in this folder.
	Files(dir string) []string
	// Mounts names what it needs of this machine to run anywhere else.
	Mounts(dir string) Mounts
	// Check finds what would make it fail on a case, at no cost.
	Check(Case) error
	// Run answers a case, and returns the exit code.
	Run(context.Context, Case) (int, error)
	// Ending reads how it ended on a case.
	Ending(Exit) Ending

	common() *options
	// validate finds what is wrong with its flags alone.
	validate() error
}

// Mounts are absolute paths of the host, which a shape must be able to read.
type Mounts struct {
	Paths []string
	// Node is the program that runs its agent, if one does.
	Node string
}

// Case is what a shape works on.
type Case struct {
	// Dir is the solution's folder.
	Dir    string
	Inputs filehash.Listing
	// Outputs takes the files that a program changes.
	Outputs string
	// WorkDir is set in a task's own environment. A program then runs there, and not in a copy of the inputs.
	WorkDir        string
	Getenv         func(string) string
	Stdout, Stderr io.Writer
}

// Parse reads a solution's command. It returns nil for one that is not tp shape.
func Parse(command []string) (Shape, error) {
	switch {
	case len(command) < 2 || command[0] != "tp":
		return nil, nil
	case command[1] == "judge":
		return nil, errors.New("tp judge scores answers, and gives none\nput it under judge in traptask.yaml; a solution can be tp shape")
	case command[1] != "shape" && words.DidYouMean(command[1], []string{"shape"}) != "":
		return nil, fmt.Errorf("tp has no command %q\nwrite tp shape", command[1])
	case command[1] != "shape":
		return nil, nil
	}
	// The flags that all shapes have may come before the shape's name.
	common := pflag.NewFlagSet("", pflag.ContinueOnError)
	common.SetOutput(io.Discard)
	common.SetInterspersed(false)
	AddCommonFlags(common)
	_ = common.Parse(command[2:]) // an error is met again below
	name := common.Arg(0)
	shape := map[string]Shape{"direct": &Direct{}, "cmd": &Command{}, "acp": &Agent{}}[name]
	if shape == nil {
		return nil, fmt.Errorf("%q is not a shape\nwrite tp shape direct, tp shape cmd or tp shape acp", name)
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	shape.AddFlags(flags)
	err := flags.Parse(command[2:])
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		flags.VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		err = fmt.Errorf("%w%s", err, words.DidYouMean("--"+unknown.GetSpecifiedName(), names))
	} else if err == nil && flags.NArg() > 1 {
		err = fmt.Errorf("unexpected argument %q", strings.Join(flags.Args()[1:], " "))
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nsee: tp shape %s --help", err, name)
	}
	if agent, isAgent := shape.(*Agent); isAgent && agent.Describe {
		return nil, errors.New("--describe answers no case\nrun that command by itself, and leave the flag out here")
	}
	if err := shape.validate(); err != nil {
		return nil, err
	}
	return shape, nil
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
		Dir: o.dir, Inputs: filehash.List(manifest.InputsDir), Outputs: manifest.OutputsDir, WorkDir: manifest.WorkDir,
		Getenv: os.Getenv, Stdout: stdout, Stderr: stderr,
	}, nil
}
