package plan

import (
	"context"
	"fmt"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/solvers"
	"trapstreet/internal/workspace"
)

// checkSet refuses a name that no solution would use.
func (pl Planner) checkSet(solutions []Sources) error {
	for _, name := range pl.Request.Set.Names() {
		if !slices.ContainsFunc(solutions, func(s Sources) bool { return s.Bare != nil || s.Solution.Takes(name) }) {
			return fmt.Errorf("--set %s: there is no such name in a matrix, and no ${{ %[1]s }} in %s%s", name, config.SolutionFile,
				words.DidYouMean(name, solutions[0].Solution.Matrix.Names()))
		}
	}
	return nil
}

// Matrix is the values that a solution is to be run with.
func (pl Planner) Matrix(s Sources) config.Matrix {
	if s.Bare != nil {
		return pl.Request.Set
	}
	return s.Solution.Pinned(pl.Request.Set)
}

// WithVariant returns the sources of one variant, and chooses its kind of solution. Their task must be open.
func (s Sources) WithVariant(variant report.Variant) (_ Sources, err error) {
	if s.Bare != nil {
		return s.withFlags(variant)
	}
	if s.Solution, err = s.Solution.WithVariant(variant); err != nil {
		return s, err
	}
	if s.spec, err = solvers.FromCommand(s.Solution.Command.Args, s.Solution.Persistent); err != nil {
		return s, s.Solution.Command.Pos.Problem("%v", err)
	}
	return s, nil
}

// variants returns the sources of each of a solution's variants, or else the solution's own.
func (pl Planner) variants(s Sources) ([]Sources, error) {
	variants, err := pl.combinations(s)
	if err != nil {
		return nil, err
	}
	all := make([]Sources, len(variants))
	for i, variant := range variants {
		if all[i], err = s.WithVariant(variant); err != nil {
			return nil, err
		}
		all[i].variants = all
	}
	pl.UI.warnOf(all[0].Solution.Unfilled())
	return all, nil
}

func (pl Planner) combinations(s Sources) ([]report.Variant, error) {
	if s.Bare == nil {
		return pl.Matrix(s).Variants()
	}
	variants, err := solvers.Variants(pl.Matrix(s))
	return pl.pairAgents(variants), err
}

// ForVariant plans another variant of a plan's solution. The two share their setup, task and cases.
func (pl Planner) ForVariant(ctx context.Context, first *Plan, s Sources) (*Plan, error) {
	p := *first
	p.Sources, p.solution = s, s.solutionSide()
	p.solution.standing = first.solution.standing
	problems := pl.findProgram(&p)
	problems = append(problems, p.checkScorable()...)
	if len(problems) > 0 {
		return nil, problems
	}
	return &p, p.readySolver(ctx, pl.UI)
}

// ForStoredRun returns the sources of a stored run's solution. They share the task of a plan for another of its variants, if one is given.
func (s Sources) ForStoredRun(header workspace.Header, other *Plan) Sources {
	if other != nil {
		s.Task = other.Sources.Task
		s.taskCheckout = other.Sources.taskCheckout
	}
	if s.Bare != nil && header.Bare != nil { // wherever tp is started now
		s.Bare = header.Bare
		s.Solution = config.NewSolution(header.Bare.Dir, nil, s.ref)
	}
	return s
}
