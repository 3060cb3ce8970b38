package plan

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/config"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/workspace"
)

// SolutionSettings are the providers' variables that the solution may set for itself.
func (p *Plan) SolutionSettings() map[string]proxy.OwnSetting {
	return p.solution.ownSettings(p.SolutionCode)
}

// TaskSettings are those that the judge and the grader may.
func (p *Plan) TaskSettings() map[string]proxy.OwnSetting { return p.task.ownSettings(p.TaskCode) }

func (s *side) ownSettings(code workspace.Fingerprint) map[string]proxy.OwnSetting {
	// tp's own judges and its direct shape read no file of settings.
	if !slices.ContainsFunc(s.commands, func(c *config.Command) bool {
		return !judges.IsBuiltIn(c.Args) && !strings.HasPrefix(strings.Join(c.Args, " "), "tp shape direct")
	}) {
		return nil
	}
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
