package gitsrc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"trapstreet/internal/base/paths"
)

// Snapshot is one commit of a repository, fetched without a work tree. Files are read from
// git's objects, so no link in the repository can lead a read outside it.
type Snapshot struct {
	// Source has had a page address split for certain.
	Source Source
	Commit string
	g      git
	// isPartial is set when files are fetched as they are read.
	isPartial bool
}

// Access is how git may reach a repository.
type Access struct {
	// URL replaces the source's own.
	URL string
	// Env replaces this process's environment, unless it is nil.
	Env      []string
	Settings map[string]string
	// Whole fetches all of the commit's files at once, instead of each when it is read.
	Whole bool
	// History also fetches the commits of all branches and tags.
	History bool
}

// ErrNoRevision means that the repository was reached and lacks what was asked for.
var ErrNoRevision = errors.New("no such branch, tag or commit")

// TakeSnapshot fetches a source into an empty folder.
func TakeSnapshot(ctx context.Context, source Source, access Access, dir string) (Snapshot, error) {
	g := gitIn(dir)
	if access.Env != nil {
		g.env = append(access.Env, "LC_ALL=C", "GIT_LITERAL_PATHSPECS=1")
	}
	g.env = append(g.env, "GIT_TERMINAL_PROMPT=0")
	g.ownGroup = true
	g = g.with("core.hooksPath", "/dev/null").with("gc.auto", "0").with("maintenance.auto", "false")
	for key, value := range access.Settings {
		g = g.with(key, value)
	}
	if err := g.steps(ctx, []string{"init", "--quiet", "--bare", "--template=", "."}); err != nil {
		return Snapshot{}, err
	}
	g.env = append(g.env, "GIT_DIR="+dir)
	if err := g.steps(ctx, []string{"config", "remote.origin.url", access.URL}); err != nil {
		return Snapshot{}, err
	}

	fetch := []string{"fetch", "--quiet", "--no-recurse-submodules"}
	if !access.Whole {
		fetch = append(fetch, "--filter=blob:none")
	}
	// One commit is cheap, but not every server gives it, and a short id needs the history.
	if len(source.readings()) == 1 {
		wanted := source.Rev
		if wanted == "" {
			wanted = "HEAD"
		}
		_, err := g.run(ctx, append(fetch, "--depth=1", "--no-tags", "--", "origin", "+"+wanted+":"+defaultRef)...)
		if commit := g.commitOf(ctx, defaultRef); err == nil && commit != "" {
			snapshot := Snapshot{source, commit, g, !access.Whole}
			if access.History {
				_, err = g.run(ctx, append(fetch, "--depth=2147483647", "--tags", "--", "origin", "+refs/heads/*:"+branchRefs+"*")...) // which git takes as no limit
			}
			return snapshot, err
		}
	}
	fetch = append(fetch, "--tags", "--", "origin", "+refs/heads/*:"+branchRefs+"*")
	if source.Rev == "" || source.Rev == "HEAD" {
		fetch = append(fetch, "+HEAD:"+defaultRef)
	}
	if _, err := g.run(ctx, fetch...); err != nil {
		return Snapshot{}, err
	}
	rev, found := g.resolve(ctx, source)
	if !found {
		return Snapshot{}, ErrNoRevision
	}
	return Snapshot{rev.source, rev.commit, g, !access.Whole}, nil
}

// Committed returns a folder of a work tree, as its last commit has it. It reports false where there is none.
func Committed(ctx context.Context, dir string) (Snapshot, bool) {
	g := gitIn(dir).with("safe.bareRepository", "explicit")
	folder, err := g.run(ctx, "rev-parse", "--show-prefix")
	if err == nil {
		g.dir, err = g.run(ctx, "rev-parse", "--show-toplevel")
	}
	s := Snapshot{Source: Source{Subdir: CleanSubdir(folder)}, Commit: g.commitOf(ctx, "HEAD"), g: g}
	return s, err == nil && s.Commit != ""
}

