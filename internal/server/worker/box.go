package worker

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/model"
	"trapstreet/internal/sandbox"
)

// Places in the sandbox. A task is at the same one for setup and for jobs, as a venv needs.
const (
	sourceDir = "/source"
	workDir   = "/work"
	repoDir   = workDir + "/repo"
)

// Limits on a job, besides the operator's.
const (
	mostProcesses  = 256
	mostDiskBytes  = 2 << 30
	mostTempBytes  = 256 << 20
	mostReplyBytes = 64 << 20
)

// taskFault is a failure that another attempt would meet too.
type taskFault string

func (f taskFault) Error() string { return string(f) }

// buildBox shows the system's programs and the operator's uv, Python and Node, and nothing else.
func (w *Worker) buildBox(ctx context.Context, dataDir string) (err error) {
	if w.box, err = sandbox.New(ctx); err != nil {
		return err
	}
	if w.cacheDir, err = filepath.Abs(filepath.Join(dataDir, "grading")); err != nil {
		return err
	}
	if err := os.MkdirAll(w.cacheDir, 0o700); err != nil {
		return err
	}
	home, _ := os.UserHomeDir()
	dirs := []string{}
	for _, tool := range []string{"uv", "python3", "python3.12", "python3.13", "python3.14", "node"} {
		if path, err := exec.LookPath(tool); err == nil {
			resolved, _ := filepath.EvalSymlinks(path)
			dirs = append(dirs, filepath.Dir(path), filepath.Dir(resolved))
		}
	}
	managed, _ := filepath.Glob(filepath.Join(home, ".local/share/uv/python/*/bin"))
	path := []string{sandbox.ToolDir}
	for _, dir := range slices.Concat(dirs, managed, []string{"/usr/local/bin", "/usr/bin", "/bin"}) {
		if !slices.Contains(path, dir) {
			w.box.ShowTools(dir)
			path = append(path, dir)
		}
	}
	w.path = strings.Join(path, ":")
	for name := range strings.FieldsSeq("ld.so.cache alternatives ssl/certs pki " +
		"passwd group localtime resolv.conf hosts nsswitch.conf") {
		w.box.Show("/etc/" + name)
	}
	w.box.Hide(filepath.Dir(w.cacheDir))
	w.box.Scratch("/tmp", mostTempBytes)
	w.box.Scratch("/dev/shm", mostTempBytes)
	w.box.Scratch(workDir, mostDiskBytes)
	return nil
}

// inTask has tp do something in the sandbox, on a writable copy of a version's task.
func (w *Worker) inTask(ctx context.Context, version model.Version, action string, stdin io.Reader) ([]byte, error) {
	prepared, err := w.prepare(ctx, version)
	if err != nil {
		return nil, err
	}
	box := w.box.Clone()
	box.Bind(prepared, sourceDir, false)
	return w.run(ctx, box, action, version.Path, stdin, "")
}

// run keeps the sandbox within its limits. Those on disk hold by themselves, except for a folder
// of the host that it may write to.
func (w *Worker) run(
	ctx context.Context, box *sandbox.Box, action, folder string, stdin io.Reader, written string,
) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, w.Timeout,
		taskFault("it took longer than the limit of "+words.Seconds(w.Timeout.Seconds())))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	cmd := box.Command(ctx, workDir, sandbox.ToolDir+"/tp", InsideCommand, action, filepath.Join(repoDir, folder))
	stdout, stderr := &capped{most: mostReplyBytes}, &capped{most: 1 << 20}
	cmd.Env = []string{"PATH=" + w.path, "HOME=" + workDir + "/home"}
	if !box.Network {
		cmd.Env = append(cmd.Env, "UV_OFFLINE=1")
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdin, stdout, stderr, time.Second
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go w.watch(ctx, cmd.Process.Pid, written, stop)
	err := cmd.Wait()
	switch said := strings.TrimSpace(stderr.kept.String()); {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case stdout.overflowed:
		return nil, taskFault("its results are larger than the limit of 64 MiB")
	case err != nil && cmd.ProcessState.Exited():
		return nil, taskFault(cmp.Or(said[max(len(said)-2000, 0):], err.Error()))
	}
	return stdout.kept.Bytes(), err
}

func (w *Worker) watch(ctx context.Context, pid int, written string, stop context.CancelCauseFunc) {
	for round := 1; ; round++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond):
		}
		var onDisk int64
		if written != "" && round%20 == 0 {
			onDisk = filehash.DiskUse(written)
		}
		switch processes, memory := proc.TreeUse(pid); {
		case processes > mostProcesses:
			stop(taskFault(fmt.Sprintf("it started more than the limit of %d processes", mostProcesses)))
		case memory > w.MemoryBytes:
			stop(taskFault("it used more memory than the limit of " + humanize.IBytes(uint64(w.MemoryBytes))))
		case onDisk > mostDiskBytes:
			stop(taskFault("it wrote more than the limit of 2 GiB"))
		}
	}
}

// capped keeps the start of what it is given, and swallows the rest.
type capped struct {
	kept       bytes.Buffer
	most       int
	overflowed bool
}

func (c *capped) Write(data []byte) (int, error) {
	room := c.most - c.kept.Len()
	c.kept.Write(data[:min(len(data), room)])
	c.overflowed = c.overflowed || len(data) > room
	return len(data), nil
}
