package plan

import (
	"fmt"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/solvers"
	"trapstreet/internal/solvers/agents"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// openBare gives the sources of a task's bare solutions. Their runs are kept as if the task's
// folder were their own, so that its name stands for them in other commands.
func (pl Planner) openBare(bare workspace.Bare, argument string) (s Sources, err error) {
	if bare.Task == "" || gitsrc.IsSource(argument) { // with any token, which is not stored
		bare.Task = argument
	}
	s = Sources{Argument: argument, ref: config.TaskRef{Source: bare.Task}}
	if gitsrc.IsSource(bare.Task) {
		source, err := gitsrc.Parse(bare.Task)
		if err != nil {
			return s, err
		}
		s.Series.Key = workspace.RemoteKey(source)
		s.ref.Alias = source.FolderName()
		bare.Task = gitsrc.Redact(bare.Task)
	} else {
		if bare.Task, err = taskFolder(bare.Task); err != nil {
			return s, err
		}
		s.Series.Key = workspace.LocalKey(bare.Task)
		s.ref = config.TaskRef{Alias: filepath.Base(bare.Task), Source: bare.Task}
	}
	s.Bare = &bare
	s.Solution = config.NewSolution(bare.Dir, nil, s.ref)
	s.Series.Alias = s.ref.Alias
	s.Series.Workspace, err = workspace.Create(pl.Request.Workspace)
	return s, err
}

func taskFolder(path string) (string, error) {
	dir, err := paths.ResolveDir(task.Folder(path))
	switch {
	case err != nil && paths.Exists(path) && slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path)):
		return "", fmt.Errorf("a task's file is named %s, and this is %s\nrename it; if it is promptfoo's, run: tp import %[2]s DIR", config.TaskFile, path)
	case err != nil && paths.Exists(path):
		return "", fmt.Errorf("%s is a file, and a task is a folder\nif it is a dataset, make a task of it: tp import %[1]s TASK", path)
	case err != nil:
		return "", fmt.Errorf("there is no task at %s\nname a task's folder, or a git source; for a task on a board, tp task show gives that", paths.Short(path))
	case paths.Exists(filepath.Join(dir, config.SolutionFile)) && !isTask(dir):
		return "", fmt.Errorf("%s is a solution, and --model and --cmd go with a task\n"+
			"name the task, or give the solution's matrix a value with --set model=ID", paths.Short(dir))
	}
	return dir, nil
}

func isTask(dir string) bool {
	_, err := task.Load(dir)
	return err == nil || paths.Exists(filepath.Join(dir, config.TaskFile))
}

// storedBare returns the bare solution of the stored run that an argument means, or nil if that run has a trap.yaml.
func (pl Planner) storedBare(argument string) *workspace.Bare {
	if pl.Request.Stored == "" {
		return nil
	}
	if argument == "." {
		argument = ""
	}
	series, err := workspace.Open(pl.Request.Workspace).Locate(argument, pl.Request.Alias())
	if err != nil {
		return nil
	}
	for _, run := range series.Runs() {
		if header, err := run.Header(); err == nil && (pl.Request.Stored == workspace.Latest || pl.Request.Stored == run.ID) {
			return header.Bare
		}
	}
	return nil
}

// withFlags returns the sources of the solution that a variant of the flags describes. A model also learns how to answer for the judge.
func (s Sources) withFlags(options report.Variant) (Sources, error) {
	bare, err := solvers.FromFlags(options, func() (string, error) { return judges.Instruction(s.Task.Judge, options["json-schema"] != "") })
	if err != nil {
		return s, err
	}
	if bare.Spec.Traits().NeedsEnvironment && !s.Task.HasEnvironments() {
		return s, fmt.Errorf("--agent %s is for a task whose cases have a task.toml\nfor this one, tp check tries the judge on right and on empty answers", options["agent"])
	}
	s.spec = bare.Spec
	s.Solution = config.NewSolution(s.Bare.Dir, bare.Args, s.ref)
	s.Solution.Variant = options
	s.Solution.Profile = bare.Profile
	return s, nil
}

// pairAgents leaves out an agent with another maker's model, as long as both are in some other pair.
// So two agents, each with its own maker's model, make two runs and not four.
func (pl Planner) pairAgents(variants []report.Variant) []report.Variant {
	suits := func(v report.Variant) bool {
		agent, err := agents.Named(v["agent"])
		return err != nil || agent.Suits(v["model"])
	}
	isPaired := func(v report.Variant, name string) bool {
		return slices.ContainsFunc(variants, func(other report.Variant) bool { return other[name] == v[name] && suits(other) })
	}
	return slices.DeleteFunc(slices.Clone(variants), func(v report.Variant) bool {
		leftOut := !suits(v) && isPaired(v, "agent") && isPaired(v, "model")
		if leftOut {
			pl.UI.Note(fmt.Sprintf("%s is not run with %s, which is another maker's model", v["agent"], v["model"]))
		}
		return leftOut
	})
}

// OfStoredRun returns the sources of a stored run: its own if it is bare, and otherwise those of the solution that made it, if that is open.
func (pl Planner) OfStoredRun(run workspace.RunDir, open []Sources) (_ Sources, isKnown bool, err error) {
	header, _ := run.Header()
	if i := slices.IndexFunc(open, func(s Sources) bool { return s.Series.Key == run.Key }); i >= 0 {
		s, err := open[i].OnTask(run.Alias)
		return s, true, err
	}
	if header.Bare == nil {
		return Sources{}, false, nil
	}
	s, err := pl.openBare(*header.Bare, paths.Short(header.Bare.Task))
	return s, true, err
}
