package plan

import (
	"context"
	"slices"

	"trapstreet/internal/shapes"
	"trapstreet/internal/shapes/agents"
)

// readyShape checks a built-in solution, installs its agent, and writes into its command all that a case
// needs to know of this machine. That goes only into the program, and so into no fingerprint or report.
func (p *Plan) readyShape(ctx context.Context, ui UI) error {
	s, program := p.Sources.Solution, p.Solver.Program
	shape, _ := shapes.Parse(s.Command.Args) // findProgram has reported any error
	if shape == nil {
		return nil
	}
	agent, isAgent := shape.(*shapes.Agent)
	// One wrong value would otherwise come to light only after the other variants had been paid for.
	if (isAgent || len(s.Variant) > 0) && len(p.Cases) > 0 {
		first := shapes.Case{Dir: s.Dir, Inputs: p.Cases[0].Inputs.Listing, Getenv: p.Vars.Get}
		if p.Cases[0].Env != nil {
			first.WorkDir = "/" // whichever it is, it is not here
		}
		if err := shape.Check(first); err != nil {
			return s.Command.Pos.Problem("%v", err)
		}
	}
	p.Solver.Shape, program.Args = shape, slices.Concat(program.Args, shapes.Placed(s.Dir, program.ManifestVar))
	if !isAgent {
		return nil
	}
	flags, err := agent.Settle(ctx, agents.Installer{Path: p.Vars.Get("PATH"), Ask: ui.Install, Note: ui.Note})
	program.Args = append(program.Args, flags...)
	return err
}
