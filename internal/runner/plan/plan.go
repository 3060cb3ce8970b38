// Package plan works out all that a run needs before its first case, and returns it as a Plan.
//
// Planning goes in steps: open the solutions, open each one's task, select cases, and build. Building
// runs the setup commands, finds the programs, lists the cases' files and notes which code is about
// to run. Whatever can be known to be wrong is refused here, before anything is paid for.
package plan

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/env/caseenv"
	"trapstreet/internal/env/host"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/report"
	"trapstreet/internal/score"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// Plan is a solution and a task that are set up and checked. Nothing changes it once it is built,
// and it holds nothing that has to be closed, so the repeats of a run and all their cases share one.
type Plan struct {
	Sources  Sources
	Settings workspace.Settings
	// EnvFile is the dotenv file in use, and Vars what every step starts from.
	EnvFile string
	Vars    env.Vars
	Prices  *prices.Book
	// Cache is config.CacheOn, config.CacheOnly or empty. It and Limits come from the flags, or else from trap.yaml.
	Cache  string
	Limits report.Limits

	Cases []task.Case
	// Unsupported counts the selected cases that are left out, as they cannot run here.
	Unsupported int
	// Shard is nil unless the cases are one share of the selected ones.
	Shard *report.Shard

	// Solver is nil where stored answers are only scored.
	Solver *Solver
	Scorer *score.Scorer
	// Images is nil unless the cases bring their own environments.
	Images *caseenv.Images

	Provenance             report.Provenance
	SolutionCode, TaskCode workspace.Fingerprint
	// Dotenv is the part of the solution that its dotenv files set.
	Dotenv workspace.DotenvSettings
	// Kept are the solution's files that the workspace has a copy of.
	Kept workspace.Kept

	solution, task *side
	// passed are the variables that may go into the cases' own environments.
	passed     env.Vars
	isEstimate bool
}

// Selected returns the cases that the request selects, and of those the ones in its shard.
func (r Request) Selected(t *task.Task) (all, mine []task.Case, err error) {
	all, err = r.Selection.apply(t)
	return all, r.Shard.share(all), err
}

// ForNewRuns plans to run each variant of a solution on the cases that the request selects.
func (pl Planner) ForNewRuns(ctx context.Context, s Sources) ([]*Plan, error) {
	s, err := pl.OpenTask(ctx, s, nil)
	if err != nil {
		return nil, err
	}
	all, mine, err := pl.Request.Selected(s.Task)
	if err != nil {
		return nil, errors.Join(s.Task.CheckIDs().Err(), err)
	}
	variants, err := pl.variants(s)
	if err != nil {
		return nil, err
	}
	plans := make([]*Plan, len(variants))
	for i, variant := range variants {
		if i == 0 {
			plans[i], err = pl.ForSolving(ctx, variant, pl.Request.Settings, mine)
		} else {
			plans[i], err = pl.ForVariant(ctx, plans[0], variant)
		}
		if err != nil {
			return nil, err
		}
		if p, shard := plans[i], pl.Request.Shard; shard.Count > 0 {
			p.Shard = &report.Shard{
				Index: shard.Index, Count: shard.Count, Cases: len(all), Selection: filehash.Value(task.IDs(all)),
				Solution: filehash.Value(p.SolutionCode), Task: filehash.Value(p.TaskCode),
			}
		}
	}
	return plans, nil
}

// ForSolving plans to run a solution on these cases, and to score its answers.
func (pl Planner) ForSolving(ctx context.Context, s Sources, settings workspace.Settings, cases []task.Case) (*Plan, error) {
	p, err := pl.start(ctx, s, settings)
	if err != nil {
		return nil, err
	}
	p.Limits = settings.Limits.Or(s.Solution.Limits)
	if p.Limits != (report.Limits{}) && settings.IsUnmetered() {
		return nil, needsMetering("a limit on a case")
	}
	if err := pl.setUp(ctx, s.Solution.Setup, s.Solution.Dir, s.solutionCheckout, pl.Request.SetupSolution, p.Vars); err != nil {
		return nil, err
	}
	if err := pl.setUp(ctx, s.Task.Setup, s.Task.Dir, s.taskCheckout, pl.Request.SetupTask, p.Vars); err != nil {
		return nil, err
	}
	if err := pl.addTask(ctx, p, cases, s.Solution.Stdin, pl.findProgram(p)); err != nil {
		return nil, err
	}
	return p, p.readySolver(ctx, pl.UI)
}

// ForScoring plans to score stored answers to these cases. It does not care what has become of the solution.
func (pl Planner) ForScoring(ctx context.Context, s Sources, settings workspace.Settings, cases []task.Case) (*Plan, error) {
	p, err := pl.start(ctx, s, settings)
	if err != nil {
		return nil, err
	}
	if err := pl.setUp(ctx, s.Task.Setup, s.Task.Dir, s.taskCheckout, pl.Request.SetupTask, p.Vars); err != nil {
		return nil, err
	}
	if err := pl.addTask(ctx, p, cases, "", nil); err != nil {
		return nil, err
	}
	return p, ctx.Err()
}

