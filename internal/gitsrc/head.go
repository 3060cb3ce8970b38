package gitsrc

import (
	"context"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/paths"
)

// Head returns the commit that a folder is at, or "", and whether its tracked files differ from that.
func Head(ctx context.Context, dir string) (commit string, isEdited bool) {
	for above := dir; !paths.Exists(filepath.Join(above, ".git")); above = filepath.Dir(above) {
		if above == filepath.Dir(above) {
			return "", false
		}
	}
	status, _ := gitIn(dir).run(ctx, "status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no", "--", ".")
	for line := range strings.Lines(status) {
		if id, isHead := strings.CutPrefix(strings.TrimSpace(line), "# branch.oid "); isHead && id != "(initial)" {
			commit = id
		}
		isEdited = isEdited || line[0] != '#'
	}
	return commit, isEdited && commit != ""
}

// Commit returns the one that a revision such as HEAD~5 names in a folder's repository, or "".
func Commit(ctx context.Context, dir, revision string) string {
	commit, _ := gitIn(dir).run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	return commit
}
