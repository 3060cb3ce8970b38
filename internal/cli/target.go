package cli

import (
	"errors"
	"slices"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/ui"
	"trapstreet/internal/workspace"
)

// target is the arguments that say which runs a command is about.
type target struct {
	solution, workspace, run string
	tasks                    []string
}

func (t *target) addFlags(cmd *cobra.Command) {
	cmd.Flags().Func("task", "the task with this `ALIAS` (default: the first); for a suite, repeat it or write all", func(alias string) error {
		if alias != "" && !slices.Contains(t.tasks, alias) {
			t.tasks = append(t.tasks, alias)
		}
		return nil
	})
	addWorkspaceFlag(cmd, &t.workspace)
	_ = cmd.RegisterFlagCompletionFunc("task", completeTasks)
	cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
}

func addWorkspaceFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVarP(into, "workspace", "w", workspace.DefaultDir, "keep runs and clones in `DIR`")
	_ = cmd.MarkFlagDirname("workspace")
}

func (t *target) addRunFlag(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&t.run, "run", "r", workspace.Latest, "the run with this `ID`, or the latest of a variant such as a model")
	_ = cmd.RegisterFlagCompletionFunc("run", t.completeRuns)
}

// name takes a command's argument, which is a solution or else the id of a run.
func (t *target) name(argument string) {
	if workspace.IsRunID(argument) && !paths.Exists(argument) {
		t.run = argument
	} else {
		t.solution = argument
	}
}

func (t *target) series() (workspace.Series, error) {
	if t.asksForSeveral() {
		return workspace.Series{}, errors.New("this is about one task, and --task names several\ngive it once, with an alias")
	}
	return workspace.Open(t.workspace).Locate(t.solution, t.alias())
}

// alias is that of the one task that is named, or empty.
func (t *target) alias() string {
	if len(t.tasks) != 1 || t.asksForAll() {
		return ""
	}
	return t.tasks[0]
}

func (t *target) asksForAll() bool {
	return slices.Contains(t.tasks, workspace.AllTasks) && len(workspace.Open(t.workspace).RunDirs("", workspace.AllTasks)) == 0
}

func (t *target) asksForSeveral() bool { return len(t.tasks) > 1 || t.asksForAll() }

// ofTasks keeps those of a suite's sides that --task names.
func (t *target) ofTasks(sides workspace.Sides) (workspace.Sides, error) {
	if t.asksForAll() {
		return sides, nil
	}
	return sides.OfTasks(t.tasks)
}

// finished reads the run that the target names.
func (t *target) finished() (ui.StoredRun, error) { return t.read(workspace.RunDir.Report) }

func (t *target) read(reportOf func(workspace.RunDir) (*report.Report, error)) (ui.StoredRun, error) {
	series, err := t.series()
	if err != nil {
		return ui.StoredRun{}, err
	}
	run, err := series.Finished(t.run)
	if err != nil {
		return ui.StoredRun{}, err
	}
	result, err := reportOf(run)
	return t.stored(run, result), err
}

// leading is read, but of the latest variants it takes the best of those that have finished.
func (t *target) leading(reportOf func(workspace.RunDir) (*report.Report, error)) (ui.StoredRun, error) {
	latest, err := t.read(reportOf)
	if err != nil || t.run != workspace.Latest || latest.Report.Run.Variants < 2 {
		return latest, err
	}
	series, _ := t.series() // it has been found
	groups := slices.DeleteFunc(series.Batch(latest.RunDir), func(group []workspace.RunDir) bool {
		return !slices.ContainsFunc(group, workspace.RunDir.Finished)
	})
	sides, err := workspace.ReadSides(groups...)
	if err != nil || len(sides) == 0 {
		return latest, err
	}
	repeats := sides[rank.Standings(sides.Groups())[0].Index]
	last := repeats[len(repeats)-1]
	return t.stored(last.RunDir, last.Report), nil
}

// finishedGroup reads the run that the target names, with its other repeats.
func (t *target) finishedGroup() ([]workspace.FinishedRun, error) {
	series, err := t.series()
	if err != nil {
		return nil, err
	}
	runs, err := series.FinishedGroup(t.run)
	if err != nil {
		return nil, err
	}
	return workspace.ReadFinished(runs)
}

// finishedBatch reads the latest runs of all the variants that ran together. With an id, it reads that variant's alone.
func (t *target) finishedBatch() (groups [][]workspace.FinishedRun, err error) {
	series, err := t.series()
	if err != nil {
		return nil, err
	}
	batch, err := series.FinishedBatch(t.run)
	for i := 0; i < len(batch) && err == nil; i++ {
		groups = append(groups, nil)
		groups[i], err = workspace.ReadFinished(batch[i])
	}
	return groups, err
}

// storedSides adds to runs the way to name them.
func (t *target) storedSides(sides workspace.Sides) [][]ui.StoredRun {
	stored := make([][]ui.StoredRun, len(sides))
	for i, runs := range sides {
		for _, run := range runs {
			stored[i] = append(stored[i], t.stored(run.RunDir, run.Report))
		}
	}
	return stored
}

func (t *target) stored(run workspace.RunDir, result *report.Report) ui.StoredRun {
	finished := workspace.FinishedRun{RunDir: run, Report: result}
	if header, err := run.Header(); err == nil && header.Run.Suite != nil {
		t = &target{solution: t.solution, workspace: t.workspace, tasks: []string{run.Alias}}
		if header.Bare != nil {
			t.solution, t.tasks = paths.Short(header.Bare.Task), nil
		}
	}
	return ui.StoredRun{FinishedRun: finished, Argument: t.solution, Command: func(name string, args ...string) string {
		if series, err := t.series(); err == nil && name != "compare" {
			if latest, _ := series.Finished(workspace.Latest); latest.Dir != run.Dir && slices.Contains(args, "--resume") {
				args = append(args, run.ID)
			} else if (latest.Dir != run.Dir || result.Run.Variants > 1) && name != "run" {
				args = append([]string{"--run", run.ID}, args...)
			}
		}
		return t.command(name, args...)
	}}
}

// command writes a command line about the same solution, task and workspace.
func (t *target) command(name string, args ...string) string {
	line := []string{"tp", name}
	if t.solution != "" && t.solution != "." && name != "compare" {
		line = append(line, gitsrc.Redact(t.solution))
	}
	for _, alias := range t.tasks {
		line = append(line, "--task", alias)
	}
	if t.workspace != workspace.DefaultDir {
		line = append(line, "-w", t.workspace)
	}
	return gitsrc.Redact(shellquote.Join(append(line, args...)...))
}

func completeTasks(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var aliases []string
	if solution, err := config.LoadSolution(firstOr(args, ".")); err == nil {
		for _, ref := range solution.Tasks {
			aliases = append(aliases, ref.Alias)
		}
	}
	return aliases, cobra.ShellCompDirectiveNoFileComp
}

func (t *target) completeRuns(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	t.solution = firstOr(args, "")
	ids := []string{workspace.Latest}
	if series, err := t.series(); err == nil {
		for _, run := range series.Runs() {
			ids = append(ids, run.ID)
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func (t *target) completeCases(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	t.solution = firstOr(args, "")
	var ids []string
	if run, err := t.finished(); err == nil {
		ids = run.Report.CaseIDs()
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
