package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"trapstreet/internal/config"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/sandbox"
	"trapstreet/internal/workspace"
)

// bench is a pair that is set up and checked, so that cases can run on it.
type bench struct {
	*pair
	settings workspace.Settings
	envFile  string
	cases    []Case
	shard    *report.Shard
	// solver is nil where stored answers are only scored.
	solver *program
	scorer *Scorer
	book   *prices.Book
	proxy  *proxy.Proxy
	// box is nil, and sandboxMode empty, when the solution runs as it is.
	box         *sandbox.Box
	sandboxMode string

	solutionSide, taskSide   *side
	solutionPrint, taskPrint func() workspace.Fingerprint
}

func (p *pair) newBench(ctx context.Context, settings workspace.Settings, selected []config.CaseEntry, solving bool) (*bench, error) {
	b := &bench{pair: p, settings: settings, envFile: settings.EnvFile}
	if b.envFile == "" && p.solution.EnvFile != "" {
		b.envFile = p.solution.Path(p.solution.EnvFile)
	}
	if settings.Budget > 0 && settings.IsUnmetered() {
		return nil, errors.New("a budget needs metering\nleave out --no-cost, or add --cost")
	}
	env, err := Inherit(b.envFile)
	if err != nil {
		return nil, err
	}
	if b.book, err = prices.Open(settings.PriceFile, p.ui.Warn); err != nil {
		return nil, err
	}
	// Setup may build or download things, so it is not what anchoring is judged on.
	b.solutionSide, b.taskSide = p.inspect(ctx)
	b.solutionPrint = sync.OnceValue(func() workspace.Fingerprint { return b.solutionSide.fingerprint(b.taskSide) })
	b.taskPrint = sync.OnceValue(func() workspace.Fingerprint { return b.taskSide.fingerprint(b.solutionSide) })

	var ofSolution, ofTask config.Problems
	stdin := ""
	if solving {
		stdin = p.solution.Stdin
		if err := p.setUp(ctx, p.solution.Setup, p.solution.Dir, p.solutionCheckout, p.req.SetupSolution, env); err != nil {
			return nil, err
		}
	}
	if err := p.setUp(ctx, p.task.Setup, p.task.Dir, p.taskCheckout, p.req.SetupTask, env); err != nil {
		return nil, err
	}
	if solving {
		b.solver, ofSolution = p.findSolver(env)
	}
	b.scorer, ofTask = NewScorer(p.task, env)
	b.cases = ListCases(p.task, selected)
	ofInputs, warnings := CheckInputs(p.task, b.cases, stdin)
	if problems := slices.Concat(ofSolution, ofTask, p.task.CheckIDs(), ofInputs); len(problems) > 0 {
		return nil, problems
	}
	p.warn(warnings)
	if solving {
		return b, cmp.Or(b.confine(ctx), ctx.Err())
	}
	return b, ctx.Err()
}

func (p *pair) findSolver(env Environ) (*program, config.Problems) {
	solver, problems := findProgram(p.solution.Command, p.solution.Dir, env)
	if problems != nil && p.solution.Setup.Script != "" && p.solutionCheckout == nil && !p.req.SetupSolution {
		problems[0].Message += "\nif setup_cmd provides it, run with --setup-solution"
	}
	return solver, problems
}

// header describes a run that starts now.
func (b *bench) header(ctx context.Context) workspace.Header {
	header := workspace.Header{
		Provenance: report.Provenance{Solution: b.solutionSide.standing.Origin},
		Profile:    b.solution.Profile, Run: report.RunInfo{Shard: b.shard, Sandbox: b.sandboxMode},
	}
	if b.req.DescribeMachine {
		header.Machine = describeMachine(ctx)
	}
	b.describeTask(&header)
	return header
}

// describeTask records the task as it is now.
func (b *bench) describeTask(header *workspace.Header) {
	header.Provenance.Task = b.taskSide.standing.Origin
	header.Run.CasesTotal, header.Run.Direction = len(b.task.Cases), b.task.Direction
	header.Run.Task = cmp.Or(b.task.Name, b.ref.Alias)
	header.TaskSource = b.taskSource()
	if b.taskCheckout != nil {
		header.TaskCommit = b.taskCheckout.Commit
	}
}

// beginRepeats makes a run for each repeat that the header calls for, but for those that exist.
func (b *bench) beginRepeats(ctx context.Context, batch *Batch, header workspace.Header, existing []int) error {
	for repeat := 1; repeat <= max(header.Run.Repeats, 1); repeat++ {
		if header.Run.Repeats > 0 {
			header.Run.Repeat = repeat
		}
		if slices.Contains(existing, header.Run.Repeat) {
			continue
		}
		run, err := b.begin(ctx, header, nil)
		if err != nil {
			return err
		}
		batch.Runs, header.Run.Group = append(batch.Runs, run), run.Header.Run.Group
	}
	return nil
}

// begin makes a new run. Fill puts in it what it takes over from another, if anything;
// the run can be resumed only once that is done.
func (b *bench) begin(ctx context.Context, header workspace.Header, fill func(*Run) error) (*Run, error) {
	header.Started, header.Run.Resumes = time.Now(), 0
	stored, err := b.workspace.NewRun(b.key, b.ref.Alias, header.Started)
	if err != nil {
		return nil, err
	}
	if header.Run.Repeats > 0 && header.Run.Group == "" {
		header.Run.Group = stored.ID
	}
	run, err := b.open(ctx, stored, header)
	if err == nil {
		if fill != nil {
			err = fill(run)
		}
		if err == nil {
			err = run.saveState()
		}
		if err != nil {
			run.Close()
		}
	}
	if err != nil {
		b.workspace.Discard(stored)
		return nil, err
	}
	return run, nil
}

// open takes a run's folder for this process.
func (b *bench) open(ctx context.Context, stored workspace.RunDir, header workspace.Header) (*Run, error) {
	journal, err := stored.OpenJournal(ctx)
	if err != nil {
		return nil, err
	}
	progress, err := stored.Progress()
	if err != nil {
		journal.Close()
		return nil, err
	}
	header.Settings, header.Selected, header.EnvFile = b.settings, len(b.cases), b.envFile
	header.InputsDir, header.ExpectedDir = b.task.InputsDir(), b.task.ExpectedDir()
	header.Run.ID, header.Run.Format = stored.ID, report.Format
	if header.ScoresOnly = b.solver == nil; !header.ScoresOnly {
		header.SolutionName = cmp.Or(b.settings.Name, b.solution.Name)
		header.Run.Jobs = cmp.Or(b.settings.Jobs, b.solution.Jobs)
	}
	header.Run.Jobs = cmp.Or(b.settings.Jobs, header.Run.Jobs, 1)
	header.Run.Solution = cmp.Or(header.SolutionName, b.title)
	return &Run{
		Stored: stored, Argument: b.argument, Header: header, bench: b, journal: journal, progress: progress,
		metrics: metricsByCase{},
	}, nil
}

func (r *Run) saveState() error {
	plan := workspace.PlanRecord{Solution: r.solutionPrint(), Task: r.taskPrint(), Cases: make([]string, len(r.cases))}
	for i, c := range r.cases {
		plan.Cases[i] = c.ID
	}
	return r.Stored.SaveState(r.Header, plan)
}
