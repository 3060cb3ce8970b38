package solvers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"trapstreet/internal/base/filelock"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/report"
)

// Command is any program as a solution.
type Command struct {
	options
	template, repo, setup string
}

// Help implements Shape.
func (*Command) Help() Help {
	return Help{
		Use:   "cmd --template TEXT",
		Short: "Run any program on the case's question",
		Long: `Run any program in a scratch copy of the case's inputs. The files that it makes
or changes are kept in the case's outputs.

The template is split like a cmd. Then {prompt} becomes the question,
{prompt_file} its path and {repo} the folder of --repo. With neither of the
first two, the question goes to stdin.`,
		Example: "  cmd: tp shape cmd --template 'python3 {repo}/agent.py {prompt}'",
	}
}

// AddFlags implements Shape.
func (p *Command) AddFlags(flags *pflag.FlagSet) {
	p.addFlags(flags)
	flags.StringVar(&p.template, "template", "", "the command line, as `TEXT`")
	alsoSpelled(flags, "template", "cmd")
	flags.StringVar(&p.repo, "repo", "", "the `DIR` that {repo} stands for (default: the solution's)")
	flags.StringVar(&p.setup, "setup", "", "run this `COMMAND` in the folder of --repo before each case")
}

func (p *Command) validate() error {
	if args, err := shellquote.Split(p.template); err != nil || len(args) == 0 {
		return errors.New("the command's template is empty, or has an open quote\n" +
			"write, for example: 'my-agent --ask {prompt}'")
	}
	if args, err := shellquote.Split(p.setup); p.setup != "" && (err != nil || len(args) == 0) {
		return errors.New("--setup is empty, or has an open quote\nwrite, for example: 'npm ci'")
	}
	return nil
}

// Files implements Spec.
func (p *Command) Files(dir string) []string {
	repo, _ := p.repoDir(dir)
	return codeAmong(p.args(repo, "", ""))
}

// Traits implements Spec.
func (p *Command) Traits() Traits { return Traits{OwnCode: true, ReadsFolder: p.names("{repo}")} }

func (p *Command) profile() (report.Profile, error) { return report.Profile{}, nil }

// Prepare implements Spec.
func (p *Command) Prepare(_ context.Context, s Setting) (Prepared, error) {
	prepared := Prepared{Solver: newShapeProcess(p, s)}
	if repo, err := p.repoDir(s.Program.Dir); err == nil && p.usesRepo() {
		prepared.Mounts.Paths = []string{repo}
	}
	return prepared, s.checkVariant(p)
}

var (
	placeholders = []string{"{prompt}", "{prompt_file}", "{repo}"}
	inBraces     = lazyregexp.New(`\{[\w-]{4,}\}`)
)

func (p *Command) check(c Case) error {
	for _, word := range inBraces.FindAllString(p.template, -1) {
		if near := words.Nearest(word, placeholders); near != "" && word != "{print}" && !slices.Contains(placeholders, word) && !strings.Contains(p.template, "$"+word) {
			return fmt.Errorf("%s is not a placeholder\ndid you mean %s?", word, near)
		}
	}
	repo, err := p.repoDir(c.Dir)
	if err == nil && p.setup == "" { // which may make the program
		err = checkProgram(p.args(repo, "", ""), c)
	}
	return cmp.Or(err, p.checkQuestion(c))
}

// Run runs the program in the case's folder.
func (p *Command) Run(ctx context.Context, c Case) (int, error) {
	repo, errRepo := p.repoDir(c.Dir)
	prompt, errPrompt := p.question(c)
	if err := cmp.Or(p.validate(), errRepo, errPrompt); err != nil {
		return ExitConfiguration, err
	}
	return p.untilDeadline(ctx, func(ctx context.Context) (int, error) {
		if err := p.setUp(ctx, c, repo); err != nil {
			return ExitConfiguration, err
		}
		return inFolder(c, func(f *folder) (int, error) { return p.runIn(ctx, c, f, repo, prompt) })
	})
}

// setUp has cases take turns, as they share the folder.
func (p *Command) setUp(ctx context.Context, c Case, repo string) error {
	args, _ := shellquote.Split(p.setup)
	if len(args) == 0 {
		return nil
	}
	setup := newChild(ctx, args, repo, p.scrubbed(c), c)
	setup.Stdout = c.Stderr
	if err := filelock.With(ctx, repo, setup.Run); err != nil {
		setup.killGroup()
		return fmt.Errorf("--setup failed: %w\ntry it by hand in %s", err, repo)
	}
	return nil
}

func (p *Command) runIn(ctx context.Context, c Case, f *folder, repo, prompt string) (int, error) {
	promptPath := c.Inputs.Path(p.promptFile)
	if f.isScratch {
		promptPath = filepath.Join(f.dir, p.promptFile)
	}
	cmd := newChild(ctx, p.args(repo, prompt, promptPath), f.dir, p.scrubbed(c), c)
	cmd.Stdout = c.Stdout
	if !p.names("{prompt}", "{prompt_file}") {
		cmd.Stdin = strings.NewReader(prompt)
	}
	f.watch(c)
	err := cmd.Run()
	if f.isScratch || ctx.Err() != nil { // in an environment, a server that it started may be what the task asks for
		cmd.killGroup()
	}
	switch {
	case ctx.Err() != nil && err != nil: // even if it took the signal for a reason to exit 0
		return ExitDeadline, err
	case cmd.ProcessState != nil:
		return proc.ShellExitCode(cmd.ProcessState), nil
	case errors.Is(err, syscall.E2BIG):
		return ExitConfiguration, errors.New("the question is too long for an argument\n" +
			"use {prompt_file}, or no placeholder for stdin")
	case f.isScratch:
		return ExitConfiguration, fmt.Errorf("%w\nit runs in a scratch folder, so name your own files as {repo}/FILE", err)
	default:
		return ExitConfiguration, fmt.Errorf("%w\nit runs in the task's environment, so name a program of that, or your own as {repo}/FILE", err)
	}
}

func (p *Command) usesRepo() bool { return p.repo != "" || p.setup != "" || p.names("{repo}") }

// repoDir need not exist unless it is used, as an environment may not have the solution's folder.
func (p *Command) repoDir(dir string) (string, error) {
	repo, err := paths.ResolveDir(paths.From(dir, cmp.Or(p.repo, ".")))
	if err != nil && p.usesRepo() {
		return "", fmt.Errorf("--repo: %w", err)
	}
	return repo, nil
}

// args fills the template after splitting it, and in one pass, so that a question is never read as syntax or as a placeholder.
func (p *Command) args(repo, prompt, promptPath string) []string {
	args, _ := shellquote.Split(p.template)
	fill := strings.NewReplacer("{prompt}", prompt, "{prompt_file}", promptPath, "{repo}", repo)
	for i, arg := range args {
		args[i] = fill.Replace(arg)
	}
	return args
}

// names reports whether the template has one of these placeholders.
func (p *Command) names(wanted ...string) bool {
	args, _ := shellquote.Split(p.template)
	return slices.ContainsFunc(wanted, func(each string) bool { return strings.Contains(strings.Join(args, " "), each) })
}

// ending takes the exit code to be the program's, unless the shape could not start that.
func (p *Command) ending(e exit) Ending {
	if message, isOwn := e.ownError(); isOwn && e.Code == ExitConfiguration {
		return Ending{Unasked: message}
	}
	return Ending{}
}
