package caseenv

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/env/container"
	"trapstreet/internal/env/guest"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/task"
)

// Places that Harbor's format fixes.
const (
	TestsDir     = "/tests"
	VerifierLogs = "/logs/verifier"
	artifactsDir = "/logs/artifacts"
)

// Running is a container that was made as a case describes it.
type Running struct {
	*container.Container
	Spec *task.Container
	// vars, user and workdir are those of a command that says nothing else.
	vars          env.Vars
	user, workdir string
	passed        env.Vars
}

// Start returns a container that shows nothing of the host.
func (s *Images) Start(ctx context.Context, c task.Case, spec *task.Container) (*Running, error) {
	return s.start(ctx, c, spec, nil)
}

// start returns a container once it is healthy, with these folders new and empty.
func (s *Images) start(ctx context.Context, c task.Case, spec *task.Container, mounts []container.Mount, folders ...string) (*Running, error) {
	ready, err := s.await(ctx, c, spec)
	if err != nil {
		return nil, err
	}
	started, err := s.engine.Start(ctx, container.Options{
		Image: ready, Network: spec.Network && !s.setting.Offline, CPUs: spec.CPUs, MemoryMB: spec.MemoryMB, Mounts: mounts,
	})
	if err != nil {
		return nil, err
	}
	r := &Running{
		Container: started, Spec: spec, vars: env.Merge(started.Env, ready.Config.Env), user: ready.Config.User,
		workdir: paths.From(cmp.Or(ready.Config.WorkingDir, "/"), spec.Workdir), passed: s.setting.Passed,
	}
	err = r.SetUp(ctx, guest.Setup{Folders: append(folders, VerifierLogs, artifactsDir, "/logs/agent")})
	if err == nil && ready.Platform != "" {
		err = r.checkEmulation(ctx, ready.Platform)
	}
	if err == nil && spec.Upload != "" {
		err = r.Put(ctx, filepath.Join(c.Env.Dir, spec.Upload), r.workdir)
	}
	if err == nil && len(ready.Config.Entrypoint) > 0 {
		err = r.enter(ctx, ready.Config.Entrypoint)
	}
	for _, check := range []*task.Healthcheck{ofImage(ready.Config.Healthcheck), spec.Healthcheck} {
		if err == nil && check != nil {
			err = r.awaitHealth(ctx, check)
		}
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Running) checkEmulation(ctx context.Context, platform string) error {
	code, err := r.Run(ctx, r.command([]string{"/bin/sh", "-c", ":"}, "", nil, nil), io.Discard, io.Discard)
	if err == nil && code != 0 {
		err = fmt.Errorf("its image is for %s, which this machine cannot emulate\ninstall qemu-user-static, or add --build to use the case's Dockerfile", platform)
	}
	return err
}

// command gives arguments the container's variables, and then those of a step. Templates are filled from the step's.
func (r *Running) command(args []string, user string, own map[string]string, step env.Vars) guest.Command {
	given := env.Merge(r.passed, step)
	vars := env.Merge(r.vars, env.Fill(r.Spec.Env, given), step, env.Fill(own, given))
	return guest.Command{Args: args, Env: vars, Dir: r.workdir, User: cmp.Or(user, r.user)}
}

// enter runs the image's entry point, which may start services, and waits until that hands over to its command.
func (r *Running) enter(ctx context.Context, entrypoint []string) error {
	const ready = "/dev/shm/.tp-entered"
	command := r.command(slices.Concat(entrypoint, []string{"sh", "-c", ": > " + ready + "; exec sleep 2147483647"}), "", nil, nil)
	command.Ready = ready
	var said bytes.Buffer
	code, err := r.Run(ctx, command, io.Discard, &said)
	if err == nil && code != 0 {
		err = fmt.Errorf("the image's entry point failed: %s", strings.TrimSpace(said.String()))
	}
	return err
}

// Shell runs one of the task's own command lines, and says how it failed.
func (r *Running) Shell(ctx context.Context, script, user string, timeout time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// Harbor's tasks are written for bash.
	args := []string{"sh", "-c", `if command -v bash >/dev/null; then exec bash -c "$0"; else eval "$0"; fi`, script}
	var said firstWords
	switch code, err := r.Run(limited, r.command(args, user, nil, nil), &said, &said); {
	case err != nil || ctx.Err() != nil:
		return cmp.Or(ctx.Err(), err)
	case limited.Err() != nil:
		return fmt.Errorf("%.100q timed out", script)
	case code != 0:
		return fmt.Errorf("%.100q exited %d: %s", script, code, strings.Join(strings.Fields(string(said)), " "))
	default:
		return nil
	}
}

type firstWords []byte

func (w *firstWords) Write(data []byte) (int, error) {
	*w = append(*w, data[:min(len(data), 300-len(*w))]...)
	return len(data), nil
}

// Verify runs a verifier's command, with its stdout going to its stderr.
func (r *Running) Verify(ctx context.Context, spec proc.Spec, phase task.Phase) (proc.Result, error) {
	command := r.command(spec.Args, phase.User, phase.Env, spec.Env)
	command.Last = true // or what is left could change the reward before it is read
	return r.exec(ctx, spec, command, true)
}

// exec runs a step's command, whose way to the proxy lasts only as long as it does.
func (r *Running) exec(ctx context.Context, spec proc.Spec, command guest.Command, oneStream bool) (proc.Result, error) {
	r.LeadTo(spec.Proxy)
	defer r.LeadTo("")
	for i := 0; i < len(command.Env) && spec.Proxy != ""; i++ {
		command.Env[i] = strings.ReplaceAll(command.Env[i], "//"+spec.Proxy+"/", "//"+r.Address+"/")
	}
	var failure error
	result, err := proc.Call(ctx, spec, func(limited context.Context, stdout, stderr io.Writer) (code int) {
		if oneStream {
			stdout = stderr
		}
		code, failure = r.Run(limited, command, stdout, stderr)
		return code
	})
	if ctx.Err() != nil { // even what exits 0 at that was stopped before its end
		return result, ctx.Err()
	}
	return result, cmp.Or(err, env.Failed(ctx, failure))
}
