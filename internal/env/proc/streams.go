package proc

import (
	"os"
	"strconv"
	"syscall"

	"github.com/dustin/go-humanize"

	"trapstreet/internal/report"
)

// streams are a process's three descriptors. They are raw because an os.File costs several
// more system calls, six times a case.
type streams struct{ in, out, err int }

func openStreams(spec Spec) (streams, error) {
	const create = syscall.O_WRONLY | syscall.O_CREAT | syscall.O_TRUNC | syscall.O_APPEND
	var failure error
	open := func(path string, flags int) int {
		fd, err := syscall.Open(path, flags|syscall.O_CLOEXEC, 0o666)
		if err != nil && failure == nil {
			failure = &os.PathError{Op: "open", Path: path, Err: err}
		}
		return fd
	}
	if spec.Stdin == "" {
		spec.Stdin = os.DevNull
	}
	s := streams{open(spec.Stdin, syscall.O_RDONLY), open(spec.Stdout, create), open(spec.Stderr, create)}
	if failure != nil {
		s.close()
	}
	return s, failure
}

func (s streams) close() {
	for _, fd := range []int{s.in, s.out, s.err} {
		if fd >= 0 {
			_ = syscall.Close(fd)
		}
	}
}

func (s streams) overLimit(spec Spec) bool {
	return size(s.out) > spec.MaxStdout || size(s.err) > spec.MaxStderr
}

// cutToLimits returns the size of stdout, and the limit that a stream was cut to, if one was.
func (s streams) cutToLimits(spec Spec) (stdoutBytes, cut int64) {
	if size(s.err) > spec.MaxStderr {
		cut = spec.MaxStderr
		_ = syscall.Ftruncate(s.err, cut)
	}
	stdoutBytes = size(s.out)
	if stdoutBytes > spec.MaxStdout {
		stdoutBytes, cut = spec.MaxStdout, spec.MaxStdout
		_ = syscall.Ftruncate(s.out, cut)
	}
	return stdoutBytes, cut
}

// note adds a line of ours to stderr. The exit code says the same, so failing to is harmless.
func (s streams) note(text string) {
	line := "[trap] " + text + "\n"
	if size(s.err) > 0 {
		line = "\n" + line
	}
	_, _ = syscall.Write(s.err, []byte(line))
}

func size(fd int) int64 {
	var stat syscall.Stat_t
	_ = syscall.Fstat(fd, &stat)
	return stat.Size
}

// settle cuts the output to its limits, and gives a step that was stopped the exit code for that.
func (s streams) settle(spec Spec, result Result, reason stopReason) Result {
	var cut int64
	result.StdoutBytes, cut = s.cutToLimits(spec)
	switch {
	case reason == timedOut:
		result.ExitCode = report.ExitTimeout
		s.note("timed out after " + strconv.FormatFloat(spec.Timeout.Seconds(), 'f', -1, 64) + "s")
	case reason == halted:
		result.ExitCode = report.ExitCaseLimit
		s.note("stopped for passing the limit of " + spec.Halted())
	case cut > 0:
		result.ExitCode = report.ExitOutputLimit
		s.note("stopped for printing more than " + humanize.IBytes(uint64(cut)))
	}
	result.Stopped = reason == timedOut || reason == halted || cut > 0
	return result
}
