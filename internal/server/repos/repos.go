// Package repos fetches the git repositories that users name, without letting them
// aim the server at its own network.
package repos

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"trapstreet/internal/base/scratch"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/gitsrc"
)

const (
	maxFetchBytes = 512 << 20
	maxAtOnce     = 8
)

// Fetcher fetches repositories for the server.
type Fetcher struct {
	allowed []prefix
	turns   chan struct{}
}

// NewFetcher fetches public https repositories, and any below these prefixes. Each may end in =TEAM.
func NewFetcher(allow []string) (*Fetcher, error) {
	f := &Fetcher{turns: make(chan struct{}, maxAtOnce)}
	for _, text := range allow {
		p, err := parsePrefix(text)
		if err != nil {
			return nil, err
		}
		f.allowed = append(f.allowed, p)
	}
	return f, nil
}

// Extent is how much of a repository is fetched at once. Any other file is fetched when it is read.
type Extent int

// The extents.
const (
	Names Extent = iota
	Files
	History
)

// ErrTooLarge is the refusal of a repository that no other attempt will get past.
const ErrTooLarge = Refusal("it is larger than the limit of 512 MiB")

// With fetches a source and lets use read it. Errors of fetching are fit to show to users.
func (f *Fetcher) With(
	ctx context.Context, source gitsrc.Source, extent Extent, use func(context.Context, gitsrc.Snapshot) error,
) error {
	select {
	case f.turns <- struct{}{}:
		defer func() { <-f.turns }()
	case <-ctx.Done():
		return ctx.Err()
	}
	dir, remove, err := scratch.New()
	if err != nil {
		return err
	}
	defer remove()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go limitSize(ctx, dir, stop)

	snapshot, err := f.snapshot(ctx, source, extent, dir, stop)
	if err == nil {
		err = use(ctx, snapshot)
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Refusal is the reason why a repository could not be fetched.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func (f *Fetcher) snapshot(
	ctx context.Context, source gitsrc.Source, extent Extent, dir string, stop context.CancelCauseFunc,
) (gitsrc.Snapshot, error) {
	url, allowed := f.allowedURL(source.Repo)
	access := gitsrc.Access{URL: url}
	if !allowed {
		if !strings.HasPrefix(source.Repo, "https://") {
			return gitsrc.Snapshot{}, Refusal("this server fetches only https addresses, " +
				"and those that its operator allows with --allow-repo")
		}
		proxy, err := startTunnel(ctx, isPublic, stop)
		if err != nil {
			return gitsrc.Snapshot{}, err
		}
		access = anonymous(source.Repo, proxy, dir)
	}
	access.Whole, access.History = extent == Files, extent == History
	snapshot, err := gitsrc.TakeSnapshot(ctx, source, access, dir)
	if err != nil && allowed && !errors.Is(err, gitsrc.ErrNoRevision) {
		// Canonical addresses lack the suffix, which a plain web server needs.
		access.URL += ".git"
		if second, errSecond := gitsrc.TakeSnapshot(ctx, source, access, dir); errSecond == nil ||
			errors.Is(errSecond, gitsrc.ErrNoRevision) {
			snapshot, err = second, errSecond
		}
	}
	switch {
	case errors.Is(err, gitsrc.ErrNoRevision):
		return snapshot, Refusal(fmt.Sprintf("it has no branch, tag or commit %q; push it first", source.Rev))
	case err != nil:
		return snapshot, Refusal(fmt.Sprintf("it is private, missing or out of reach (%.200v)", err))
	}
	return snapshot, nil
}

// anonymous is what anyone could fetch: no credentials, no settings, and https through the tunnel alone.
func anonymous(url, proxy, home string) gitsrc.Access {
	env := []string{"HOME=" + home, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=https"}
	for _, name := range []string{"PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO"} {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return gitsrc.Access{URL: url, Env: env, Settings: map[string]string{"http.proxy": proxy, "credential.helper": ""}}
}

func limitSize(ctx context.Context, dir string, stop context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(250 * time.Millisecond):
		}
		if filehash.DiskUse(dir) > maxFetchBytes {
			stop(ErrTooLarge)
		}
	}
}
