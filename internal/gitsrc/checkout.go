package gitsrc

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/filelock"
	"trapstreet/internal/base/paths"
)

// Fetcher turns sources into folders on disk.
type Fetcher struct {
	// Frozen leaves branches where they are, so that a resumed run sees the code it began with.
	Frozen bool
	// Pin is the commit that a cached branch was at then, should another run have moved it since.
	Pin string
	// Note and Warn tell the user what is going on.
	Note, Warn func(string)
}

// Checkout is a source on disk.
type Checkout struct {
	// Source is as given, except that a page address has been split for certain.
	Source Source
	Root   string
	Commit string
}

// Dir is the folder that the source points at.
func (c Checkout) Dir() string { return filepath.Join(c.Root, c.Source.Subdir) }

// Cached checks a source out below cacheDir. Each commit of each revision has a folder of its
// own, so that updating a branch never changes files under a run that is going on.
func (f Fetcher) Cached(ctx context.Context, source Source, cacheDir string) (Checkout, error) {
	name := strings.TrimLeft(source.RepoName(), ".")
	mirror := gitIn(filepath.Join(cacheDir, ".mirrors", name+"-"+digest(source.Repo)))
	if err := os.MkdirAll(mirror.dir, 0o777); err != nil {
		return Checkout{}, err
	}
	var checkout Checkout
	err := filelock.With(ctx, mirror.dir, func() error {
		if _, err := mirror.run(ctx, "init", "--quiet", "--bare", "."); err != nil {
			return err
		}
		mirror.env = append(mirror.env, "GIT_DIR=.")
		rev, err := f.current(ctx, mirror, source)
		if err != nil {
			return err
		}
		if f.Pin != "" && mirror.commitOf(ctx, f.Pin) != "" {
			rev.commit = f.Pin
		}
		folder := name + "-" + digest(source.Repo+"@"+rev.source.Rev) + "-" + rev.commit[:12]
		checkout = Checkout{rev.source, filepath.Join(cacheDir, folder), rev.commit}
		if paths.Exists(checkout.Root) {
			return f.complete(ctx, checkout)
		}
		err = buildAside(checkout.Root, func(dir string) error {
			return gitIn(dir).withoutLFS().steps(ctx,
				[]string{"clone", "--quiet", "--no-checkout", "--origin=origin", "--", mirror.dir, "."},
				[]string{"config", "remote.origin.url", source.URL},
				[]string{"update-ref", branchRefs + "fetched", rev.commit},
				[]string{"checkout", "--quiet", "--detach", rev.commit})
		})
		if err != nil {
			return err
		}
		return f.complete(ctx, checkout)
	})
	if err != nil {
		return Checkout{}, err
	}
	return checkout, checkout.check()
}

// Visible checks a source out at dest, where people may work. An existing checkout is only
// ever fast-forwarded, and only for a named branch.
func (f Fetcher) Visible(ctx context.Context, source Source, dest string) (Checkout, error) {
	if err := os.MkdirAll(filepath.Dir(dest), 0o777); err != nil {
		return Checkout{}, err
	}
	err := filelock.With(ctx, filepath.Dir(dest), func() (err error) {
		if entries, readErr := os.ReadDir(dest); errors.Is(readErr, fs.ErrNotExist) || readErr == nil && len(entries) == 0 {
			source, err = f.cloneVisible(ctx, source, dest)
		} else {
			source, err = f.reuseVisible(ctx, source, dest)
		}
		return err
	})
	if err != nil {
		return Checkout{}, err
	}
	checkout := Checkout{source, dest, gitIn(dest).commitOf(ctx, "HEAD")}
	if err := f.complete(ctx, checkout); err != nil {
		return Checkout{}, err
	}
	return checkout, checkout.check()
}

