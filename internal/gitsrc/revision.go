package gitsrc

import (
	"context"
	"fmt"
	"strings"
)

const (
	branchRefs = "refs/remotes/origin/"
	tagRefs    = "refs/tags/"
	// defaultRef holds the remote's default branch, whatever its name.
	defaultRef = "refs/trap/default"
)

// revision is a source resolved against the refs of a repository.
type revision struct {
	source Source
	commit string
	// moves is true for a branch or the default branch, and false for a tag or commit.
	moves bool
	isTag bool
}

// resolve looks a source up without the network. A tag goes before a branch of the same name,
// as in git, and both before a commit, since a tag may look like digits.
func (g git) resolve(ctx context.Context, source Source) (revision, bool) {
	if source.Rev == "" || source.Rev == "HEAD" {
		commit := g.commitOf(ctx, defaultRef)
		return revision{source: source, commit: commit, moves: true}, commit != ""
	}
	for _, reading := range source.readings() {
		name := strings.TrimPrefix(strings.TrimPrefix(reading.Rev, tagRefs), "refs/heads/")
		if commit := g.commitOf(ctx, tagRefs+name); commit != "" {
			return revision{source: reading, commit: commit, isTag: true}, true
		}
		if commit := g.commitOf(ctx, branchRefs+name); commit != "" {
			reading.Rev = name
			return revision{source: reading, commit: commit, moves: true}, true
		}
	}
	if !commitForm.MatchString(source.Rev) {
		return revision{}, false
	}
	commit := g.commitOf(ctx, source.Rev)
	return revision{source: source, commit: commit}, strings.HasPrefix(commit, strings.ToLower(source.Rev))
}

// fetch brings the repository's branches and tags up to date, also a tag that has moved.
func (g git) fetch(ctx context.Context, source Source) error {
	args := []string{"fetch", "--quiet", "--prune", "--no-recurse-submodules", "--tags", "--force", "--",
		source.URL, "+refs/heads/*:" + branchRefs + "*"}
	if source.Rev == "" || source.Rev == "HEAD" {
		args = append(args, "+HEAD:"+defaultRef)
	}
	// A connection that has gone silent counts as offline.
	g = g.signedIn(source).with("http.lowSpeedLimit", "1").with("http.lowSpeedTime", "30")
	if _, err := g.run(ctx, args...); err != nil {
		return fmt.Errorf("cannot fetch %s: %w", source.URL, err)
	}
	return nil
}

// lacksTag asks the remote. Tags are not pruned, as a checkout may hold the user's own.
func (g git) lacksTag(ctx context.Context, source Source) bool {
	found, err := g.signedIn(source).run(ctx, "ls-remote", "--", source.URL, tagRefs+strings.TrimPrefix(source.Rev, tagRefs))
	return err == nil && found == ""
}

// current resolves a source, and fetches unless it is pinned to a commit that is already here: a tag
// can be moved. Offline, a branch or tag falls back to what was fetched last.
func (f Fetcher) current(ctx context.Context, g git, source Source) (revision, error) {
	cached, isCached := g.resolve(ctx, source)
	if isCached && (!cached.moves && !cached.isTag || f.Frozen) {
		return cached, nil
	}
	if isCached {
		f.Note("updating " + source.String())
	} else {
		f.Note("fetching " + source.String())
	}
	switch err := g.fetch(ctx, source); {
	case ctx.Err() != nil:
		return revision{}, ctx.Err()
	case err != nil && isCached:
		f.Warn(fmt.Sprintf("%v\nusing the cached copy, at %s", err, Short(cached.commit)))
		return cached, nil
	case err != nil:
		return revision{}, fmt.Errorf("%w\ncheck the address, and that git itself can fetch it from here", err)
	}

	fresh, found := g.resolve(ctx, source)
	if !found && commitForm.MatchString(source.Rev) {
		// A commit on no branch, such as a pull request's, can be asked for by its full id.
		_, _ = g.signedIn(source).run(ctx, "fetch", "--quiet", "--", source.URL, source.Rev+":refs/trap/pinned/"+source.Rev)
		fresh, found = g.resolve(ctx, source)
	}
	if !found {
		return revision{}, fmt.Errorf("%s has no branch, tag or commit %q\n"+
			"check the spelling, and that it is pushed; a commit needs at least 7 digits", source.URL, source.Rev)
	}
	if isCached && fresh.isTag && fresh.commit == cached.commit && g.lacksTag(ctx, fresh.source) {
		f.Warn(fmt.Sprintf("%s no longer has the tag %s\nusing the cached copy, at %s", source.URL, fresh.source.Rev, Short(cached.commit)))
	}
	if isCached && fresh.commit != cached.commit {
		f.Note(fmt.Sprintf("updated from %s to %s", Short(cached.commit), Short(fresh.commit)))
	}
	return fresh, nil
}

// Short abbreviates a commit id for people.
func Short(commit string) string { return commit[:min(len(commit), 7)] }
