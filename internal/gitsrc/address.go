package gitsrc

import (
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"
)

// address is the part of a source that git is given. The scp form has no scheme.
type address struct{ scheme, user, host, path string }

func splitAddress(text string) (address, error) {
	var a address
	if scheme, rest, ok := strings.Cut(text, "://"); ok {
		authority, repoPath, _ := strings.Cut(rest, "/")
		a = address{scheme: strings.ToLower(scheme), host: authority, path: "/" + repoPath}
		if at := strings.LastIndex(authority, "@"); at >= 0 {
			a.user, a.host = authority[:at], authority[at+1:]
		}
		if !slices.Contains([]string{"https", "http", "ssh", "git", "file"}, a.scheme) {
			return a, errors.New("it must start with https://, ssh://, file:// or git@host")
		}
	} else if scp := scpForm.FindStringSubmatch(text); scp != nil {
		a = address{user: scp[1], host: scp[2], path: scp[3]}
	} else {
		return a, errors.New("it is not a URL")
	}

	switch {
	case a.scheme == "file" && a.host != "" && a.host != "localhost":
		return a, errors.New("a file:// source needs an absolute path, as in file:///srv/repo")
	case a.scheme != "file" && !hostForm.MatchString(a.host), strings.HasPrefix(a.user, "-"):
		return a, errors.New("its host is not valid")
	}
	return a, nil
}

func (a address) isGitHub() bool {
	return strings.TrimPrefix(strings.ToLower(a.host), "www.") == "github.com"
}

// repoPath is the path without the endings that name the same repository.
func (a address) repoPath() string {
	repoPath := path.Clean("/" + a.path)
	for {
		shorter := strings.TrimSuffix(strings.TrimRight(repoPath, "/ "), ".git")
		if shorter == repoPath {
			return repoPath
		}
		repoPath = path.Clean("/" + shorter)
		if repoPath == "/" {
			return ""
		}
	}
}

func (a address) canonical() string {
	host := strings.ToLower(a.host)
	switch {
	case a.scheme == "file":
		return "file://" + a.repoPath()
	case a.isGitHub():
		return "https://github.com" + a.repoPath()
	case a.scheme == "ssh" || a.scheme == "":
		// The port of an ssh server says nothing about the https one.
		return "https://" + hostForm.FindStringSubmatch(host)[1] + a.repoPath()
	default:
		return a.scheme + "://" + host + a.repoPath()
	}
}

func (a address) fetchURLs() (plain, secret string) {
	repoPath := strings.TrimRight(a.path, "/")
	switch {
	case a.scheme == "":
		return a.user + "@" + a.host + ":" + repoPath, ""
	case a.user == "":
		return a.scheme + "://" + a.host + repoPath, ""
	case a.scheme == "ssh":
		login, _, _ := strings.Cut(a.user, ":")
		return "ssh://" + login + "@" + a.host + repoPath, ""
	default:
		return a.scheme + "://" + a.host + repoPath, a.scheme + "://" + a.user + "@" + a.host + repoPath
	}
}

// Canonical returns the canonical address of a remote as git knows it, which may be a local path.
// It is empty when the remote is neither.
func Canonical(remote string) string {
	if strings.HasPrefix(remote, "/") {
		remote = "file://" + remote
	} else if !IsSource(remote) && strings.Contains(remote, ":") {
		remote = "git@" + remote // host:path, with the user left to the ssh configuration
	}
	remote, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimSpace(remote), "git+"), "?")
	a, err := splitAddress(remote)
	if err != nil || a.repoPath() == "" {
		return ""
	}
	return a.canonical()
}

// SameRepo returns a key that is equal for canonical addresses of one repository.
func SameRepo(repo string) string {
	if strings.HasPrefix(repo, "https://github.com/") {
		return strings.ToLower(repo)
	}
	return repo
}

// WebPage is where a folder at a commit can be browsed, or "" for a repository that is not on
// the web. GitHub's form is also understood by GitLab and Gitea.
func WebPage(repo, commit, folder string) string {
	if !strings.HasPrefix(repo, "https://") && !strings.HasPrefix(repo, "http://") {
		return ""
	}
	return repo + (&url.URL{Path: path.Join("/tree", commit, folder)}).EscapedPath()
}
