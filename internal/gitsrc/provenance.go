package gitsrc

import (
	"context"
	"path/filepath"
	"strings"

	"trapstreet/internal/report"
)

// Why a folder is not anchored to a commit.
const (
	NotARepo    report.Text = "not a git repo"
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
	// Unpushed is set when the commit is on no branch that is known of the origin.
	Unpushed bool
	// Remote is the canonical address of the origin, whether or not the folder is anchored.
	Remote string
	// Root is the top of the repository, and Tracked its files, relative to Root.
	Root    string
	Tracked []string
}

// Inspect finds a folder's provenance. The needed files, as absolute paths, must be
// committed or ignored for the folder to be anchored.
func Inspect(ctx context.Context, dir string, needed []string) Standing {
	// Files that merely lie in a folder must not make a repository of it, whose settings can name commands.
	root, err := gitIn(dir).with("safe.bareRepository", "explicit").run(ctx, "rev-parse", "--show-toplevel")
	if err != nil || root == "" {
		return Standing{Origin: report.Origin{Issue: NotARepo}}
	}
	g := gitIn(root)
	s := Standing{Root: root}
	s.Tracked, _ = g.paths(ctx, "ls-files", "-z")
	unanchored := func(issue report.Text, files []string) Standing {
		s.Origin.Issue, s.Files = issue, files
		return s
	}

	repo := g.origin(ctx)
	if s.Remote = repo; repo == "" {
		return unanchored(NoOrigin, nil)
	}
	commit := g.commitOf(ctx, "HEAD")
	if commit == "" {
		return unanchored(NoCommit, nil)
	}
	if changed, err := g.changed(ctx); err != nil || len(changed) > 0 {
		return unanchored(Uncommitted, changed)
	}
	if untracked := g.untracked(ctx, needed); len(untracked) > 0 {
		return unanchored(Untracked, untracked)
	}

	subdir, _ := filepath.Rel(root, dir)
	s.Origin = report.Origin{Repo: report.Text(repo), Commit: report.Text(commit), Subdirectory: report.Text(CleanSubdir(subdir))}
	unpushed, _ := g.run(ctx, "rev-list", "--max-count=1", commit, "--not", "--remotes=origin")
	s.Unpushed = unpushed != ""
	return s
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
