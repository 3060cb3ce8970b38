package gitsrc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/report"
)

// Why a folder is not anchored to a commit.
const (
	NotARepo    report.Text = "not a git repo"
	NotOwned    report.Text = "git refuses the repository for its dubious ownership"
	Unreadable  report.Text = "git cannot read the repository"
	NoOrigin    report.Text = "no origin remote"
	NoCommit    report.Text = "no commit to anchor to"
	Uncommitted report.Text = "uncommitted changes"
	Untracked   report.Text = "untracked files"
)

// Standing is how a folder stands with git.
type Standing struct {
	Origin report.Origin
	// Files are the ones behind Origin.Issue, relative to Root.
	Files []string
	// Remedy says what to do about an issue that is git's own.
	Remedy string
	// EmptySubmodules are those that were never fetched, as absolute paths.
	EmptySubmodules []string
	// Unpushed is set when the commit is on no branch that is known of the origin.
	Unpushed bool
	// Remote is the canonical address of the origin, whether or not the folder is anchored.
	Remote string
	// Root is the top of the repository, and Tracked its files, relative to Root.
	Root    string
	Tracked []string
}

// Inspect finds a folder's provenance. The needed files, as absolute paths, must be
// committed or ignored for the folder to be anchored. Changes outside it to files that are
// unrelated do not count, unless it has a link that leads out. With nil, no file is unrelated.
func Inspect(ctx context.Context, dir string, needed []string, unrelated func(path string) bool) Standing {
	// Files that merely lie in a folder must not make a repository of it, whose settings can name commands.
	root, err := gitIn(dir).with("safe.bareRepository", "explicit").run(ctx, "rev-parse", "--show-toplevel")
	if err != nil || root == "" {
		return withoutRepo(dir, err)
	}
	g := gitIn(root)
	s := Standing{Root: root}
	var submodules []string
	s.Tracked, submodules = g.index(ctx)
	for _, name := range submodules {
		if entries, _ := os.ReadDir(filepath.Join(root, name)); len(entries) == 0 {
			s.EmptySubmodules = append(s.EmptySubmodules, filepath.Join(root, name))
		}
	}
	subdir, _ := filepath.Rel(root, dir)
	unanchored := func(issue report.Text, files []string) Standing {
		s.Origin.Issue, s.Files = issue, files
		return s
	}

	repo := g.origin(ctx)
	s.Remote = repo
	if repo == "" {
		return unanchored(NoOrigin, nil)
	}
	commit := g.commitOf(ctx, "HEAD")
	if commit == "" {
		return unanchored(NoCommit, nil)
	}
	changed, err := g.changed(ctx)
	if len(changed) > 0 && unrelated != nil && len(placesOf(root, CleanSubdir(subdir), s.Tracked)) == 1 {
		changed = slices.DeleteFunc(changed, func(name string) bool {
			path := filepath.Join(root, name)
			return !paths.Within(dir, path) && unrelated(path)
		})
	}
	if err != nil || len(changed) > 0 {
		return unanchored(Uncommitted, changed)
	}
	if untracked := g.untracked(ctx, needed); len(untracked) > 0 {
		return unanchored(Untracked, untracked)
	}

	s.Origin = report.Origin{Repo: report.Text(repo), Commit: report.Text(commit), Subdirectory: report.Text(CleanSubdir(subdir))}
	unpushed, _ := g.run(ctx, "rev-list", "--max-count=1", commit, "--not", "--remotes=origin")
	s.Unpushed = unpushed != ""
	return s
}

// withoutRepo tells a folder that is in no repository from one in a repository that git will not read.
func withoutRepo(dir string, err error) Standing {
	top := dir
	for !paths.Exists(top+"/.git/HEAD") && top != "/" {
		top = filepath.Dir(top)
	}
	switch said := fmt.Sprint(err); {
	case strings.Contains(said, "dubious ownership"), strings.Contains(said, "unsafe repository"):
		return Standing{
			Origin: report.Origin{Issue: NotOwned}, Remedy: "if you trust it, run: git config --global --add safe.directory " + shellquote.Join(top),
		}
	case err == nil || top == "/" || strings.Contains(said, "not a git repository"):
		return Standing{Origin: report.Origin{Issue: NotARepo}}
	default:
		return Standing{Origin: report.Origin{Issue: Unreadable}, Remedy: said}
	}
}

// origin returns the canonical address of the origin remote, as written: an insteadOf rule
// is one person's route to a repository, not its name.
func (g git) origin(ctx context.Context) string {
	remote, _ := g.run(ctx, "config", "--get", "remote.origin.url")
	if remote != "" && !strings.Contains(remote, ":") && !filepath.IsAbs(remote) {
		remote = filepath.Join(g.dir, remote)
	}
	return Canonical(remote)
}

func (g git) changed(ctx context.Context) ([]string, error) {
	entries, err := g.paths(ctx, "status", "--porcelain", "-z", "--untracked-files=no", "--no-renames")
	for i, entry := range entries {
		entries[i] = entry[min(len("XY "), len(entry)):]
	}
	return entries, err
}

func (g git) untracked(ctx context.Context, files []string) []string {
	var inside []string
	for _, file := range files {
		if rel, err := filepath.Rel(g.dir, file); err == nil && filepath.IsLocal(rel) {
			inside = append(inside, rel)
		}
	}
	if len(inside) == 0 {
		return nil
	}
	untracked, _ := g.paths(ctx, append([]string{"ls-files", "-z", "--others", "--exclude-standard", "--"}, inside...)...)
	return untracked
}
