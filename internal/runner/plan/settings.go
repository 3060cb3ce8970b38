package plan

import (
	"maps"
	"path/filepath"
	"slices"

	"trapstreet/internal/config"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/score"
	"trapstreet/internal/shapes"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// SolutionSettings are the providers' variables that the solution may set for itself.
func (p *Plan) SolutionSettings() map[string]proxy.OwnSetting {
	if _, isDirect := p.Solver.Shape.(*shapes.Direct); isDirect {
		return nil
	}
	return p.solution.ownSettings(p.SolutionCode)
}

// TaskSettings are those that the judge and the grader may.
func (p *Plan) TaskSettings() map[string]proxy.OwnSetting {
	if !p.Scorer.NeedsOfAny().TaskCode {
		return nil
	}
	return p.task.ownSettings(p.TaskCode)
}

// OwnSettingsOf is TaskSettings for a task that is scored outside a run.
func OwnSettingsOf(t *task.Task, scorer *score.Scorer) map[string]proxy.OwnSetting {
	p := Plan{Scorer: scorer, task: taskSide(t)}
	p.TaskCode = p.task.fingerprint(&side{})
	return p.TaskSettings()
}

func (s *side) ownSettings(code workspace.Fingerprint) map[string]proxy.OwnSetting {
	dirs, files := []string{s.dir}, []string{filepath.Join(s.dir, s.yaml)}
	for _, path := range s.named() {
		dirs = append(dirs, filepath.Dir(path))
	}
	for _, name := range slices.Sorted(maps.Keys(code.Files)) {
		if config.IsCode(name) {
			files = append(files, filepath.Join(s.dir, name))
		}
	}
	return proxy.FindOwnSettings(dirs, files)
}