// start does what comes before setup. Setup may build or download things, so it is not what anchoring is judged on.
func (pl Planner) start(ctx context.Context, s Sources, settings workspace.Settings) (p *Plan, err error) {
	p = &Plan{Sources: s, Settings: settings, EnvFile: settings.EnvFile, isEstimate: pl.Request.Estimate}
	if p.EnvFile == "" && s.Solution.EnvFile != "" {
		p.EnvFile = s.Solution.Path(s.Solution.EnvFile)
	}
	if p.Vars, err = env.Inherit(p.EnvFile); err != nil {
		return nil, err
	}
	if err := p.settleCalls(); err != nil {
		return nil, err
	}
	if p.Prices, err = prices.Open(settings.PriceFile, pl.UI.Warn); err != nil {
		return nil, err
	}
	p.solution, p.task = s.inspect(ctx)
	p.Provenance = report.Provenance{Solution: p.solution.standing.Origin, Task: p.task.standing.Origin}
	return p, nil
}

// setUp runs a side's setup_cmd: once for a checkout, and whenever it is asked for.
func (pl Planner) setUp(
	ctx context.Context, setup config.Setup, dir string, checkout *gitsrc.Checkout, asked bool, vars env.Vars,
) error {
	run := func() error { return host.SetUp(ctx, setup, dir, vars, pl.UI.Note, pl.UI.SetupOutput) }
	switch {
	case setup.Script == "":
		return nil
	case checkout != nil:
		return checkout.SetUpOnce(ctx, setup.Script, asked, run)
	case asked:
		return run()
	default:
		return nil
	}
}

// addTask reports the solution's problems along with the task's, so that fixing them takes one round.
func (pl Planner) addTask(ctx context.Context, p *Plan, cases []task.Case, stdin string, ofSolution config.Problems) error {
	t := p.Sources.Task
	var ofPrograms config.Problems
	p.Scorer, ofPrograms = score.NewScorer(ctx, t, p.Vars)
	if p.Scorer.NeedsOfAny().Transcript && !p.Settings.Records() {
		ofPrograms = append(ofPrograms, cmp.Or(t.Judge, &config.Command{Pos: t.Pos()}).Pos.Problem("this judge reads transcripts\nleave out --no-transcripts and --no-cost"))
	}
	if p.Solver != nil {
		ofPrograms = append(ofPrograms, p.checkScorable()...)
	}
	for _, name := range p.Scorer.Reads() {
		p.task.reads = append(p.task.reads, paths.From(t.Dir, name))
	}
	if t.HasEnvironments() && len(ofSolution) > 0 { // before any image is pulled
		return ofSolution
	}
	supported, err := pl.addEnvironments(ctx, p, cases)
	if err != nil {
		return err
	}
	p.Cases = t.List(supported)
	p.Unsupported = len(cases) - len(supported)
	// Setup may have fetched some.
	empty := slices.DeleteFunc(slices.Clone(p.task.standing.EmptySubmodules), func(dir string) bool { return paths.Exists(dir + "/.git") })
	if problems := task.CheckContent(t, p.Cases, empty); len(problems) > 0 { // the cause of any others
		return problems
	}
	for _, dir := range empty {
		if paths.Within(t.Dir, dir) {
			pl.UI.Warn("the task's submodule " + paths.Short(dir) + " is empty\nif the task needs it, run: git submodule update --init --recursive")
		}
	}
	ofInputs, warnings := task.CheckInputs(t, p.Cases, stdin)
	if problems := slices.Concat(ofSolution, ofPrograms, t.CheckIDs(), ofInputs); len(problems) > 0 {
		return problems
	}
	pl.UI.warnOf(warnings)
	if slices.ContainsFunc(p.Cases, task.Case.HasSimulatedUser) { // who is a part of the task, as a judge is
		p.task.meaning = append(p.task.meaning, p.Settings.UserModel)
	}
	p.TaskCode = p.task.fingerprint(p.solution)
	return nil
}

// Record is what a run keeps of its plan.
func (p *Plan) Record() workspace.PlanRecord {
	record := workspace.PlanRecord{Solution: p.SolutionCode, Task: p.TaskCode, Kept: p.Kept, Dotenv: p.Dotenv, Cases: task.IDs(p.Cases), Tags: map[string][]string{}}
	for _, c := range p.Cases {
		if len(c.Tags) > 0 {
			record.Tags[c.ID] = c.Tags
		}
	}
	return record
}

// Continuing returns the plan for answers that were begun by the solution in this record.
func (p Plan) Continuing(record workspace.PlanRecord) *Plan {
	p.SolutionCode = record.Solution
	p.Kept = record.Kept
	p.Dotenv = record.Dotenv
	return &p
}

// SolutionChanges names what in the solution differs from a run's record.
func (p *Plan) SolutionChanges(then workspace.PlanRecord) []string {
	changed := p.solution.changesSince(then.Solution)
	if then.Dotenv == nil { // a record from before those were kept
		return changed
	}
	return slices.Concat(changed, addedPrompts(then.Solution, p.SolutionCode), ChangedSettings(then.Dotenv, p.Dotenv))
}

// TaskChanges names what in the task's judge and grader differs from a recorded fingerprint.
func (p *Plan) TaskChanges(then workspace.Fingerprint) []string { return p.task.changesSince(then) }

// HasTaskOf reports whether two plans are for the same task.
func (p *Plan) HasTaskOf(other *Plan) bool {
	origin := p.Provenance.Task
	return p.Sources.Task.Dir == other.Sources.Task.Dir || origin.Anchored() && origin == other.Provenance.Task
}
