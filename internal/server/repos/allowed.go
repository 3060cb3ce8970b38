package repos

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/gitsrc"
)

// prefix is an --allow-repo: as it was given, as repositories are compared with it, and the team that it is kept to, if any.
type prefix struct{ url, key, team string }

var teamSuffix = lazyregexp.New(`^(.*)=([A-Za-z0-9._-]*)$`)

func parsePrefix(text string) (p prefix, _ error) {
	p.url = strings.TrimPrefix(text, "git+")
	if match := teamSuffix.FindStringSubmatch(p.url); match != nil {
		p.url, p.team = match[1], match[2]
		if p.team == "" {
			return p, fmt.Errorf("--allow-repo %s names no team after the =\nwrite PREFIX=TEAM, or leave out the =", gitsrc.Redact(text))
		}
	}
	if strings.HasPrefix(p.url, "/") {
		p.url = "file://" + p.url
	}
	if !strings.HasSuffix(p.url, "/") && !strings.HasSuffix(p.url, ":") {
		p.url += "/"
	}
	// A prefix may be a bare host, which is no source until a name is added.
	source, err := gitsrc.Parse(p.url + "x")
	if err != nil {
		return p, fmt.Errorf("--allow-repo %s is not the start of a git address\n"+
			"write, for example, https://git.example.com/team/ or file:///srv/git/", gitsrc.Redact(text))
	}
	p.key = strings.TrimSuffix(strings.TrimSuffix(gitsrc.SameRepo(source.Repo), "/x"), ".git")
	return p, nil
}

// TeamOf returns the team that an --allow-repo is kept to, or "".
func TeamOf(allowRepo string) string {
	p, _ := parsePrefix(allowRepo)
	return p.team
}

// allowedURL returns the address to fetch a repository at, if the operator has allowed it.
func (f *Fetcher) allowedURL(repo string) (string, bool) {
	key := gitsrc.SameRepo(repo)
	for _, p := range f.allowed {
		rest, below := strings.CutPrefix(key, p.key+"/")
		odd := strings.ContainsAny(rest, `%\?#`) || slices.ContainsFunc(strings.Split(rest, "/"), func(part string) bool {
			return part == "" || strings.HasPrefix(part, "..") || part == "."
		})
		switch {
		case key == p.key:
			return strings.TrimSuffix(p.url, "/"), true
		case below && !odd:
			return p.url + rest, true
		}
	}
	return "", false
}

var gitSuffixes = lazyregexp.New(`(/|\.git)+$`)

// Loosely writes alike all the addresses under which a host may serve one repository.
func Loosely(repo string) string { return gitSuffixes.ReplaceAllString(strings.ToLower(repo), "") }

// ReservedFor names the teams that alone may register a repository. Of several prefixes with a team, the longest counts.
func (f *Fetcher) ReservedFor(repo string) (teams []string) {
	longest := 0
	for _, p := range f.allowed {
		key := Loosely(p.key)
		if p.team == "" || len(key) < longest || !strings.HasPrefix(Loosely(repo)+"/", key+"/") {
			continue
		}
		if len(key) > longest {
			longest, teams = len(key), nil
		}
		teams = append(teams, p.team)
	}
	return teams
}

// Teams names all those that a prefix is kept to.
func (f *Fetcher) Teams() (teams []string) {
	for _, p := range f.allowed {
		if p.team != "" {
			teams = append(teams, p.team)
		}
	}
	return teams
}

// IsOpenToAll reports whether a repository can be fetched without the server's own access.
func (f *Fetcher) IsOpenToAll(ctx context.Context, source gitsrc.Source) bool {
	if _, allowed := f.allowedURL(source.Repo); !allowed {
		return true
	}
	stranger := Fetcher{turns: f.turns}
	return stranger.With(ctx, source, Names, func(context.Context, gitsrc.Snapshot) error { return nil }) == nil
}
