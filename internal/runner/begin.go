package runner

import (
	"cmp"
	"context"
	"slices"
	"time"

	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/workspace"
)

// beginVariants makes the runs of one solution's variants.
func (b *Batch) beginVariants(ctx context.Context, plans []*plan.Plan, suite *report.Suite) error {
	header := workspace.Header{Run: report.RunInfo{Note: b.req.Note, Suite: suite}}
	if b.req.DescribeMachine {
		header.Machine = describeMachine(ctx)
	}
	if b.req.Repeats > 1 {
		header.Run.Repeats = b.req.Repeats
	}
	if len(plans) > 1 {
		header.Run.Variants = len(plans)
	}
	if len(plans) > 1 || b.req.Repeats > 1 || len(b.req.Solutions) > 1 || suite != nil {
		header.Run.Experiment = b.id()
	}
	header.Run.FailedIn = b.planner.Request.Selection.FailedIn
	header.Commit, header.Uncommitted = gitsrc.Head(ctx, plans[0].Sources.Solution.Dir)
	history := plans[0].Sources.Series.History()
	for _, p := range plans {
		s := p.Sources
		header.Provenance = p.Provenance
		header.Profile = s.Solution.Profile
		header.Bare = s.Bare
		header.Card = p.Solver.Card
		header.Run.Shard = p.Shard
		header.Run.Sandbox = p.Solver.Sandbox
		header.Run.Variant = s.Solution.Variant
		header.Changed = history.Changed(p.Record(), s.Solution.Variant)
		describeTask(&header, p)
		if err := b.beginRepeats(ctx, p, header, nil); err != nil {
			return err
		}
		header.Run.Batch = b.Runs[len(b.Runs)-1].Header.Run.Batch
	}
	return nil
}

// describeTask records the task as it is now.
func describeTask(header *workspace.Header, p *plan.Plan) {
	t := p.Sources.Task
	keepDirection(header, p)
	header.Provenance.Task = p.Provenance.Task
	header.Run.CasesTotal = len(t.Cases)
	header.Run.Direction = t.Direction
	header.Run.Task = taskTitle(p.Sources)
	header.TaskSource, header.TaskCommit = p.Sources.TaskCheckout()
}

// keepDirection has a stored run go on as it began while its task is at the same commit, as it may have followed its board.
func keepDirection(header *workspace.Header, p *plan.Plan) {
	if was := header.Provenance.Task; was.Anchored() && was.Source() == p.Provenance.Task.Source() {
		p.Sources.Task.Direction = cmp.Or(header.Run.Direction, p.Sources.Task.Direction)
	}
}

func taskTitle(s plan.Sources) string { return cmp.Or(s.Task.Name, s.Series.Alias) }

// beginRepeats makes a run for each repeat that the header calls for, but for those that exist.
func (b *Batch) beginRepeats(ctx context.Context, p *plan.Plan, header workspace.Header, existing []int) error {
	for repeat := 1; repeat <= max(header.Run.Repeats, 1); repeat++ {
		if header.Run.Repeats > 0 {
			header.Run.Repeat = repeat
		}
		if slices.Contains(existing, header.Run.Repeat) {
			continue
		}
		run, err := begin(ctx, p, header, nil)
		if err != nil {
			return err
		}
		b.Runs = append(b.Runs, run)
		header.Changed = nil
		header.Run.Group = run.Header.Run.Group
		header.Run.Batch = run.Header.Run.Batch
	}
	return nil
}

// begin makes a new run. Fill puts in it what it takes over from another, if anything.
func begin(ctx context.Context, p *plan.Plan, header workspace.Header, fill func(*Run) error) (*Run, error) {
	series := p.Sources.Series
	header.Started = time.Now()
	header.Run.Resumes = 0
	var taken []string // so that an id names one run of a suite
	if header.Run.Suite != nil {
		for _, run := range series.RunDirs("", "") {
			taken = append(taken, run.ID)
		}
	}
	dir, err := series.NewRun(series.Key, series.Alias, header.Started, taken...)
	if err != nil {
		return nil, err
	}
	if header.Run.Repeats > 0 && header.Run.Group == "" {
		header.Run.Group = dir.ID
	}
	if header.Run.Variants > 0 && header.Run.Batch == "" {
		header.Run.Batch = dir.ID
	}
	run, err := open(ctx, p, dir, header, fill)
	if err != nil {
		series.Discard(dir)
	}
	return run, err
}

// open takes a run's folder for this process. The run's state is saved, which makes it one that
// can be resumed, only once fill is done.
func open(ctx context.Context, p *plan.Plan, dir workspace.RunDir, header workspace.Header, fill func(*Run) error) (*Run, error) {
	journal, err := dir.OpenJournal(ctx)
	if err != nil {
		return nil, err
	}
	solution, t := p.Sources.Solution, p.Sources.Task
	header.Settings = p.Settings
	header.Selected = len(p.Cases)
	header.EnvFile = p.EnvFile
	header.HasJudge = p.Scorer.Judge != nil
	if p.Images != nil {
		header.CasesDir = t.Dir
		header.Settings.Engine = p.Images.Engine() // which a resumed run keeps
		header.Run.Engine = cmp.Or(header.Run.Engine, p.Images.Engine())
	} else {
		header.InputsDir = t.InputsDir()
		header.ExpectedDir = t.ExpectedDir()
	}
	if t.HasInlineCases() {
		header.InlineDir = t.Dir
	}
	header.Run.CasesUnsupported += p.Unsupported // a resumed or derived run selects only those that it had
	header.Run.ID, header.Run.Format = dir.ID, report.Format
	header.ScoresOnly = p.Solver == nil
	if !header.ScoresOnly {
		header.SolutionName = cmp.Or(p.Settings.Name, solution.Name)
		header.Run.Jobs = max(p.Jobs(), 1)
		header.Run.UserModel = p.Settings.UserModel
		header.Run.AutoJobs = p.Jobs() == config.AutoJobs
	}
	header.Run.Jobs = cmp.Or(max(p.Settings.Jobs, 0), header.Run.Jobs, 1)
	header.Run.Solution = header.Run.Variant.Title(cmp.Or(header.SolutionName, p.Sources.Title))

	run := &Run{Dir: dir, Header: header, Argument: p.Sources.Argument, plan: p, journal: journal}
	if fill != nil {
		err = fill(run)
	}
	if err == nil {
		err = dir.SaveState(run.Header, p.Record())
	}
	if err != nil {
		run.close()
		return nil, err
	}
	return run, nil
}
