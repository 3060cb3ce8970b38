// Package solvers holds the kinds of solution. Each is one type in a file of its own, and a row in the table of kinds.
//
// Flags and a trap.yaml both come to a Spec. A plan prepares that once, and the Solver that it gets answers the cases.
package solvers

import (
	"context"
	"time"

	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/solvers/agents"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// Spec describes a solution.
type Spec interface {
	Traits() Traits
	// Files names what it reads besides a case's inputs and the files that its command names, for a solution in this folder.
	Files(dir string) []string
	// Prepare finds what would make it fail on every case, and provides what it needs.
	Prepare(context.Context, Setting) (Prepared, error)
}

// Traits say what a solution does. A plan asks these, and never its kind.
type Traits struct {
	// OwnCode is set when it runs a program that tp does not know, which may load settings from files.
	OwnCode bool
	// ReadsFolder is set when any file in the solution's folder may be part of it.
	ReadsFolder bool
	// Untrusted is set when it runs whatever a model says, and needs nothing in its folder. By default it is then sandboxed, without that folder.
	Untrusted bool
	// AsksModel is set when it can do nothing without one.
	AsksModel bool
	// Model names the one that it asks, once for each case, if it is known to. MaxTokens is any limit on the answer.
	Model     string
	MaxTokens int
	// HidesCost is set when its calls to models are made where the proxy cannot see them.
	HidesCost bool
	// Converses is set when it is told of a conversation's earlier messages.
	Converses bool
	// AutoJobs is set when its cases can run side by side. MostJobs, if set, is where -j auto stops.
	AutoJobs bool
	MostJobs int
	// OnlyAnswers is set when it can change nothing in an environment.
	OnlyAnswers bool
	// NeedsEnvironment is set when it is only for cases that bring their own, and NeedsReference when it runs their reference solutions.
	NeedsEnvironment, NeedsReference bool
}

// Setting is what is the same for all cases of a plan.
type Setting struct {
	// Program is the solution's command, with the folder and the variables that it starts with.
	Program env.Program
	// Stdin names one of each case's inputs, or is empty.
	Stdin string
	// Timeout, if set, overrules the program's and a case's own.
	Timeout   time.Duration
	MaxOutput int64

	// Getenv gives tp's own variables. The program's may lack the keys.
	Getenv    func(string) string
	Installer agents.Installer
	// Cases are those that it will be given.
	Cases []task.Case
	// IsVariant is set for one of a matrix, and IsBare for one that flags describe.
	IsVariant, IsBare bool
	// MayRunInProcess is set where tp itself has all that the program would have, and may do no more.
	MayRunInProcess bool
	// IsConfined is set in a sandbox or a container, where nothing may outlive its case.
	IsConfined bool
	// IsEstimate is set when no case is to run.
	IsEstimate bool
	// UserModel plays any simulated user.
	UserModel string
}

// Prepared is a solver, with what its environment must give it.
type Prepared struct {
	Solver
	Mounts Mounts
	// InProcess is set when it starts no process, and so needs no case on disk.
	InProcess bool
	// HasReadItsFiles is set when no edit can reach it any more.
	HasReadItsFiles bool
}

// Mounts are absolute paths of the host, which a solver must be able to read.
type Mounts struct {
	// Paths are the solution's word. Checked are those that tp has installed or looked at, which a sandbox shows too.
	Paths, Checked []string
	// Named are the files that its command names by paths from the solution's folder.
	Named []string
	// Interpreter is the program that runs its agent or its function, if one does.
	Interpreter string
}

// Solver answers cases, any number at a time, between Start and Close.
type Solver interface {
	Start(context.Context) error
	// Solve leaves what the solution prints in the turn's Step. An error means that the solution did not get its turn.
	Solve(context.Context, Turn) (Answer, error)
	Close()
}

// Turn is a solution's work on one case.
type Turn struct {
	// Case has no expected files.
	Case        task.Case
	Step        workspace.Step
	Environment env.Environment
	Link        meter.Link
	// Vars are those that tell one run of a plan from another.
	Vars env.Vars
	// TempDir is on the file system of Step.
	TempDir string
	// Open gives a part of the work an environment of its own, until done is called.
	Open func(context.Context, task.Case, workspace.Step) (_ task.Case, _ env.Environment, done func(), _ error)
	// AsUser meters some calls apart from the solution's, like a judge's.
	AsUser func(context.Context, func(context.Context, meter.Link)) error

	session *session
}

// Answer is how a solution ended on a case.
type Answer struct {
	proc.Result
	Ending
	// Said is the conversation, if the case is one.
	Said []workspace.Said
}

// stateless is the lifetime of a solver that keeps nothing from one case to the next.
type stateless struct{}

func (stateless) Start(context.Context) error { return nil }
func (stateless) Close()                      {}
