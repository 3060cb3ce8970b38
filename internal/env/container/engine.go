// Package container starts containers from images, with Docker, podman or bubblewrap. An engine only
// gets an image ready and starts the guest in it. All that happens inside is then the same under each.
package container

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/env/image"
	"trapstreet/internal/env/proc"
)

// The engines.
const (
	Docker     = "docker"
	Podman     = "podman"
	Bubblewrap = "bwrap"
)

// Engines lists them in the order in which they are tried.
var Engines = []string{Docker, Podman, Bubblewrap}

// Engine is a way of starting containers. It is safe for concurrent use.
type Engine interface {
	Name() string
	// Prepare pulls or builds an image.
	Prepare(context.Context, Source) (*image.Image, error)
	// Start returns a running container, which must be closed.
	Start(context.Context, Options) (*Container, error)
}

// Source is an image's reference, or else a folder with a Dockerfile.
type Source struct {
	Reference, Context string
	BuildTimeout       time.Duration
}

// Options describe a container.
type Options struct {
	Image   *image.Image
	Network bool
	// CPUs and MemoryMB are 0 for no limit.
	CPUs     float64
	MemoryMB int64
	// Mounts are read-only, in order. One without a source covers what is at its place with nothing.
	Mounts []Mount
}

// Mount is a file or folder of the host, inside a container.
type Mount struct {
	Source, At string
	// IsDir is needed only where there is no Source.
	IsDir bool
}

// UI takes what an engine has to say.
type UI struct {
	Note, Warn func(string)
}

// Find returns the engine with a name, or for "" the first that works. It clears away what killed runs have left.
func Find(ctx context.Context, name string, ui UI) (Engine, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("a task with environments of its own needs Linux\nuse a Linux machine or virtual machine")
	}
	clearLeftovers(ctx)
	var failures []string
	for _, each := range Engines {
		if name != "" && name != each {
			continue
		}
		engine, err := probe(ctx, each, ui)
		if err == nil || ctx.Err() != nil {
			return engine, ctx.Err()
		}
		failures = append(failures, each+": "+err.Error())
	}
	return nil, fmt.Errorf("the task's environments need a container engine, and none works here\n%s\n"+
		"install Docker, podman, or bubblewrap 0.10 or later", strings.Join(failures, "\n"))
}

func probe(ctx context.Context, name string, ui UI) (Engine, error) {
	program, err := exec.LookPath(name)
	if err != nil {
		return nil, errors.New("it is not on PATH")
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	if name == Bubblewrap {
		engine := bubblewrap{program, ui}
		return engine, engine.probe(ctx)
	}
	_, err = output(ctx, program, "info")
	return &commandLine{name: name, program: program, ui: ui}, err
}

// output runs a program. Its error is the last line that the program printed to stderr.
func output(ctx context.Context, program string, args ...string) ([]byte, error) {
	cmd := proc.Probe(ctx, program, args...)
	stderr := &lastWords{}
	cmd.Stderr, cmd.WaitDelay = stderr, time.Second
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrWaitDelay) { // rootless podman leaves a process behind, with our pipes
		err = nil
	}
	return out, stderr.explain(err)
}

// lastWords keeps the end of what is written to it.
type lastWords struct{ text []byte }

func (w *lastWords) Write(data []byte) (int, error) {
	w.text = append(w.text, data...)
	w.text = w.text[max(len(w.text)-4096, 0):]
	return len(data), nil
}

func (w *lastWords) explain(err error) error {
	lines := strings.Split(strings.TrimSpace(string(w.text)), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" || strings.Contains(line, "--help") })
	if err == nil || len(lines) == 0 {
		return err
	}
	return errors.New(lines[len(lines)-1])
}
