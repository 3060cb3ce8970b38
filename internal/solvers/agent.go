package solvers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/report"
	"trapstreet/internal/solvers/agents"
)

// Agent is an agent that speaks the Agent Client Protocol, as a solution. Without a command it is the
// pinned agent of its id, which tp installs.
type Agent struct {
	options
	id, command, model, skill string
	// settings are ID and VALUE, in the order given.
	settings [][2]string
	// Describe asks for the agent's options, and not for an answer.
	Describe  bool
	installed agents.Installation
}

// Help implements Shape.
func (*Agent) Help() Help {
	return Help{
		Use:   "acp --agent-id ID --model ID",
		Short: "Have a coding agent work on the case",
		Long: `Have an agent that speaks the Agent Client Protocol work in a scratch copy of
the case's inputs, and print its last message. The files that it makes or
changes are kept in the case's outputs. Whatever it asks to do is granted.

Exit codes: 20 refused, 21 cut off at the output limit, 22 out of turns, 23 an
error of the agent, 24 no key, or a model or option that it lacks, 124 the
deadline.`,
		Example: `  cmd: tp shape acp --agent-id claude-acp --model haiku
  cmd: tp shape acp --agent-cmd 'node {repo}/agent.js' --model small
  tp shape acp --agent-id codex-acp --describe`,
	}
}

// AddFlags implements Shape.
func (a *Agent) AddFlags(flags *pflag.FlagSet) {
	a.addFlags(flags)
	flags.StringVar(&a.id, "agent-id", "", "the agent's `ID`; without --agent-cmd, one of "+strings.Join(agents.IDs(), ", "))
	alsoSpelled(flags, "agent-id", "agent")
	flags.StringVar(&a.command, "agent-cmd", "", "start an agent of your own with this `COMMAND`; {repo} is the solution's folder")
	flags.StringVar(&a.model, "model", "", "the model, by an `ID` that the agent takes")
	flags.Func("option", "set another of the agent's options, as `ID=VALUE`; repeatable", func(text string) error {
		id, value, found := strings.Cut(text, "=")
		a.settings = append(a.settings, [2]string{id, value})
		if !found || id == "" {
			return errors.New("write ID=VALUE")
		}
		return nil
	})
	flags.StringVar(&a.skill, "skill", "", "give claude-acp the skill in this `DIR`")
	flags.BoolVar(&a.Describe, "describe", false, "print the agent's options as JSON, and ask nothing")
	flags.StringVar(&a.installed.Dir, "agent-dir", "", "the `DIR` of the pinned agent, which tp run fills in")
	flags.StringVar(&a.installed.Node, "node", "", "the `PATH` of its Node, which tp run fills in")
	_ = flags.MarkHidden("agent-dir")
	_ = flags.MarkHidden("node")
}

func (a *Agent) isPinned() bool { return a.command == "" }

// known is the zero Agent for an id that is not in the table.
func (a *Agent) known() agents.Agent {
	known, _ := agents.Named(a.id)
	return known
}

func (a *Agent) validate() error {
	_, unknown := agents.Named(a.id)
	switch words, err := shellquote.Split(a.command); {
	case a.isPinned() && a.id == "":
		return errors.New("no agent is named\nadd --agent-id ID, or --agent-cmd COMMAND")
	case a.isPinned() && unknown != nil:
		return fmt.Errorf("%w, or add --agent-cmd", unknown)
	case !a.isPinned() && (err != nil || len(words) == 0):
		return errors.New("--agent-cmd is empty, or has an open quote\nwrite, for example: 'my-agent --acp'")
	case a.model == "" && !a.Describe:
		return errors.New("no model is named\nadd --model ID")
	case a.skill != "" && a.known().SkillsDir == "":
		return errors.New("--skill is only for Claude Code\nadd --agent-id claude-acp, or leave it out")
	}
	return nil
}

// ownCommand is --agent-cmd, split and filled in.
func (a *Agent) ownCommand(dir string) []string {
	args, _ := shellquote.Split(a.command)
	repo, _ := paths.ResolveDir(dir)
	for i, arg := range args {
		args[i] = strings.ReplaceAll(arg, "{repo}", repo)
	}
	return args
}

func (a *Agent) skillDir(dir string) string {
	path, _ := filepath.Abs(paths.From(dir, a.skill))
	return path
}

