package repos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/task"
)

const (
	maxReadmeBytes = 1 << 20
	// mostLinks is how many links are followed to show that a task stays within its folder.
	mostLinks = 200
	// mostPrograms is how many are searched for the names of files.
	mostPrograms = 50
)

// Task is a task's folder as the server read it.
type Task struct {
	Config        *task.Task
	Version       model.Version
	Readme        string
	ExpectedFiles int
	// Submodules and InLFS are the parts of it that the repository itself does not hold.
	Submodules, InLFS []string
	// Code is the lines of its own programs, as far as they may name a file.
	Code string
	// Files are all of the repository's, by their paths from the task's folder. They are nil when there are too many.
	Files map[string]gitsrc.Entry
}

// ReadTask fetches a source and reads the task in it.
func (f *Fetcher) ReadTask(ctx context.Context, source gitsrc.Source) (Task, error) {
	var read Task
	err := f.With(ctx, source, Names, func(ctx context.Context, s gitsrc.Snapshot) error {
		entries, err := s.List(ctx)
		if errors.Is(err, fs.ErrNotExist) {
			return Refusal(fmt.Sprintf("it has no folder %q, or has it as a submodule", s.Source.Subdir))
		}
		if err != nil {
			return Refusal(err.Error())
		}
		if err := reserveListing(ctx, entries); err != nil {
			return err
		}
		read.Submodules, read.InLFS = s.External(ctx, entries)
		read.Config, err = loadTask(ctx, s, entries)
		if err != nil && len(read.Submodules) > 0 {
			return Refusal(fmt.Sprintf("%v; the server does not fetch submodules, such as %s", err, read.Submodules[0]))
		}
		if err != nil {
			return Refusal(err.Error())
		}
		read.Readme = readReadme(ctx, s, entries)
		for _, entry := range entries {
			if !entry.IsDir && paths.Within(path.Clean(read.Config.Expected), entry.Path) && !slices.Contains([]string{".gitkeep", config.ImportedFile}, path.Base(entry.Path)) {
				read.ExpectedFiles++
			}
		}
		for _, c := range read.Config.Cases {
			if c.Inline != nil && c.Inline.Expected != nil {
				read.ExpectedFiles++
			}
		}
		read.Version = model.Version{
			Repo: source.Repo, Commit: s.Commit, Path: s.Source.Subdir, CasesTotal: len(read.Config.Cases), Direction: read.Config.Direction,
		}
		read.Files = filesAround(ctx, s)
		if read.Code, err = readCode(ctx, s, read.Config, entries); err != nil {
			return err
		}
		if staysInside(ctx, s, read.Config, entries) {
			read.Version.Tree, err = s.Tree(ctx)
		}
		return err
	})
	return read, err
}

// reserveListing counts only a listing of many thousand files. A small one would hold a place while the network is slow.
func reserveListing(ctx context.Context, entries []gitsrc.Entry) error {
	const bytesPerEntry = 50
	bytes := int64(len(entries)) * bytesPerEntry
	if bytes <= memory.MediumBytes {
		return nil
	}
	return memory.Reserve(ctx, bytes)
}

// readCode leaves out comments, and outside shell scripts the lines without a string, as those only speak of files.
func readCode(ctx context.Context, s gitsrc.Snapshot, t *task.Task, entries []gitsrc.Entry) (string, error) {
	var ids []string
	isShell := map[string]bool{}
	for _, entry := range entries {
		isOfCase := paths.Within(path.Clean(t.Inputs), entry.Path) || paths.Within(path.Clean(t.Expected), entry.Path)
		if !entry.IsDir && !entry.IsSubmodule && !isOfCase && (config.IsCode(entry.Path) || entry.IsExecutable) && len(ids) < mostPrograms {
			ids = append(ids, entry.ID)
			isShell[entry.ID] = path.Ext(entry.Path) == ".sh" || path.Ext(entry.Path) == ""
		}
	}
	blobs, err := s.Blobs(ctx, ids, maxReadmeBytes, 4*maxReadmeBytes)
	var code strings.Builder
	for id, text := range blobs {
		for line := range strings.Lines(text) {
			if !comment.MatchString(line) && (isShell[id] || strings.ContainsAny(line, "\"'`")) {
				code.WriteString(line)
			}
		}
	}
	return code.String(), err
}

var comment = lazyregexp.New(`^\s*(#|//|""")`)

func filesAround(ctx context.Context, s gitsrc.Snapshot) map[string]gitsrc.Entry {
	entries, err := s.Top().List(ctx)
	if err != nil {
		return nil
	}
	files := map[string]gitsrc.Entry{}
	for _, entry := range entries {
		if !entry.IsDir {
			entry.Path, _ = filepath.Rel("/"+s.Source.Subdir, "/"+entry.Path)
			files[entry.Path] = entry
		}
	}
	return files
}

// SourceOf is where a version is fetched from.
func SourceOf(v model.Version) gitsrc.Source {
	return gitsrc.Source{Repo: v.Repo, Rev: v.Commit, Subdir: v.Path}
}

// Tree fetches a source and returns the git tree of its folder, or "" when it has no such folder.
func (f *Fetcher) Tree(ctx context.Context, source gitsrc.Source) (tree string, err error) {
	err = f.With(ctx, source, Names, func(ctx context.Context, s gitsrc.Snapshot) error {
		if tree, err = s.Tree(ctx); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return tree, err
}

// loadTask refuses what a run would refuse only once it selects the case.
func loadTask(ctx context.Context, s gitsrc.Snapshot, entries []gitsrc.Entry) (*task.Task, error) {
	t, err := task.LoadCommitted(ctx, s, entries)
	switch {
	case errors.Is(err, task.ErrNone):
		return nil, fmt.Errorf("%w; %s", err, whereElse(s.Source.Subdir, entries))
	case err != nil:
		return nil, err
	case len(t.Cases) == 0:
		return nil, errors.New("its task has no cases, or skips them all")
	default:
		return t, cmp.Or(t.CaseProblems().Err(), t.CheckIDs().Err())
	}
}

func whereElse(subdir string, entries []gitsrc.Entry) string {
	for _, entry := range slices.Backward(entries) {
		if path.Base(entry.Path) == config.TaskFile {
			return "there is one at #subdirectory=" + path.Join(subdir, path.Dir(entry.Path))
		}
	}
	return "name the task's folder with #subdirectory=PATH"
}

func readReadme(ctx context.Context, s gitsrc.Snapshot, entries []gitsrc.Entry) string {
	for _, entry := range entries {
		if slices.Contains([]string{"readme.md", "readme.markdown", "readme.txt", "readme"}, strings.ToLower(entry.Path)) {
			raw, _ := s.Read(ctx, entry.Path, maxReadmeBytes)
			if text, err := textfile.Decode(raw); err == nil {
				return string(text)
			}
			return strings.ToValidUTF8(string(raw), "\uFFFD")
		}
	}
	return ""
}

// staysInside reports whether the folder's tree says all there is to say about the task.
func staysInside(ctx context.Context, s gitsrc.Snapshot, t *task.Task, entries []gitsrc.Entry) bool {
	if !t.IsSelfContained() {
		return false
	}
	targets := map[string]string{}
	for _, entry := range entries {
		if !entry.IsLink {
			continue
		}
		if _, known := targets[entry.ID]; !known && len(targets) < mostLinks {
			targets[entry.ID], _ = s.LinkTarget(ctx, entry)
		}
		if !paths.LinkStaysInside(entry.Path, targets[entry.ID]) {
			return false
		}
	}
	return true
}
