package plan

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/task"
)

// containerPolicy shows a case's own environment what the solution needs of the host, and covers the tests, results and keys in that.
func (p *Plan) containerPolicy() (env.Policy, error) {
	needed := p.neededPaths()
	var secrets []string
	for _, dir := range needed {
		for _, secret := range p.secretsOfEnvironments(dir) {
			secret = paths.Resolved(secret)
			if paths.Within(secret, dir) && task.IsCaseFolder(filepath.Dir(secret)) && secret != p.Sources.Task.Dir {
				return env.Policy{}, fmt.Errorf("the solution is in %s, which it may not see\nmove it to a folder of its own", paths.Short(secret))
			}
			secrets = append(secrets, secret)
		}
	}
	return env.Policy{
		Read:        needed,
		Need:        p.Solver.Mounts.Named,
		Hide:        func(func(string) bool) []string { return secrets },
		Proxy:       p.Solver.Sandbox != config.SandboxOffline,
		StandInKeys: true,
	}, nil
}

// neededPaths are those of the host that the solution reads.
func (p *Plan) neededPaths() []string {
	mounts := p.Solver.Mounts
	needed := slices.Concat(mounts.Paths, mounts.Checked)
	if p.Sources.Bare == nil {
		needed = append(needed, p.Sources.Solution.Dir)
	}
	if mounts.Interpreter == "" {
		return needed
	}
	// Outside the system's own folders, its libraries are beside it.
	if prefix := filepath.Dir(filepath.Dir(mounts.Interpreter)); prefix != "/usr" && prefix != "/" && paths.IsDir(prefix+"/lib") {
		needed = append(needed, prefix+"/lib")
	}
	return append(needed, mounts.Interpreter)
}

// secretsOfEnvironments are the sandbox's secrets, and more, as a task's image is a stranger's code.
func (p *Plan) secretsOfEnvironments(dir string) []string {
	home, _ := os.UserHomeDir()
	secrets := p.secrets(func(string) bool { return false }, home)
	if p.EnvFile != "" {
		secrets = append(secrets, p.EnvFile)
	}
	for _, c := range p.Sources.Task.Cases {
		secrets = append(secrets, c.Env.Dir, c.Env.TestsDir(), c.Env.ReferenceDir())
	}
	if settings, _ := filepath.Glob(home + "/.*"); paths.Within(dir, home) {
		secrets = append(secrets, settings...)
	}
	if !paths.Within(dir, p.Sources.Solution.Dir) {
		return secrets
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == dir:
		case entry.IsDir() && (entry.Name() == ".git" || task.IsCaseFolder(path)): // such as another copy of a case
			secrets = append(secrets, path)
			return filepath.SkipDir
		case entry.IsDir() && (holdsNoOwnCode(entry.Name()) || slices.Contains(secrets, path)):
			return filepath.SkipDir
		case !entry.IsDir() && secretFile.MatchString(entry.Name()) && !config.IsCode(path):
			secrets = append(secrets, path)
		}
		return nil
	})
	return secrets
}
