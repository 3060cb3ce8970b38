package plan

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/env/caseenv"
	"trapstreet/internal/env/container"
	"trapstreet/internal/provider"
	"trapstreet/internal/score/verifier"
	"trapstreet/internal/task"
)

// addEnvironments gets the images of a task's cases ready, if they have their own, and returns the cases that can run.
func (pl Planner) addEnvironments(ctx context.Context, p *Plan, cases []task.Case) (_ []task.Case, err error) {
	settings := p.Settings
	if !p.Sources.Task.HasEnvironments() {
		isOnHost := p.Solver != nil && p.Solver.Sandbox == ""
		if settings.Engine != "" || settings.Build || settings.Reward != "" || len(settings.PassEnv) > 0 && isOnHost {
			return nil, errors.New("--engine, --build, --reward and --pass-env are for a task whose cases have a task.toml, and --pass-env also for --sandbox\nleave them out")
		}
		return cases, nil
	}
	setting := caseenv.Options{
		Engine: settings.Engine, Build: settings.Build, SkipUnsupported: settings.SkipUnsupported, VerifiesOnly: p.Solver == nil,
		UI: container.UI{Note: pl.UI.Note, Warn: pl.UI.Warn},
	}
	if setting.Passed, err = p.passedVars(pl.UI.Note); err != nil {
		return nil, err
	}
	for _, each := range provider.All {
		switch {
		case provider.First(p.Vars.Get, each.KeyVars...) == "" || each.GoesByName():
		case !settings.IsUnmetered():
			setting.Provided = slices.Concat(setting.Provided, each.KeyVars, each.BaseVars)
		case p.Solver != nil && p.Solver.OwnCode && !slices.ContainsFunc(each.KeyVars, setting.Passed.Has):
			pl.UI.Warn(fmt.Sprintf("with --no-cost, a solution in an environment gets no %s\nif it needs one, leave out --no-cost", each.KeyVars[0]))
		}
	}
	if p.Solver != nil {
		setting.Offline = p.Solver.Sandbox == config.SandboxOffline || p.Solver.Sandbox == config.SandboxProxyOnly
		setting.Reference = p.Solver.NeedsReference ||
			slices.ContainsFunc(p.Sources.variants, func(s Sources) bool { return s.spec.Traits().NeedsReference })
	}
	p.passed = setting.Passed
	pl.warnOfHostFiles(p.Sources)
	p.Images, cases, err = caseenv.Prepare(ctx, setting, cases)
	p.Scorer.Judge = verifier.Verifier{Images: p.Images, Reward: settings.Reward}
	return cases, err
}

// warnOfHostFiles is no refusal, as the environment may have a file of the same name.
func (pl Planner) warnOfHostFiles(s Sources) {
	args, _ := shellquote.Split(s.Solution.Variant["cmd"])
	for _, arg := range args {
		if path := filepath.Join(s.Solution.Dir, arg); s.Bare != nil && filepath.IsLocal(arg) && paths.Exists(path) && !paths.IsDir(path) {
			pl.UI.Warn(fmt.Sprintf("--cmd runs in the task's environment, which has not got your %s\nto name yours, write {repo}/%s", arg, filepath.Clean(arg)))
		}
	}
}

// checkForEnvironments refuses a solution that could do nothing in a case's own environment.
func (p *Plan) checkForEnvironments() config.Problems {
	at := p.Sources.Solution.Command.Pos
	switch {
	case p.Solver.OnlyAnswers:
		return config.Problems{at.Problem("this task is done in an environment, where a bare model, a function or a service can change nothing\nadd --agent ID, or use --cmd")}
	case p.Solver.AsksModel && (p.Settings.IsUnmetered() || p.Solver.Sandbox == config.SandboxOffline):
		return config.Problems{at.Problem("in an environment, an agent reaches its model only through the proxy\n" +
			"leave out --no-cost, and write --sandbox=proxy-only for offline")}
	default:
		return nil
	}
}
