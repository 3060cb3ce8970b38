package worker

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/env/backends"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/wire"
	"trapstreet/internal/workspace"
)

// Places in the sandbox. A task is at the same one for setup and for jobs, as a venv needs.
const (
	sourceDir = "/source"
	workDir   = "/work"
	repoDir   = workDir + "/repo"
	// questionsDir takes the task's questions.
	questionsDir = "/questions"
)

// Limits on a job, besides the operator's.
const (
	mostProcesses  = 256
	mostDiskBytes  = 2 << 30
	mostTempBytes  = 256 << 20
	mostReplyBytes = wire.MaxReportBytes
)

// taskFault is a failure that another attempt would meet too.
type taskFault string

func (f taskFault) Error() string { return string(f) }

// toolDirs finds the operator's uv, Python and Node. With the system's folders, they are a job's PATH.
func toolDirs() (dirs []string) {
	var found []string
	for _, tool := range []string{"uv", "python3", "python3.12", "python3.13", "python3.14", "node"} {
		if path, err := exec.LookPath(tool); err == nil {
			found = append(found, filepath.Dir(path), filepath.Dir(paths.Resolved(path)))
		}
	}
	home, _ := os.UserHomeDir()
	managed, _ := filepath.Glob(filepath.Join(home, ".local/share/uv/python/*/bin"))
	for _, dir := range slices.Concat(found, managed, []string{"/usr/local/bin", "/usr/bin", "/bin"}) {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// policy lets a job see the system's programs, the operator's tools and these mounts, and nothing else.
func (w *Worker) policy(mounts ...env.Mount) env.Policy {
	policy := env.Policy{
		Read: env.SystemFiles(), Tools: w.tools, Mounts: mounts,
		Scratch: []env.Scratch{
			{At: "/tmp", Bytes: mostTempBytes}, {At: "/dev/shm", Bytes: mostTempBytes}, {At: workDir, Bytes: mostDiskBytes},
		},
		Hide:   func(func(string) bool) []string { return []string{filepath.Dir(w.cacheDir)} },
		Limits: proc.Limits{Processes: mostProcesses, MemoryBytes: w.MemoryBytes, DiskBytes: mostDiskBytes},
	}
	for _, mount := range mounts {
		if mount.Writable { // the limits of scratch folders hold by themselves
			policy.Limits.Folders = append(policy.Limits.Folders, mount.Source)
		}
	}
	return policy
}

// inTask has tp do something in the sandbox, on a writable copy of a version's task. Stdin names a file, or is empty.
func (w *Worker) inTask(ctx context.Context, version model.Version, action, stdin string) ([]byte, error) {
	prepared, err := w.prepare(ctx, version)
	if err != nil {
		return nil, err
	}
	return w.run(ctx, w.policy(env.Mount{Source: prepared, At: sourceDir}), action, version.Path, stdin)
}

// run starts tp under a policy, and returns what it printed.
func (w *Worker) run(ctx context.Context, policy env.Policy, action, folder, stdin string) ([]byte, error) {
	return w.exec(ctx, policy, proc.Spec{Args: []string{"tp", InsideCommand, action, filepath.Join(repoDir, folder)}, Dir: workDir, Stdin: stdin})
}

// exec is run for any command. The spec has its Args and Dir, and may have Env and Stdin.
func (w *Worker) exec(ctx context.Context, policy env.Policy, spec proc.Spec) ([]byte, error) {
	backend, err := backends.New(ctx, config.SandboxOn, policy)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(w.cacheDir, jobPrefix)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	environment, err := backend.Open(ctx, env.Files{TempDir: dir})
	if err != nil {
		return nil, err
	}
	defer environment.Close()
	vars := env.Vars{"PATH=" + strings.Join(w.tools, ":"), "HOME=" + workDir + "/home"}
	step := workspace.Step(dir)
	if !policy.Network {
		vars = append(vars, "UV_OFFLINE=1")
	}
	spec.Env, spec.Stdout, spec.Stderr = env.Merge(vars, spec.Env), step.Stdout(), step.Stderr()
	spec.Timeout, spec.MaxStdout, spec.MaxStderr = w.Timeout, mostReplyBytes, mostReplyBytes
	result, err := environment.Exec(ctx, spec)
	if overLimit, ok := errors.AsType[proc.OverLimit](err); ok {
		return nil, taskFault(overLimit)
	}
	switch code := result.ExitCode; {
	case err != nil:
		return nil, err
	case code == 0:
		return os.ReadFile(step.Stdout())
	case code == report.ExitTimeout:
		return nil, taskFault("it took longer than the limit of " + words.Seconds(w.Timeout.Seconds()))
	case code == report.ExitOutputLimit:
		return nil, taskFault("its results are larger than the limit of 160 MiB")
	case code < 0:
		return nil, errors.New("the sandbox " + describe.Exit(code))
	default:
		return nil, taskFault(cmp.Or(strings.TrimSpace(workspace.Tail(step.Stderr(), 2000).Text), "it "+describe.Exit(code)))
	}
}
