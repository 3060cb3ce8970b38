package task

import (
	"os"
	"path/filepath"
	"time"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/config"
)

// Environment is a container that a case brings, with what is kept of the solution's work in it.
type Environment struct {
	// Dir is the case's folder.
	Dir       string
	Container Container
	Agent     Phase
	// ReferenceVars are the variables of the reference solution.
	ReferenceVars map[string]string
	// Collect runs after the agent, and then the Artifacts are kept.
	Collect   []Hook
	Artifacts []Artifact

	// Unsupported names what the case needs and no engine gives it.
	Unsupported []string
	// Problem is set when the case's files are wrong. Only a run that selects the case is refused for it.
	Problem *config.Problem
}

// Question is the file that holds the Instruction.
func (e *Environment) Question() string { return filepath.Join(e.Dir, instructionFile) }

// canaries are the comments that mark a benchmark's files for those who filter training data.
var canaries = lazyregexp.New(`(?i)\A\x{FEFF}?(?:[ \t]*(?:<!--.*canary.*-->|#.*canary.*)[ \t\r]*(?:\n|\z))*(?:[ \t\r]*\n)*`)

// Instruction is the question as a solution gets it, which as in Harbor is without its leading canary lines.
func (e *Environment) Instruction() ([]byte, error) {
	text, err := os.ReadFile(e.Question())
	return WithoutCanaries(text), err
}

// WithoutCanaries cuts them from the start of an instruction.
func WithoutCanaries(text []byte) []byte { return text[len(canaries.Compiled().Find(text)):] }

// TestsDir has the verifier's files.
func (e *Environment) TestsDir() string { return filepath.Join(e.Dir, "tests") }

// ReferenceDir has the reference solution, if there is one.
func (e *Environment) ReferenceDir() string { return filepath.Join(e.Dir, "solution") }

// Verifier is a case's own check: a script that looks at what the solution has left, and writes a reward.
type Verifier struct {
	Phase
	// Separate is its own container. It is nil where it shares the solution's.
	Separate *Container
}

// Container says how to make an environment.
type Container struct {
	// Image is a reference, and Context the case's folder that has a Dockerfile. There is at least one of the two.
	Image, Context string
	BuildTimeout   time.Duration
	// Upload is the case's folder whose files go into the working folder, if there is one.
	Upload string
	// HasTests is set for a verifier's image that holds /tests already.
	HasTests    bool
	CPUs        float64
	MemoryMB    int64
	StorageMB   int64
	Workdir     string
	Env         map[string]string
	Network     bool
	Healthcheck *Healthcheck
}

// Phase is the agent's turn, or the verifier's. A Timeout of 0 leaves the choice to the solution.
type Phase struct {
	Timeout time.Duration
	User    string
	Env     map[string]string
}

// Healthcheck is a shell command that passes once an environment is ready.
type Healthcheck struct {
	Command                                       string
	Interval, Timeout, StartPeriod, StartInterval time.Duration
	Retries                                       int
}

// Hook is a shell command to run in the agent's environment.
type Hook struct {
	Command, User string
	Timeout       time.Duration
}

// Artifact is a file or folder to keep from the agent's environment. Destination is its place among the kept ones.
type Artifact struct {
	Source, Destination string
	Exclude             []string
}
