package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"trapstreet/internal/base/machine"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/score"
	"trapstreet/internal/task"
)

// Execute does what the runs still lack, and writes each one's report as soon as it can. OnCase
// hears of each case as it finishes, from any goroutine. After an error the runs can be resumed.
// If IsPartialStop holds for it, the runs that it is not about have finished.
func (b *Batch) Execute(ctx context.Context, onCase func(*Run, report.CaseResult)) error {
	pending := b.Pending()
	jobs := b.fitJobs(pending)
	variants := map[*plan.Plan]*variant{}
	var sets []score.Set
	for _, r := range pending {
		b.Budget.Limit = max(b.Budget.Limit, r.plan.Settings.Budget)
		if variants[r.plan] == nil {
			variants[r.plan] = &variant{meters: b.newMeters(r.plan), refusals: newRefusals(), edits: newEdits(r.plan)}
		}
		sets = append(sets, b.newSet(r, variants[r.plan], onCase))
	}
	for _, r := range b.Runs {
		r.countSpending(&b.Budget)
	}
	defer proc.Supervise()()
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
func (b *Batch) newSet(r *Run, v *variant, onCase func(*Run, report.CaseResult)) score.Set {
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
		set.Solve = b.newSolver(r, m.solution).solve
		info.Limits = r.plan.Limits
	}
	set.Around = func(c task.Case, steps func() error) error {
		return v.refusals.around(r, c, func() error { return v.edits.around(r, c, steps) })
	}
	set.OnCase = func(result report.CaseResult) { onCase(r, result) }
	set.Done = func(scored *report.Report) error {
		if err := v.edits.beforeReport(r); err != nil {
			return err
		}
		return r.finish(scored, b.req.Version, &b.keys, b.planner.UI.Warn)
	}
	return set
}

// Waiting counts the calls that are being held for a rate limit.
func (b *Batch) Waiting() int {
	if b.proxy == nil {
		return 0
	}
	return b.proxy.Waiting()
}

// fitJobs returns how many cases to run at a time. Without -j, the solution that allows the fewest
// decides. Each case takes three files and two connections, and more now and then.
func (b *Batch) fitJobs(runs []*Run) (jobs int) {
	cases := 0
	for _, r := range runs {
		jobs, cases = min(cmp.Or(jobs, r.Header.Run.Jobs), r.Header.Run.Jobs), cases+len(r.plan.Cases)
	}
	limit := machine.OpenFileLimit()
	if most := max((limit-32-len(runs))/8, 1); min(jobs, cases) > most {
		b.planner.UI.Warn(fmt.Sprintf("the limit of %d open files allows only %s at a time\nfor more, raise it with ulimit -n",
			limit, words.Count(most, "case")))
		for _, r := range runs {
			r.Header.Run.Jobs = most
		}
		return most
	}
	return jobs
}

// meters are those of one plan's two sides.
type meters struct{ solution, judges meter.Meter }

// newMeters also notes the keys that the plan's steps have.
func (b *Batch) newMeters(p *plan.Plan) (m meters) {
	b.keys.AddVars(p.Vars)
	newMeter := func(own map[string]proxy.OwnSetting, judge bool) meter.Meter {
		for name, setting := range own {
			b.keys.AddVars([]string{name + "=" + setting.Value})
		}
		if p.Settings.IsUnmetered() {
			return meter.Meter{}
		}
		caller := proxy.Caller{Getenv: p.Vars.Get, Own: own, Book: p.Prices, Judge: judge, CacheOnly: p.Cache == config.CacheOnly}
		if p.Cache != "" {
			b.cache.Dir, caller.Cache = p.Sources.Series.CacheDir(), &b.cache
		}
		if caller.StandIn = p.Images != nil; caller.StandIn {
			caller.Own = nil // no dotenv file goes inside
		}
		if !judge {
			caller.Limits = p.Limits
		}
		return meter.New(b.proxy.Route(caller, b.planner.UI.Warn))
	}
	if p.Solver != nil {
		m.solution = newMeter(p.SolutionSettings(), false)
	}
	m.judges = newMeter(p.TaskSettings(), true)
	return m
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
