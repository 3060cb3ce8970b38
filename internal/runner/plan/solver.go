package plan

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/env/backends"
	"trapstreet/internal/report"
	"trapstreet/internal/solvers"
	"trapstreet/internal/solvers/agents"
)

const defaultMaxOutput = 1 << 30

// Solver is the solution, ready to answer, and where it runs.
type Solver struct {
	solvers.Prepared
	solvers.Traits
	Backend env.Backend
	// Sandbox is the setting that chose the backend, for the report.
	Sandbox string
	Card    report.CardLabels

	program *env.Program
	policy  env.Policy
}

// findProgram begins the plan's Solver.
func (pl Planner) findProgram(p *Plan) (problems config.Problems) {
	s := p.Sources.Solution
	p.Solver = &Solver{Traits: p.Sources.spec.Traits(), Sandbox: p.sandbox(), Card: solvers.CardOf(p.Sources.spec)}
	if p.Sources.Task.HasEnvironments() { // where only an image can tell of the program
		p.Solver.program = &env.Program{Command: s.Command, Dir: s.Dir}
		return p.checkForEnvironments()
	}
	p.Solver.program, problems = env.Find(s.Command, s.Dir, p.Vars)
	if problems != nil && s.Setup.Script != "" && p.Sources.solutionCheckout == nil && !pl.Request.SetupSolution {
		problems[0].Message += "\nif setup_cmd provides it, run with --setup-solution"
	}
	return problems
}

// checkScorable refuses a solution that does not show what the task scores.
func (p *Plan) checkScorable() (problems config.Problems) {
	needs, pos := p.Scorer.NeedsOfAny(), p.Sources.Task.Pos()
	if needs.Cost && (p.Settings.IsUnmetered() || p.Solver.HidesCost) {
		problems = append(problems, pos.Problem("max_cost_usd needs each case's cost, which is unknown for a service and with --no-cost\nremove that check"))
	}
	if needs.Calls && p.Solver.HidesCost {
		problems = append(problems, pos.Problem("this task scores calls to tools, and tp cannot see those of a service\n"+
			"run its code with --function, or have it return them, and check its data"))
	}
	return problems
}

// sandbox is the mode that the solution runs in, or empty for none.
func (p *Plan) sandbox() string {
	switch mode := cmp.Or(p.Settings.Sandbox, p.Sources.Solution.Sandbox); {
	case mode == config.SandboxOff:
		return ""
	case mode == "" && p.Sources.spec.Traits().Untrusted && !p.Sources.Task.HasEnvironments() && !p.isEstimate:
		return config.SandboxOn
	default:
		return mode
	}
}

// readySolver finishes the Solver, once the plan has its cases.
func (p *Plan) readySolver(ctx context.Context, ui UI) (err error) {
	if p.Solver.Prepared, err = solvers.Prepare(ctx, p.Sources.spec, p.solverSetting(ui)); err != nil {
		return err
	}
	p.SolutionCode = p.solution.fingerprint(p.task)
	p.Dotenv = p.dotenvSettings()
	if err := p.chooseBackend(ctx); err != nil {
		return p.explainMasked(err)
	}
	if p.Kept, err = p.keepFiles(); err != nil {
		return err
	}
	return ctx.Err()
}

func (p *Plan) solverSetting(ui UI) solvers.Setting {
	setting := solvers.Setting{
		Program:    *p.Solver.program,
		Stdin:      p.Sources.Solution.Stdin,
		Timeout:    p.Settings.Timeout,
		MaxOutput:  cmp.Or(p.Settings.MaxOutput, defaultMaxOutput),
		Getenv:     p.Vars.Get,
		Installer:  agents.Installer{Path: p.Vars.Get("PATH"), Ask: ui.Install, Note: ui.Note},
		Cases:      p.Cases,
		IsVariant:  len(p.Sources.Solution.Variant) > 0 && !p.isEstimate, // which needs no key
		IsBare:     p.Sources.Bare != nil,
		IsConfined: p.Solver.Sandbox != "" || p.Images != nil,
		IsEstimate: p.isEstimate,
		UserModel:  p.Settings.UserModel,
		// Behind the proxy it needs none of the variables that only a new process would read, such as SSL_CERT_FILE.
		MayRunInProcess: p.Solver.Sandbox == "" && !p.Settings.IsUnmetered(),
	}
	if p.Images != nil {
		setting.Program.Vars = p.passed
	}
	return setting
}

func (p *Plan) chooseBackend(ctx context.Context) (err error) {
	s := p.Solver
	if p.Images == nil {
		s.policy = p.policy()
		s.Backend, err = backends.New(ctx, s.Sandbox, s.policy)
		if err != nil && s.Untrusted {
			return fmt.Errorf("%w\nor add --sandbox=off, and the agent's commands run as you", err)
		}
		return err
	}
	if s.policy, err = p.containerPolicy(); err != nil {
		return err
	}
	s.Backend = p.Images.Backend(s.policy)
	return nil
}

// PromptBytes is the size of the files that the solution sends with each question.
func (p *Plan) PromptBytes() (size int64) {
	for _, path := range p.Sources.spec.Files(p.Sources.Solution.Dir) {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return size
}
