package plan

import (
	"maps"
	"path/filepath"
	"slices"

	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/score"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// SolutionCaller describes the solution to the proxy.
func (p *Plan) SolutionCaller() proxy.Caller {
	caller := p.caller()
	caller.Model = p.Solver.Model
	caller.Limits = p.Limits
	caller.AutoJobs = p.Jobs() == config.AutoJobs
	caller.StandIn = p.Solver.policy.StandInKeys
	if p.Images == nil { // a task's image is never given one
		caller.RealKeys = p.Settings.PassEnv
	}
	if p.Solver.OwnCode {
		p.solution.describe(&caller, p.SolutionCode)
	}
	return caller
}

// JudgeCaller describes the judge and the grader to the proxy.
func (p *Plan) JudgeCaller() proxy.Caller {
	caller := p.caller()
	caller.Judge = true
	caller.AutoJobs = p.JudgesHaveOwnPool() || p.Settings.Jobs == config.AutoJobs
	caller.StandIn = p.Images != nil // verifiers run in the cases' containers
	if p.Scorer.NeedsOfAny().TaskCode {
		p.task.describe(&caller, p.TaskCode)
	}
	return caller
}

// JudgeCallerOf is JudgeCaller for a task that is scored outside a run.
func JudgeCallerOf(t *task.Task, scorer *score.Scorer, vars env.Vars, book *prices.Book) proxy.Caller {
	p := Plan{Scorer: scorer, Vars: vars, Prices: book, task: taskSide(t)}
	p.TaskCode = p.task.fingerprint(&side{})
	return p.JudgeCaller()
}

func (p *Plan) caller() proxy.Caller {
	return proxy.Caller{Getenv: p.Vars.Get, Book: p.Prices, CacheOnly: p.Cache == config.CacheOnly}
}

// describe adds what a side's code shows of the providers that it calls, and of the variables that it may set for itself.
func (s *side) describe(caller *proxy.Caller, code workspace.Fingerprint) {
	dirs := []string{s.dir}
	files := []string{filepath.Join(s.dir, s.yaml)}
	for _, path := range s.named() {
		dirs = append(dirs, filepath.Dir(path))
	}
	for _, name := range slices.Sorted(maps.Keys(code.Files)) {
		if config.IsCode(name) {
			files = append(files, filepath.Join(s.dir, name))
		}
	}
	caller.Own = proxy.FindOwnSettings(dirs, files)
	caller.Signs = proxy.FindSigns(files)
}
