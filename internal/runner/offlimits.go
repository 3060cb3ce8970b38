package runner

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/sandbox"
	"trapstreet/internal/workspace"
)

// offLimits lists all that holds answers, results or credentials.
func (b *bench) offLimits(box *sandbox.Box, home string) []string {
	own, task := b.solutionSide.standing, b.taskSide.standing
	hidden := []string{
		b.workspace.Root, b.task.Dir, b.task.InputsDir(), b.task.ExpectedDir(), home + "/.config/trapstreet",
		home + "/.local/share/trapstreet",
	}
	if task.Root != "" {
		if task.Root != own.Root {
			hidden = append(hidden, task.Root)
		}
		hidden = append(hidden, filepath.Join(task.Root, ".git"))
	}
	// The solution's repository may be the task's too, at any commit, or hold it as a submodule.
	if own.Root != "" && task.Root != "" && own.Root != task.Root {
		folder, _ := filepath.Rel(task.Root, b.task.Dir)
		if task.Remote == "file://"+own.Root || task.Remote != "" && gitsrc.SameRepo(own.Remote) == gitsrc.SameRepo(task.Remote) {
			hidden = append(hidden, filepath.Join(own.Root, folder), filepath.Join(own.Root, ".git"))
		}
		hidden = append(hidden, filepath.Join(own.Root, ".git", "modules"))
	}
	if source, isLocal := strings.CutPrefix(task.Remote, "file://"); isLocal && source != own.Root {
		hidden = append(hidden, source, source+".git")
	}
	for _, path := range b.taskSide.named() {
		if !paths.Within(b.solution.Dir, path) || !slices.Contains(b.solutionSide.named(), path) {
			hidden = append(hidden, path)
		}
	}
	for _, c := range b.cases { // links may lead out of the task's folder
		for _, file := range c.Expected.Files {
			if path := paths.Resolved(c.Expected.Path(file.Name)); !paths.Within(b.task.Dir, path) &&
				!paths.Within(b.task.ExpectedDir(), path) {
				hidden = append(hidden, path)
			}
		}
	}
	top := cmp.Or(own.Root, b.solution.Dir)
	if parent := filepath.Dir(top); own.Root == "" && box.Sees(parent) {
		top = parent
	}
	hidden = append(hidden, b.foundBelow(top)...)
	return slices.DeleteFunc(hidden, func(path string) bool { return path == b.solution.Dir || path == b.solver.path })
}

// foundBelow finds the workspaces, and the other checkouts of the task, in what the solution sees.
func (b *bench) foundBelow(top string) (found []string) {
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
		case path != top && (entry.Name() == workspace.DefaultDir || paths.Exists(path+"/.state/run.json")):
			found = append(found, path)
			return filepath.SkipDir
		case path != top && (entry.Name() == ".git" || entry.Name() == ".venv" || slices.Contains(toolFolders, entry.Name())):
			return filepath.SkipDir
		case path == b.task.Dir && !paths.Within(path, b.solution.Dir): // masked whole
			return filepath.SkipDir
		case path == b.task.Dir || !b.isCopyOfTask(path):
		case paths.Within(path, b.solution.Dir): // the solution needs the rest of this one
			found = slices.Concat(found, b.secretsOfCopy(path), gitDirsOf(path, top))
		default:
			found = slices.Concat(found, []string{path}, gitDirsOf(path, top))
			return filepath.SkipDir
		}
		return nil
	})
	return found
}

// isCopyOfTask recognises a task that has any of the cases, as a fork or another version does.
func (b *bench) isCopyOfTask(dir string) bool {
	return paths.Exists(filepath.Join(dir, config.TaskFile)) && slices.ContainsFunc(b.cases, func(c Case) bool {
		return paths.Exists(filepath.Join(dir, b.task.Inputs, c.ID)) || paths.Exists(filepath.Join(dir, b.task.Expected, c.ID))
	})
}

func (b *bench) secretsOfCopy(dir string) (secrets []string) {
	own := append(b.taskSide.named(), b.task.InputsDir(), b.task.ExpectedDir(), filepath.Join(b.task.Dir, config.TaskFile))
	for _, path := range own {
		if rel, err := filepath.Rel(b.task.Dir, path); err == nil && rel != "." {
			secrets = append(secrets, filepath.Join(dir, rel))
		}
	}
	return secrets
}

// gitDirsOf finds where git keeps a folder's files: in the nearest .git above it, and for a
// linked work tree or a submodule, whose .git is a file, in the next one too.
func gitDirsOf(dir, top string) (found []string) {
	for ; paths.Within(top, dir) && dir != "/"; dir = filepath.Dir(dir) {
		if found = append(found, dir+"/.git"); paths.IsDir(dir + "/.git") {
			break
		}
	}
	return found
}
