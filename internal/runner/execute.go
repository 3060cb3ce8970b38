package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"trapstreet/internal/env/proc"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/score"
	"trapstreet/internal/task"
)

// Execute does what the runs still lack, and writes each one's report as soon as it can.
// After an error the runs can be resumed. If IsPartialStop holds for it, the runs that it is not about have finished.
func (b *Batch) Execute(ctx context.Context, observer Observer) error {
	err := b.execute(ctx, observer)
	if err == nil {
		return nil
	}
	why := b.keys.Published(err.Error())
	if ctx.Err() != nil {
		why = "it was interrupted, as by Ctrl-C"
	}
	for _, r := range b.Pending() {
		r.Dir.NoteStop(why)
	}
	return err
}

func (b *Batch) execute(ctx context.Context, observer Observer) error {
	pending := b.Pending()
	jobs := b.fitJobs(pending)
	variants := map[*plan.Plan]*variant{}
	var sets []score.Set
	for _, r := range pending {
		b.Budget.Limit = max(b.Budget.Limit, r.plan.Settings.Budget)
		if variants[r.plan] == nil {
			variants[r.plan] = &variant{meters: b.newMeters(r.plan), refusals: newRefusals(), edits: newEdits(r.plan, observer)}
		}
		sets = append(sets, b.newSet(r, variants[r.plan], observer))
		observer.Began(r)
	}
	for _, r := range b.Runs {
		r.countSpending(&b.Budget)
	}
	defer proc.Supervise()()
	for p := range variants {
		if p.Solver == nil {
			continue
		}
		if err := p.Solver.Start(ctx); err != nil {
			return err
		}
		defer p.Solver.Close()
	}
	var err error
	if slices.ContainsFunc(plansOf(pending), stopsWhenDecided) {
		err = b.decide(ctx, jobs, pending, sets)
	} else {
		err = score.Loop(ctx, jobs, sets...)
	}
	for p, v := range variants {
		if err != nil {
			err = errors.Join(err, v.edits.atStop())
		}
		err = errors.Join(err, p.Sources.Series.MaskKept(p.Kept, &b.keys))
	}
	// Now that all steps have ended, more is known than when the first of them stopped the loop.
	if _, exhausted := errors.AsType[proxy.Exhausted](err); exhausted {
		return b.Budget.Check()
	}
	for _, r := range b.Pending() {
		if variants[r.plan].refusals.verdict() != nil {
			err = errors.Join(err, r.takeBackRefused())
		}
	}
	return err
}

// IsPartialStop reports whether an error of Execute stopped only the variants that it is about.
func IsPartialStop(err error) bool {
	_, isPartial := errors.AsType[score.Halts](err)
	return isPartial
}

// variant is what the repeats of one plan share while they run.
type variant struct {
	meters
	refusals *refusals
	edits    *edits
}

// newSet readies a run for the scoring loop.
func (b *Batch) newSet(r *Run, v *variant, observer Observer) score.Set {
	info, m := &r.Header.Run, v.meters
	info.Unmetered = union(info.Unmetered, m.solution.Unmetered())
	info.JudgeUnmetered = union(info.JudgeUnmetered, m.judges.Unmetered())
	info.Cache = cmp.Or(r.plan.Cache, info.Cache)
	m.solution.Repeat, m.judges.Repeat = info.Repeat, info.Repeat
	if r.plan.Settings.Records() {
		m.solution.RecordAs = cmp.Or(info.Solution, "solution")
		m.judges.RecordAs = "judge"
	}
	set := r.answers()
	set.Scorer = set.Scorer.Metered(m.judges)
	set.Keys = &b.keys
	if r.plan.Solver != nil {
		set.Solve = b.newSolving(r, m).solve
		info.Limits = r.plan.Limits
	}
	set.Around = func(c task.Case, steps func() error) error {
		err := v.refusals.around(r, c, func() error { return v.edits.around(r, c, steps) })
		return cmp.Or(err, r.noteImages())
	}
	set.OnCase = func(result report.CaseResult) { observer.CaseEnded(r, result) }
	set.Done = func(scored *report.Report) error {
		if err := v.edits.beforeReport(r); err != nil {
			return err
		}
		b.suggestAuto(r, scored)
		r.warnOfStandIns(scored, m.solution.StandIns(), b.planner.UI.Warn)
		if err := r.finish(scored, b.req.Version, &b.keys, b.planner.UI.Warn); err != nil {
			return err
		}
		observer.Finished(r)
		return nil
	}
	return set
}

// Waiting counts the calls that are being held until it is their turn.
func (b *Batch) Waiting() int {
	if b.proxy == nil {
		return 0
	}
	return b.proxy.Waiting()
}

// meters are those of one plan's two sides.
type meters struct{ solution, judges meter.Meter }

// newMeters also notes the keys that the plan's steps have.
func (b *Batch) newMeters(p *plan.Plan) (m meters) {
	b.keys.AddVars(p.Vars)
	if p.Solver != nil {
		m.solution = b.newMeter(p, p.SolutionCaller())
	}
	m.judges = b.newMeter(p, p.JudgeCaller())
	return m
}

func (b *Batch) newMeter(p *plan.Plan, caller proxy.Caller) meter.Meter {
	for name, setting := range caller.Own {
		b.keys.AddVars([]string{name + "=" + setting.Value})
	}
	if p.Settings.IsUnmetered() {
		return meter.Meter{}
	}
	if p.Images != nil {
		caller.Own = nil // no dotenv file goes inside
	}
	if p.Cache != "" {
		b.cache.Dir = p.Sources.Series.CacheDir()
		caller.Cache = &b.cache
	}
	return meter.New(b.proxy.Route(caller, b.planner.UI.Warn))
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