// Files implements Spec.
func (a *Agent) Files(dir string) []string {
	files := codeAmong(a.ownCommand(dir))
	if a.skill != "" {
		skill := filehash.List(a.skillDir(dir))
		for _, file := range skill.Files {
			files = append(files, skill.Path(file.Name))
		}
	}
	return files
}

// Traits implements Spec.
func (a *Agent) Traits() Traits {
	return Traits{OwnCode: true, AsksModel: true, Untrusted: a.isPinned()}
}

func (a *Agent) profile() (report.Profile, error) {
	known, err := agents.Named(a.id)
	return report.Profile{Model: report.Names{a.model}, Framework: report.Names{known.String()}}, err
}

// Prepare implements Spec. A pinned agent's place goes into the command, so that a case finds it and checks nothing.
func (a *Agent) Prepare(ctx context.Context, s Setting) (Prepared, error) {
	if err := s.checkFirstCase(a); err != nil {
		return Prepared{}, err
	}
	if err := a.Install(ctx, s.Installer); err != nil {
		return Prepared{}, err
	}
	var flags []string
	mounts := Mounts{Interpreter: a.installed.Node}
	if a.isPinned() {
		flags = []string{"--agent-dir=" + a.installed.Dir, "--node=" + a.installed.Node}
		mounts.Checked = append(mounts.Checked, a.installed.Dir)
	}
	if a.skill != "" {
		mounts.Checked = append(mounts.Checked, a.skillDir(s.Program.Dir))
	}
	if strings.Contains(a.command, "{repo}") {
		mounts.Paths = []string{s.Program.Dir}
	}
	return Prepared{Solver: newShapeProcess(a, s, flags...), Mounts: mounts}, nil
}

func (a *Agent) check(c Case) error {
	if a.skill != "" && !paths.Exists(filepath.Join(a.skillDir(c.Dir), "SKILL.md")) {
		return fmt.Errorf("--skill: there is no SKILL.md in %s\nname the skill's own folder", a.skill)
	}
	_, err := a.launch(c, "")
	if !a.isPinned() {
		err = checkProgram(a.ownCommand(c.Dir), c)
	}
	if err == nil && !a.Describe {
		err = a.checkQuestion(c)
	}
	return err
}

// Install provides a pinned agent. One of the user's own needs nothing.
func (a *Agent) Install(ctx context.Context, installer agents.Installer) (err error) {
	if err := a.validate(); err != nil || !a.isPinned() {
		return err
	}
	a.installed, err = installer.Provide(ctx, a.known())
	return err
}

// launch leaves an agent of the user's own as it is, with its own login, unless tp knows it and has a key for it.
func (a *Agent) launch(c Case, home string) (agents.Launch, error) {
	if known := a.known(); known.ID != "" {
		switch launch, err := known.Launch(agents.Options{Model: a.model, Home: home, Getenv: c.Getenv}); {
		case a.isPinned():
			return launch, err
		case err == nil:
			launch.Options = nil // which another version may not have
			return launch, nil
		}
	}
	return agents.Launch{Model: a.model}, nil
}

// furnish writes the agent's settings and its skill, and returns its variables.
func (a *Agent) furnish(c Case, launch agents.Launch, home, dir string) (env.Vars, error) {
	for name, content := range launch.Files {
		path := filepath.Join(home, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return nil, err
		}
	}
	if skill := a.skillDir(c.Dir); a.skill != "" {
		if err := copyListing(filehash.List(skill), filepath.Join(dir, a.known().SkillsDir, filepath.Base(skill))); err != nil {
			return nil, fmt.Errorf("cannot install the skill: %w", err)
		}
	}
	vars, added := a.scrubbed(c), launch.Vars
	if a.isPinned() {
		vars = slices.DeleteFunc(vars, a.known().IsSetting)
		// An environment's home is new for each case already, and may hold what the task is about.
		if c.WorkDir == "" {
			added = slices.Concat(agents.XDGVars(home), []string{"HOME=" + home}, added)
		}
	}
	for _, entry := range added {
		name, value, _ := strings.Cut(entry, "=")
		vars = vars.With(name, value)
	}
	return vars, nil
}

func (a *Agent) ending(e exit) Ending { return endingByCode(e) }
