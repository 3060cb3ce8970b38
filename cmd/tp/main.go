// Command tp runs solutions against tasks, and hosts the leaderboard that ranks them.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"trapstreet/internal/cli"
	"trapstreet/internal/env/proc"
)

// interruption is the signal that ended a command.
type interruption syscall.Signal

func (i interruption) Error() string { return "interrupted" }
func (i interruption) exitCode() int { return 128 + int(i) }

func main() {
	if len(os.Args) == 3 && os.Args[1] == proc.GuardFlag {
		proc.EndSteps(os.Args[2])
		return
	}
	collectSoonerWhenLarge()
	ctx := untilSignalled()
	code := cli.Main(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	if cause, interrupted := errors.AsType[interruption](context.Cause(ctx)); interrupted && code != 0 {
		code = cause.exitCode()
	}
	os.Exit(code)
}

// untilSignalled returns a context that the first signal cancels. A second one kills at once.
func untilSignalled() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A closed pipe, as in "tp run | head", must not end a paid run.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		first := interruption((<-signals).(syscall.Signal))
		cancel(first)
		<-signals
		proc.KillDescendants()
		os.Exit(first.exitCode())
	}()
	return ctx
}
