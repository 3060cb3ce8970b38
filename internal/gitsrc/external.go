package gitsrc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
)

// A commit holds only the addresses of two kinds of content: its submodules, and its files in Git LFS.
// Without them a checkout has empty folders, and pointers where the files should be.

const submoduleMode = "160000"

var lfsPointer = lazyregexp.New(`^version https://git-lfs\.github\.com/spec/v1\r?\n(ext-.*\n)*oid sha256:[0-9a-f]{64}\r?\nsize \d+\s*$`)

// IsLFSPointer reports whether a file of this size only stands for one in Git LFS.
func IsLFSPointer(path string, size int64) bool {
	if size < 120 || size > 200 {
		return false
	}
	text, _ := os.ReadFile(path)
	return lfsPointer.Match(text)
}

// withoutLFS leaves pointers as they are, so that complete can fetch the wanted files alone.
func (g git) withoutLFS() git {
	g.env = append(slices.Clip(g.env), "GIT_LFS_SKIP_SMUDGE=1")
	return g
}

// index lists the tracked files, and which of them are submodules.
func (g git) index(ctx context.Context) (tracked, submodules []string) {
	entries, _ := g.paths(ctx, "ls-files", "-z", "--stage")
	for _, entry := range entries {
		about, name, _ := strings.Cut(entry, "\t")
		tracked = append(tracked, name)
		if strings.HasPrefix(about, submoduleMode) {
			submodules = append(submodules, name)
		}
	}
	return tracked, submodules
}

// inLFS returns those of the files that the index's attributes put in Git LFS.
func (g git) inLFS(ctx context.Context, files []string) (found []string) {
	g.stdin = strings.Join(files, "\x00") + "\x00"
	fields, _ := g.paths(ctx, "check-attr", "--cached", "--stdin", "-z", "filter")
	for answer := range slices.Chunk(fields, 3) { // the file, the attribute, and its value
		if answer[len(answer)-1] == "lfs" {
			found = append(found, answer[0])
		}
	}
	return found
}

// complete fetches the submodules and the LFS files of the source's folder, and of where its links lead.
func (f Fetcher) complete(ctx context.Context, c Checkout) error {
	g := gitIn(c.Root).signedIn(c.Source)
	tracked, submodules := g.index(ctx)
	hasAttributes := slices.ContainsFunc(tracked, func(name string) bool { return path.Base(name) == ".gitattributes" })
	if len(submodules) == 0 && !hasAttributes {
		return nil
	}
	wanted := placesOf(c.Root, c.Source.Subdir, tracked)
	isWanted := func(name string) bool {
		return slices.ContainsFunc(wanted, func(place string) bool { return paths.Overlap(place, filepath.Join(c.Root, name)) })
	}
	if strings.HasPrefix(c.Source.URL, "file://") { // git otherwise refuses submodules on this machine
		g = g.with("protocol.file.allow", "always")
	}
	for _, name := range submodules {
		if !isWanted(name) || paths.Exists(filepath.Join(c.Root, name, ".git")) {
			continue
		}
		f.Note("fetching the submodule " + name)
		if _, err := g.run(ctx, "submodule", "--quiet", "update", "--init", "--recursive", "--", name); err != nil {
			return fmt.Errorf("cannot fetch the submodule %s of %s: %w\ncheck that git itself can fetch it from here", name, c.Source.Repo, err)
		}
	}
	pointers := slices.DeleteFunc(g.inLFS(ctx, tracked), func(name string) bool { return !isWanted(name) || !isPointer(c.Root, name) })
	if len(pointers) == 0 {
		return nil
	}
	return f.pullLFS(ctx, g, c, wanted, pointers)
}

func isPointer(root, name string) bool {
	info, err := os.Stat(filepath.Join(root, name))
	return err == nil && IsLFSPointer(filepath.Join(root, name), info.Size())
}

// placesOf returns a folder of a checkout, and the places outside it that its links lead to.
func placesOf(root, folder string, tracked []string) []string {
	dir := filepath.Join(root, folder)
	places := []string{dir}
	for _, name := range tracked {
		if link := filepath.Join(root, name); folder != "" && paths.Within(dir, link) {
			if target, err := os.Readlink(link); err == nil && !paths.Within(dir, paths.From(filepath.Dir(link), target)) {
				places = append(places, paths.From(filepath.Dir(link), target))
			}
		}
	}
	return places
}

func (f Fetcher) pullLFS(ctx context.Context, g git, c Checkout, wanted, pointers []string) error {
	if _, err := g.run(ctx, "lfs", "version"); err != nil {
		return fmt.Errorf("%s keeps files in Git LFS (%s), and git-lfs is not installed\ninstall it: apt install git-lfs, or brew install git-lfs",
			c.Source.Repo, words.Some(pointers))
	}
	f.Note("fetching " + words.Count(len(pointers), "file") + " from Git LFS")
	pull := []string{"lfs", "pull"}
	if len(wanted) == 1 && c.Source.Subdir != "" && !strings.ContainsAny(c.Source.Subdir, `,*?[\`) {
		pull = append(pull, "--include=/"+c.Source.Subdir)
	}
	err := g.steps(ctx, []string{"lfs", "install", "--local", "--skip-repo"}, pull)
	if left := slices.DeleteFunc(pointers, func(name string) bool { return !isPointer(c.Root, name) }); len(left) > 0 {
		return fmt.Errorf("cannot fetch %s from Git LFS: %w\ncheck that git lfs pull works in a clone of %s",
			words.Some(left), cmp.Or(err, errors.New("it left them as pointers")), c.Source.Repo)
	}
	return nil
}

// External lists the submodules among a snapshot's entries, and the files that are in Git LFS.
func (s Snapshot) External(ctx context.Context, entries []Entry) (submodules, inLFS []string) {
	var files []string
	var attributes strings.Builder
	for _, entry := range entries {
		switch name := path.Join(s.Source.Subdir, entry.Path); {
		case entry.IsSubmodule:
			submodules = append(submodules, entry.Path)
		case path.Base(name) == ".gitattributes" && !entry.IsDir && attributes.Len() < 10_000:
			fmt.Fprintf(&attributes, "100644 %s\t%s\x00", entry.ID, name)
		case !entry.IsDir:
			files = append(files, name)
		}
	}
	top := s
	top.Source.Subdir = ""
	for dir := s.Source.Subdir; dir != ""; {
		dir = CleanSubdir(path.Dir(dir))
		if id, _, err := top.object(ctx, path.Join(dir, ".gitattributes"), "blob"); err == nil {
			fmt.Fprintf(&attributes, "100644 %s\t%s\x00", id, path.Join(dir, ".gitattributes"))
		}
	}
	g := s.g
	g.stdin = attributes.String()
	if g.stdin != "" && g.steps(ctx, []string{"update-index", "--add", "-z", "--index-info"}) == nil {
		for _, name := range s.g.inLFS(ctx, files) {
			inLFS = append(inLFS, strings.TrimPrefix(name, s.Source.Subdir+"/"))
		}
	}
	return submodules, inLFS
}