// AsItStands is a folder as it would be committed now, whether or not it is in a repository. It has no Past.
// Its objects go below temp, and none into the user's repository.
func AsItStands(ctx context.Context, dir, temp string) (Snapshot, error) {
	s, _ := Committed(ctx, dir)
	if _, err := gitIn(temp).run(ctx, "init", "--quiet", "--bare"); err != nil {
		return s, err
	}
	if s.g.dir == "" || s.g.dir == dir && !paths.Exists(filepath.Join(dir, ".git")) {
		s.g = gitIn(dir)
		s.g.env = append(s.g.env, "GIT_DIR="+temp, "GIT_WORK_TREE=.")
	}
	s.g.env = append(s.g.env, "GIT_INDEX_FILE="+filepath.Join(temp, "index"), "GIT_OBJECT_DIRECTORY="+filepath.Join(temp, "objects"))
	_, err := s.g.run(ctx, "add", "--all", "--", cmp.Or(s.Source.Subdir, "."))
	if err == nil {
		s.Commit, err = s.g.run(ctx, "write-tree")
	}
	return s, err
}

// Top is the snapshot of the whole repository.
func (s Snapshot) Top() Snapshot {
	s.Source.Subdir = ""
	return s
}

// object finds a path below the source's folder, following links within the repository.
func (s Snapshot) object(ctx context.Context, name, kind string) (id string, size int64, err error) {
	g := s.g
	g.stdin = s.Commit + ":" + CleanSubdir(path.Join(s.Source.Subdir, name)) + "\n"
	out, err := g.run(ctx, "cat-file", "--batch-check", "--follow-symlinks")
	if err != nil {
		return "", 0, err
	}
	if fields := strings.Fields(out); len(fields) == 3 && fields[1] == kind {
		size, err = strconv.ParseInt(fields[2], 10, 64)
		return fields[0], size, err
	}
	return "", 0, fs.ErrNotExist
}

// Tree returns the id of the source's folder.
func (s Snapshot) Tree(ctx context.Context) (string, error) {
	id, _, err := s.object(ctx, "", "tree")
	return id, err
}

// Read returns a file in the source's folder.
func (s Snapshot) Read(ctx context.Context, name string, limit int64) ([]byte, error) {
	id, size, err := s.object(ctx, name, "blob")
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
	}
	content, err := s.g.run(ctx, "cat-file", "blob", id)
	if int64(len(content)) < size {
		content += "\n"
	}
	return []byte(content), err
}

// Entry is a file, link or folder of a snapshot.
type Entry struct {
	Path, ID                                 string
	IsDir, IsLink, IsSubmodule, IsExecutable bool
}

// mostListingBytes refuses a tree that names itself over and over.
const mostListingBytes = 64 << 20

// List returns all that lies below the source's folder.
func (s Snapshot) List(ctx context.Context) ([]Entry, error) {
	tree, err := s.Tree(ctx)
	if err != nil {
		return nil, err
	}
	g := s.g
	g.mostOutput = mostListingBytes
	lines, err := g.paths(ctx, "ls-tree", "-r", "-t", "-z", tree)
	var entries []Entry
	for _, line := range lines {
		about, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 3 {
			entries = append(entries, Entry{name, fields[2], fields[1] == "tree", fields[0] == "120000", fields[0] == submoduleMode, fields[0] == "100755"})
		}
	}
	return entries, err
}

// LinkTarget returns where a link entry points.
func (s Snapshot) LinkTarget(ctx context.Context, link Entry) (string, error) {
	g := s.g
	g.mostOutput = 4096
	return g.run(ctx, "cat-file", "blob", link.ID)
}

// ErrTooLarge is the refusal of Export.
var ErrTooLarge = errors.New("the task's files are larger than the limit")

// Export writes the source's folder at its place below dir, unless that takes more than mostBytes.
func (s Snapshot) Export(ctx context.Context, dir string, mostBytes int64) error {
	g := s.g
	folder := cmp.Or(s.Source.Subdir, ".")
	g.mostOutput = mostListingBytes
	lines, err := g.paths(ctx, "ls-tree", "-r", "-l", "-z", s.Commit, "--", folder)
	if err != nil {
		return err
	}
	for _, line := range lines {
		size, _ := strconv.ParseInt(strings.Fields(line)[3], 10, 64)
		mostBytes -= size + 4096
		if mostBytes < 0 {
			return ErrTooLarge
		}
	}
	_, err = g.run(ctx, "--work-tree="+dir, "checkout", "--quiet", s.Commit, "--", folder)
	return err
}
