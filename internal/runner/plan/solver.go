package plan

import (
	"cmp"
	"context"

	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/env/backends"
	"trapstreet/internal/shapes"
)

// Solver is the solution's program, and where it runs.
type Solver struct {
	Program *env.Program
	Backend env.Backend
	// Sandbox is the setting that chose the backend, for the report.
	Sandbox string
	// Shape is set when the program is a built-in solution.
	Shape shapes.Shape
	// InProcess is set when the program is a shape that tp can run without starting itself again.
	InProcess shapes.Shape
	// DirInside is where a case's own environment has the solution's folder, if it does.
	DirInside string

	// hasReadItsFiles is set when no edit can reach the solution any more.
	hasReadItsFiles bool
}

// findProgram begins the plan's Solver.
func (pl Planner) findProgram(p *Plan) (problems config.Problems) {
	s := p.Sources.Solution
	p.Solver = &Solver{Program: &env.Program{Command: s.Command, Dir: s.Dir}, Sandbox: cmp.Or(p.Settings.Sandbox, s.Sandbox)}
	_, err := shapes.Parse(s.Command.Args)
	if p.Sources.Task.HasEnvironments() {
		err = cmp.Or(err, p.checkForEnvironments())
	} else if p.Solver.Program, problems = env.Find(s.Command, s.Dir, p.Vars); problems != nil && s.Setup.Script != "" &&
		p.Sources.solutionCheckout == nil && !pl.Request.SetupSolution {
		problems[0].Message += "\nif setup_cmd provides it, run with --setup-solution"
	}
	if err != nil {
		problems = append(problems, s.Command.Pos.Problem("%v", err))
	}
	return problems
}

// readySolver finishes the Solver, once the plan has its cases.
func (p *Plan) readySolver(ctx context.Context, ui UI) (err error) {
	if err := p.readyShape(ctx, ui); err != nil {
		return err
	}
	shape := p.Solver.Shape
	// Behind the proxy it needs none of the variables that only a new process would read, such as HTTPS_PROXY.
	direct, isDirect := shape.(*shapes.Direct)
	if isDirect && p.Solver.Sandbox == "" && !p.Settings.IsUnmetered() {
		p.Solver.InProcess = shape
	}
	if p.Solver.InProcess != nil && p.Sources.Bare != nil {
		p.Solver.hasReadItsFiles = true
		if err := direct.ReadFiles(p.solution.dir); err != nil {
			return err
		}
	}
	p.SolutionCode = p.solution.fingerprint(p.task)
	p.Dotenv = p.dotenvSettings()
	if p.Images != nil {
		err = p.placeInEnvironments()
	} else {
		p.Solver.Backend, err = backends.New(ctx, p.Solver.Sandbox, p.policy())
	}
	if err != nil {
		return p.explainMasked(err)
	}
	if p.Kept, err = p.keepFiles(); err != nil {
		return err
	}
	return ctx.Err()
}