func (f Fetcher) cloneVisible(ctx context.Context, source Source, dest string) (Source, error) {
	f.Note(fmt.Sprintf("cloning %s into %s", source, dest))
	err := buildAside(dest, func(dir string) error {
		g := gitIn(dir).withoutLFS()
		if _, err := g.signedIn(source).run(ctx, "clone", "--quiet", "--origin=origin", "--", source.URL, "."); err != nil {
			return fmt.Errorf("cannot clone %s: %w\n"+
				"check the address, and that git itself can clone it from here", source.URL, err)
		}
		if source.Rev == "" {
			return nil
		}
		f.Frozen = true
		rev, err := f.current(ctx, g, source)
		if err != nil {
			return err
		}
		source = rev.source
		if rev.moves {
			return g.steps(ctx, []string{"checkout", "--quiet", "-B", source.Rev, branchRefs + source.Rev})
		}
		return g.steps(ctx, []string{"checkout", "--quiet", "--detach", rev.commit})
	})
	return source, err
}

func (f Fetcher) reuseVisible(ctx context.Context, source Source, dest string) (Source, error) {
	const remedy = "it is left as it is; change it yourself, or clone elsewhere with --clone-to (for a task, clone_to)"
	g := gitIn(dest)
	if !paths.Exists(filepath.Join(dest, ".git")) || SameRepo(g.origin(ctx)) != SameRepo(source.Repo) {
		return source, fmt.Errorf("%s exists and is not a clone of %s\n%s", dest, source.Repo, remedy)
	}
	if source.Rev == "" {
		f.Note(fmt.Sprintf("using %s as it is; name a branch with @BRANCH to have it updated", dest))
		return source, nil
	}
	rev, err := f.current(ctx, g, source)
	if err != nil {
		return source, err
	}
	source = rev.source
	branch, _ := g.run(ctx, "symbolic-ref", "--quiet", "HEAD")
	switch head := g.commitOf(ctx, "HEAD"); {
	case !rev.moves && head != rev.commit:
		return source, fmt.Errorf("%s is at %s, not at %s\n%s", dest, Short(head), source.Rev, remedy)
	case rev.moves && branch != "refs/heads/"+source.Rev:
		return source, fmt.Errorf("%s is not on branch %s\n%s", dest, source.Rev, remedy)
	case head == rev.commit || f.Frozen:
		return source, nil
	}
	// The hooks may be files of the checkout, which a sandboxed solution can write.
	if _, err := g.with("core.hooksPath", os.DevNull).run(ctx, "merge", "--quiet", "--ff-only", "--no-autostash", rev.commit); err != nil {
		return source, fmt.Errorf("cannot fast-forward %s to %s: %w\n%s", dest, source.Rev, err, remedy)
	}
	return source, nil
}

func (c Checkout) check() error {
	if !paths.IsDir(c.Dir()) {
		return fmt.Errorf("%s has no folder %q at %s\n"+
			"check the source's subdirectory", c.Source.Repo, c.Source.Subdir, Short(c.Commit))
	}
	return nil
}

// SetUpOnce runs setup unless it has succeeded for this commit, folder and command before.
func (c Checkout) SetUpOnce(ctx context.Context, command string, again bool, setup func() error) error {
	gitDir, err := gitIn(c.Root).run(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}
	marker := filepath.Join(gitDir, "trap-setup-"+digest(c.Source.Subdir))
	done := digest(c.Commit + " " + command)
	return filelock.With(ctx, gitDir, func() error {
		if last, _ := os.ReadFile(marker); string(last) == done && !again {
			return nil
		}
		_ = os.Remove(marker)
		if err := setup(); err != nil {
			return err
		}
		return os.WriteFile(marker, []byte(done), 0o666)
	})
}

// buildAside fills a folder beside dest and renames it, so that dest is never half made.
// The caller holds a lock, so a folder that is already there is a dead process's.
func buildAside(dest string, fill func(dir string) error) error {
	dir := filepath.Join(filepath.Dir(dest), "."+filepath.Base(dest)+".tp-partial")
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o777)); err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := fill(dir); err != nil {
		return err
	}
	_ = os.Remove(dest) // an empty folder may be in the way
	return os.Rename(dir, dest)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:4])
}
