package solvers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"trapstreet/internal/base/scratch"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/solvers/acp"
	"trapstreet/internal/solvers/agents"
)

// handshakeLimit leaves time for an npx that has to download its agent first.
var handshakeLimit = 2 * time.Minute

// Run starts the agent in the case's folder, asks it the question, and prints its last message.
func (a *Agent) Run(ctx context.Context, c Case) (int, error) {
	if err := cmp.Or(a.validate(), a.check(c)); err != nil {
		return ExitConfiguration, err
	}
	home, remove, err := scratch.New()
	if err != nil {
		return ExitConfiguration, err
	}
	defer remove()
	return a.untilDeadline(ctx, func(ctx context.Context) (int, error) {
		return inFolder(c, func(f *folder) (int, error) { return a.runIn(ctx, c, f, paths.Resolved(home)) })
	})
}

func (a *Agent) runIn(ctx context.Context, c Case, f *folder, home string) (int, error) {
	launch, errLaunch := a.launch(c, home)
	vars, errVars := a.furnish(c, launch, home, f.dir)
	args, err := a.ownCommand(c.Dir), error(nil)
	if a.isPinned() {
		args, err = a.known().Command(a.installed)
	}
	if err := cmp.Or(errLaunch, errVars, err); err != nil {
		return ExitConfiguration, err
	}
	f.watch(c, home)
	client, stop, err := startAgent(ctx, args, f, vars, c)
	if err != nil {
		return ExitConfiguration, fmt.Errorf("cannot start the agent: %w\ncheck that it is installed, and made for this system", err)
	}
	err = a.converse(ctx, c, client, launch, f.dir)
	if code := stop(); errors.Is(err, acp.ErrEnded) {
		err = fmt.Errorf("%w, with exit code %d\nsee its stderr above", err, code)
	}
	return exitCodeOf(err), err
}

// startAgent returns a client, and a function that ends the agent and gives its exit code.
func startAgent(ctx context.Context, args []string, f *folder, vars env.Vars, c Case) (*acp.Client, func() int, error) {
	running, terminate := context.WithCancel(context.WithoutCancel(ctx))
	agent := newChild(running, args, f.dir, vars, c)
	if !f.isScratch { // a server that it started may be what the task asks for
		agent.Cancel = func() error { return agent.Process.Signal(syscall.SIGTERM) }
	}
	stdin, errIn := agent.StdinPipe()
	stdout, printed, errOut := os.Pipe()
	agent.Stdout = printed
	err := cmp.Or(errIn, errOut)
	if err == nil {
		err = agent.Start()
	}
	_ = printed.Close()
	if err != nil {
		terminate()
		return nil, nil, errors.Join(err, stdout.Close())
	}
	exited := make(chan struct{})
	go func() {
		_ = agent.Wait()
		close(exited)
		_ = stdout.SetReadDeadline(time.Now().Add(time.Second)) // a child of its own may hold the pipe open
	}()
	return acp.Connect(stdin, stdout, c.Stderr), func() int {
		// It first gets a moment to read that its turn is cancelled, and then one to leave by itself.
		const moment = 200 * time.Millisecond
		if ctx.Err() != nil {
			time.Sleep(moment)
		}
		_ = stdin.Close()
		defer time.AfterFunc(moment, terminate).Stop()
		<-exited
		terminate()
		if f.isScratch || ctx.Err() != nil {
			agent.killGroup()
		}
		_ = stdout.Close()
		return proc.ShellExitCode(agent.ProcessState)
	}, nil
}

func (a *Agent) converse(ctx context.Context, c Case, client *acp.Client, launch agents.Launch, dir string) error {
	if err := a.shakeHands(ctx, client, launch, dir); err != nil {
		if ctx.Err() != nil {
			_, _ = fmt.Fprintln(c.Stderr, "the agent had not finished the handshake, and was never asked the question")
		}
		return err
	}
	if a.Describe {
		_, err := fmt.Fprintln(c.Stdout, jsonval.Of(client.Options()).Indented())
		return err
	}
	for _, option := range client.Options() {
		_, _ = fmt.Fprintf(c.Stderr, "option: %s=%s\n", option.ID, option.Current)
	}
	question, err := a.question(c)
	if err != nil {
		return err
	}
	answer, err := client.Ask(ctx, question)
	if answer != "" {
		_, errPrint := fmt.Fprintln(c.Stdout, strings.TrimSuffix(answer, "\n"))
		err = cmp.Or(err, errPrint)
	}
	return err
}

func (a *Agent) shakeHands(ctx context.Context, client *acp.Client, launch agents.Launch, dir string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, handshakeLimit, fmt.Errorf(
		"the agent did not finish the handshake within %s\ncheck that it starts in its ACP mode, and waits for no login", words.Seconds(handshakeLimit.Seconds())))
	defer cancel()
	err := client.Open(ctx, acp.Opening{Dir: dir, AuthMethod: launch.AuthMethod, Meta: a.known().SessionMeta})
	if err == nil && a.model != "" && launch.Model != "" {
		err = client.SetModel(ctx, launch.Model)
	}
	for _, setting := range slices.Concat(launch.Options, a.settings) {
		if err == nil {
			err = client.Set(ctx, setting[0], setting[1])
		}
	}
	return err
}

func exitCodeOf(err error) int {
	switch _, notOffered := errors.AsType[acp.NotOffered](err); {
	case err == nil:
		return 0
	case errors.Is(err, acp.ErrRefused):
		return ExitRefused
	case errors.Is(err, acp.ErrCutOff):
		return ExitCutOff
	case errors.Is(err, acp.ErrTurnLimit):
		return ExitTurnLimit
	case notOffered:
		return ExitConfiguration
	default:
		return ExitProvider
	}
}
