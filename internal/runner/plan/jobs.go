package plan

import (
	"cmp"

	"trapstreet/internal/config"
)

// Jobs is how many cases the solution takes at a time, which may be config.AutoJobs. A program of the
// user's gets one unless they say otherwise, as its cases may share a port or a file.
func (p *Plan) Jobs() int {
	switch given := p.GivenJobs(); {
	case given != 0:
		return given
	case p.Solver != nil && p.Solver.AutoJobs:
		return config.AutoJobs
	default:
		return 1
	}
}

// GivenJobs is 0 where the user has left it open.
func (p *Plan) GivenJobs() int {
	if p.Solver == nil {
		return p.Settings.Jobs
	}
	return cmp.Or(p.Settings.Jobs, p.Sources.Solution.Jobs)
}

// JudgesHaveOwnPool reports whether a judge that asks a model goes as wide as that can take, whatever the solution does.
func (p *Plan) JudgesHaveOwnPool() bool { return p.Settings.Jobs <= 0 && p.Scorer.NeedsOfAny().Model }
