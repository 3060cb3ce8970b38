// Package env is where a step runs. A Policy declares what steps may read, write and reach. A
// Backend, made from a policy once, opens an Environment for each case, and commands run in that.
//
// Package backends chooses between the host and a sandbox, and caseenv gives a case the container that it brings.
// Code above this package never asks which it has: it asks the Environment where the case's files are.
//
// An Environment lasts until it is closed, and runs any number of commands. The scoring loop keeps
// the solution's open until the case has been judged, so a backend whose state outlives a command,
// as a container's does, can run a verifier on what the solution left.
package env

import (
	"context"

	"trapstreet/internal/env/proc"
	"trapstreet/internal/task"
)

// Backend opens environments that keep to one Policy. It is safe for concurrent use.
type Backend interface {
	Open(context.Context, Files) (Environment, error)
}

// Environment is the place where the steps of one case run.
type Environment interface {
	// Paths says where commands find the case's files.
	Paths() Paths
	// Exec runs a command to its end. Its stdin, stdout and stderr are files of the host.
	Exec(context.Context, proc.Spec) (proc.Result, error)
	// Collect brings what commands have written to the host, as Files.Outputs.
	Collect(context.Context) error
	// Close removes all that is left of the environment.
	Close()
}

// Files are a case's own files, on the host. Steps that belong to no case have none.
type Files struct {
	// Case has its inputs on disk.
	Case task.Case
	// Secret recognises the files that an input must not give away by linking to them.
	Secret func(resolved string) bool
	// Outputs is a folder that does not exist yet.
	Outputs string
	// TempDir takes the environment's own files. It is on the file system of Outputs.
	TempDir string
}

// Failure is an environment's own, for which no step in it is to blame.
type Failure struct{ Cause error }

func (f Failure) Error() string { return "the environment failed: " + f.Cause.Error() }

// Paths are the places of a case's files inside an environment.
type Paths struct {
	Inputs, Outputs string
	// Work is its working folder, if it has one of its own.
	Work string
	// Moved has the places of the policy's Read paths, where those are not at their own.
	Moved map[string]string
}

// Container is an environment with a file system of its own.
type Container interface {
	Environment
	// Put copies a file or folder of the host into it.
	Put(ctx context.Context, from, to string) error
}

// Failed makes an error the environment's, unless the run is being stopped.
func Failed(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return Failure{Cause: err}
}
