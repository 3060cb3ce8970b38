// Package cli is the command line. Each command has a file, which reads its flags, makes one call into
// a package below, and has ui show the result. Rules live below; what is here is the names of flags,
// the questions asked at a terminal, and the exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"trapstreet/internal/ui/term"
)

// version is set by the release build.
var version = "0.2.0"

// Exit codes. An error that names none is exitUsage.
const (
	exitDeclined = 1
	exitUsage    = 2
	exitBroken   = 3
	exitGate     = 4
	exitBudget   = 5
)

// exitError is an error with an exit code of its own. Without a cause, all has been said already.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string {
	if e.cause == nil {
		return ""
	}
	return e.cause.Error()
}

// app holds what all commands share.
type app struct {
	stdin          *os.File
	stdout, stderr io.Writer
	// out takes results, and log everything else.
	out, log *term.Printer
}

// Main runs a command line and returns its exit code. The caller decides the code of an
// interrupted command, which is never 0 here.
func Main(ctx context.Context, args []string, stdin *os.File, stdout, stderr io.Writer) int {
	a := &app{stdin, stdout, stderr, term.NewPrinter(stdout), term.NewPrinter(stderr)}
	root := a.root()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if err.Error() != "" && ctx.Err() == nil {
		a.log.Error(strings.TrimSpace(err.Error()))
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitUsage
}

// Commands returns the tree of commands, to be described and not run.
func Commands() *cobra.Command { return (&app{}).root() }

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "tp",
		Short:         "Find out which model, prompt or agent is better at your job",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("tp {{.Version}}\n")
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 80 "))
	root.SetFlagErrorFunc(explainFlagError)
	addGroup(root, "Run and read:", a.runCommand(), a.reportCommand(), a.runsCommand(), a.compareCommand(),
		a.viewCommand(), a.rejudgeCommand(), a.mergeCommand(), a.pricesCommand(), a.cleanCommand())
	addGroup(root, "Write:", a.initCommand(), a.importCommand(), a.checkCommand(), a.judgeCommand(),
		a.shapeCommand(), a.schemaCommand())
	addGroup(root, "Share:", a.authCommand(), a.submitCommand(), a.leaderboardCommand(), a.taskCommand(), a.teamCommand(), a.syncCommand())
	addGroup(root, "Host:", a.serveCommand(), a.workerCommand(), a.adminCommand(), a.insideCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// parent groups commands. Unlike cobra's default, it fails on a subcommand that it lacks.
func parent(name, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, RunE: func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		return fmt.Errorf("%s has no command %q\nsee: %s --help", cmd.CommandPath(), args[0], cmd.CommandPath())
	}}
	cmd.AddCommand(children...)
	return cmd
}
