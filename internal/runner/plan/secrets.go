package plan

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// secrets lists all that holds answers, results or credentials.
func (p *Plan) secrets(visible func(string) bool, home string) []string {
	own, tasks := p.solution.standing, p.task.standing
	hidden := []string{
		p.Sources.Series.Root, p.Sources.Task.InputsDir(), p.Sources.Task.ExpectedDir(), home + "/.config/trapstreet",
		home + "/.local/share/trapstreet",
	}
	if tasks.Root != "" {
		if tasks.Root != own.Root {
			hidden = append(hidden, tasks.Root)
		}
		hidden = append(hidden, filepath.Join(tasks.Root, ".git"))
	}
	// The solution's repository may be the task's too, at any commit, or hold it as a submodule.
	if own.Root != "" && tasks.Root != "" && own.Root != tasks.Root {
		folder, _ := filepath.Rel(tasks.Root, p.Sources.Task.Dir)
		if tasks.Remote == "file://"+own.Root || tasks.Remote != "" && gitsrc.SameRepo(own.Remote) == gitsrc.SameRepo(tasks.Remote) {
			hidden = append(hidden, filepath.Join(own.Root, folder), filepath.Join(own.Root, ".git"))
		}
		hidden = append(hidden, filepath.Join(own.Root, ".git", "modules"))
	}
	if source, isLocal := strings.CutPrefix(tasks.Remote, "file://"); isLocal && source != own.Root {
		hidden = append(hidden, source, source+".git")
	}
	for _, path := range p.task.named() {
		if !paths.Within(p.Sources.Solution.Dir, path) || !slices.Contains(p.solution.named(), path) {
			hidden = append(hidden, path)
		}
	}
	for _, c := range p.Cases { // links may lead out of the task's folder
		for _, file := range c.Expected.Files {
			if path := paths.Resolved(c.Expected.Path(file.Name)); c.Expected.Dir != "" && !paths.Within(p.Sources.Task.Dir, path) &&
				!paths.Within(p.Sources.Task.ExpectedDir(), path) {
				hidden = append(hidden, path)
			}
		}
	}
	top := cmp.Or(own.Root, p.Sources.Solution.Dir)
	if parent := filepath.Dir(top); own.Root == "" && visible(parent) {
		top = parent
	}
	if !p.Solver.Untrusted { // which sees nothing there
		hidden = append(hidden, p.foundBelow(top)...)
	}
	hidden = slices.DeleteFunc(hidden, func(path string) bool {
		return path == p.Sources.Solution.Dir || path == p.Solver.program.Path
	})
	return append(hidden, p.Sources.Task.Dir)
}

// foundBelow finds the workspaces, and the other checkouts of the task, in what the solution sees.
func (p *Plan) foundBelow(top string) (found []string) {
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
		case path != top && (entry.Name() == workspace.DefaultDir || paths.Exists(path+"/.state/run.json")):
			found = append(found, path)
			return filepath.SkipDir
		case path != top && holdsNoOwnCode(entry.Name()):
			return filepath.SkipDir
		case path == p.Sources.Task.Dir && !paths.Within(path, p.Sources.Solution.Dir): // masked whole
			return filepath.SkipDir
		case path == p.Sources.Task.Dir || !p.isCopyOfTask(path):
		case paths.Within(path, p.Sources.Solution.Dir): // the solution needs the rest of this one
			found = slices.Concat(found, p.secretsOfCopy(path), gitDirsOf(path, top))
		default:
			found = slices.Concat(found, []string{path}, gitDirsOf(path, top))
			return filepath.SkipDir
		}
		return nil
	})
	return found
}

// isCopyOfTask recognises a task that has any of the cases, as a fork or another version does.
func (p *Plan) isCopyOfTask(dir string) bool {
	return paths.Exists(filepath.Join(dir, config.TaskFile)) && slices.ContainsFunc(p.Cases, func(c task.Case) bool {
		return c.Inline != nil || paths.Exists(filepath.Join(dir, p.Sources.Task.Inputs, c.ID)) || paths.Exists(filepath.Join(dir, p.Sources.Task.Expected, c.ID))
	})
}

func (p *Plan) secretsOfCopy(dir string) (secrets []string) {
	own := append(p.task.named(), p.Sources.Task.InputsDir(), p.Sources.Task.ExpectedDir(), filepath.Join(p.Sources.Task.Dir, config.TaskFile))
	for _, path := range own {
		if rel, err := filepath.Rel(p.Sources.Task.Dir, path); err == nil && rel != "." {
			secrets = append(secrets, filepath.Join(dir, rel))
		}
	}
	return secrets
}

// gitDirsOf finds where git keeps a folder's files: in the nearest .git above it, and for a
// linked work tree or a submodule, whose .git is a file, in the next one too.
func gitDirsOf(dir, top string) (found []string) {
	for ; paths.Within(top, dir) && dir != "/"; dir = filepath.Dir(dir) {
		found = append(found, dir+"/.git")
		if paths.Exists(dir + "/.git/HEAD") {
			break
		}
	}
	return found
}
