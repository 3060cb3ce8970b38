package runner

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// bench is a pair that is set up and checked, so that cases can run on it.
type bench struct {
	*pair
	settings workspace.Settings
	envFile  string
	cases    []Case
	solver   *program
	scorer   *Scorer

	solutionSide, taskSide *side
}

// Prepare does all that comes before the first case, for a new run or a resumed one.
// Whatever can be known to be wrong is refused here, before anything is paid for.
func Prepare(ctx context.Context, req Request, ui UI) (*Run, error) {
	p, err := openSolution(ctx, req, ui)
	if err != nil {
		return nil, err
	}
	if req.Resume != "" {
		return p.resume(ctx)
	}
	if err := p.openTask(ctx, nil); err != nil {
		return nil, err
	}
	selected, err := req.Selection.apply(p.task)
	if err != nil {
		return nil, errors.Join(p.task.CheckIDs().Err(), err)
	}
	b, err := p.newBench(ctx, req.Settings, selected)
	if err != nil {
		return nil, err
	}
	if err := p.review(ctx, b.solutionSide.standing, b.taskSide.standing); err != nil {
		return nil, err
	}
	return b.begin(ctx, b.header(ctx), nil)
}

func (p *pair) newBench(ctx context.Context, settings workspace.Settings, selected []config.Case) (*bench, error) {
	if p.solution.Sandbox != "" {
		return nil, errors.New("this build of tp has no sandbox\nremove sandbox from trap.yaml")
	}
	envFile := settings.EnvFile
	if envFile == "" && p.solution.EnvFile != "" {
		envFile = p.solution.Path(p.solution.EnvFile)
	}
	env, err := Inherit(envFile)
	if err != nil {
		return nil, err
	}
	// Setup may build or download things, so it is not what anchoring is judged on.
	b := &bench{pair: p, settings: settings, envFile: envFile}
	b.solutionSide, b.taskSide = p.inspect(ctx)
	if err := p.setUp(ctx, p.solution.Setup, p.solution.Dir, p.solutionCheckout, p.req.SetupSolution, env); err != nil {
		return nil, err
	}
	if err := p.setUp(ctx, p.task.Setup, p.task.Dir, p.taskCheckout, p.req.SetupTask, env); err != nil {
		return nil, err
	}

	var ofSolution, ofTask config.Problems
	b.solver, ofSolution = findProgram(p.solution.Command, p.solution.Dir, env)
	if ofSolution != nil && p.solution.Setup.Script != "" && p.solutionCheckout == nil && !p.req.SetupSolution {
		ofSolution[0].Message += "\nif setup_cmd provides it, run with --setup-solution"
	}
	b.scorer, ofTask = NewScorer(p.task, env)
	b.cases = ListCases(p.task, selected)
	ofInputs, warnings := CheckInputs(p.task, b.cases, p.solution.Stdin)
	if problems := slices.Concat(ofSolution, ofTask, p.task.CheckIDs(), ofInputs); len(problems) > 0 {
		return nil, problems
	}
	p.warn(warnings)
	return b, ctx.Err()
}

// header describes a run that starts now.
func (b *bench) header(ctx context.Context) workspace.Header {
	header := workspace.Header{
		Started:    time.Now(),
		Provenance: report.Provenance{Solution: b.solutionSide.standing.Origin},
		Profile:    b.solution.Profile,
	}
	if b.req.DescribeMachine {
		header.Environment = describeMachine(ctx)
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

// begin makes a new run. Fill puts in it what it takes over from another, if anything;
// the run can be resumed only once that is done.
func (b *bench) begin(ctx context.Context, header workspace.Header, fill func(*Run) error) (*Run, error) {
	stored, err := b.workspace.NewRun(b.key, b.ref.Alias, header.Started)
	if err != nil {
		return nil, err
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
func (b *bench) open(ctx context.Context, stored workspace.Run, header workspace.Header) (*Run, error) {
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
	header.Run.Jobs = cmp.Or(b.settings.Jobs, b.solution.Jobs)
	header.Run.Solution = cmp.Or(b.settings.Name, b.solution.Name, filepath.Base(b.solution.Dir))
	return &Run{Stored: stored, Header: header, bench: b, journal: journal, progress: progress, metrics: metricsByCase{}}, nil
}

func (r *Run) saveState() error {
	plan := workspace.Plan{Solution: r.solutionSide.fingerprint(r.taskSide), Task: r.taskSide.fingerprint(r.solutionSide)}
	for _, c := range r.cases {
		plan.Cases = append(plan.Cases, c.ID)
	}
	return r.Stored.SaveState(r.Header, plan)
}
