package plan

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/env/container"
	"trapstreet/internal/score/harbor"
	"trapstreet/internal/task"
)

// mounts shows paths of the host in a container, and covers what they hold of tests, results and keys.
func (p *Plan) mounts(needed []string) (mounts []container.Mount, err error) {
	needed = outermost(needed)
	var hidden []string
	for _, dir := range needed {
		mounts = append(mounts, container.Mount{Source: dir, At: harbor.HostDir + dir})
		for _, secret := range p.secretsOfEnvironments(dir) {
			switch secret = paths.Resolved(secret); {
			case secret != dir && paths.Within(dir, secret) && paths.Exists(secret):
				hidden = append(hidden, secret)
			case paths.Within(secret, dir) && task.IsCaseFolder(filepath.Dir(secret)) && secret != p.Sources.Task.Dir:
				return nil, fmt.Errorf("the solution is in %s, which it may not see\nmove it to a folder of its own", paths.Short(secret))
			}
		}
	}
	for _, path := range outermost(hidden) {
		mounts = append(mounts, container.Mount{At: harbor.HostDir + path, IsDir: paths.IsDir(path)})
	}
	return mounts, nil
}

// outermost leaves out the paths that lie in another.
func outermost(all []string) (outer []string) {
	// With a slash at its end, a folder comes right before all that it holds.
	for _, path := range slices.SortedFunc(slices.Values(all), func(a, b string) int { return strings.Compare(a+"/", b+"/") }) {
		if len(outer) == 0 || !paths.Within(outer[len(outer)-1], path) {
			outer = append(outer, path)
		}
	}
	return outer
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
		case entry.IsDir() && (isToolFolder(entry.Name()) || slices.Contains(secrets, path)):
			return filepath.SkipDir
		case !entry.IsDir() && secretFile.MatchString(entry.Name()) && !config.IsCode(path):
			secrets = append(secrets, path)
		}
		return nil
	})
	return secrets
}

// placeInEnvironments mounts what the solution needs, and has its command name that where it will be.
func (p *Plan) placeInEnvironments() error {
	program, needed := p.Solver.Program, p.neededPaths()
	mounts, err := p.mounts(needed)
	if err != nil {
		return err
	}
	program.Args, program.Vars = slices.Clone(program.Args), slices.Clip(p.passed)
	for i, arg := range program.Args {
		flag, value, isFlag := strings.Cut(arg, "=")
		if isFlag = isFlag && strings.HasPrefix(arg, "-"); isFlag {
			flag += "="
		} else {
			flag, value = "", arg
		}
		// On the host, a program starts in the solution's folder. A shape is told of that folder, and finds its files by itself.
		if path := paths.From(program.Dir, value); p.Solver.Shape == nil && slices.Contains(p.solution.named(), path) && (i > 0 || strings.Contains(arg, "/")) {
			value = path
		}
		if slices.ContainsFunc(needed, func(dir string) bool { return paths.Within(dir, value) }) {
			program.Args[i] = flag + harbor.HostDir + value
		}
	}
	if slices.Contains(needed, program.Dir) {
		p.Solver.DirInside = harbor.HostDir + program.Dir
	}
	p.Solver.Backend = harbor.Backend{Suite: p.Images, Mounts: mounts, Agent: p.Sources.builtInAgent()}
	return nil
}

// neededPaths are those of the host that the solution reads.
func (p *Plan) neededPaths() (needed []string) {
	dir := p.Sources.Solution.Dir
	if p.Sources.Bare == nil {
		needed = append(needed, dir)
	}
	if p.Solver.Shape == nil {
		// A file outside the solution's folder, such as ../agent.py. One by an absolute path is the image's.
		for _, arg := range p.Solver.Program.Args {
			if path := paths.From(dir, arg); strings.HasPrefix(arg, "../") && slices.Contains(p.solution.named(), path) {
				needed = append(needed, path)
			}
		}
		return needed
	}
	mounts := p.Solver.Shape.Mounts(dir)
	if needed = append(needed, mounts.Paths...); mounts.Node == "" {
		return needed
	}
	// Outside the system's own folders, its libraries are beside it.
	if prefix := filepath.Dir(filepath.Dir(mounts.Node)); prefix != "/usr" && prefix != "/" && paths.IsDir(prefix+"/lib") {
		needed = append(needed, prefix+"/lib")
	}
	return append(needed, mounts.Node)
}
