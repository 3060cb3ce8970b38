// Package gitsrc reads git sources, checks them out, and says which commit a folder is at. It runs the
// user's own git, so their keys and settings apply. A Checkout is a work tree for a run. A Snapshot
// is a commit without one, for a server, which must not follow a stranger's links.
package gitsrc

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"trapstreet/internal/base/lazyregexp"
)

// Source is a folder in a git repository, at a revision.
type Source struct {
	// URL is the address to fetch, as it was given but without its secret.
	URL string
	// Repo is the canonical address: https for the ssh forms, without .git or a user.
	Repo string
	// Rev is a commit, tag or branch; empty means the default branch.
	Rev string
	// Subdir is a clean relative path; empty means the top.
	Subdir string

	// secretURL is URL with its password or token, when it had one.
	secretURL string
	// fromPage marks a GitHub page address, where Rev may go on into Subdir.
	fromPage bool
}

var (
	scpForm     = lazyregexp.New(`^([^/@:\s]+)@([^/:@\s]+):(.*)$`)
	hostForm    = lazyregexp.New(`^([\pL\pN_][\pL\pN_.-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?$`)
	pagePath    = lazyregexp.New(`^(/[^/]+/[^/]+)/(tree|blob|commit)/([^/]+)(/.*)?$`)
	commitForm  = lazyregexp.New(`^[0-9a-fA-F]{7,64}$`)
	badRevision = lazyregexp.New(`^[-/]|[\s~^:?*\[\\#]|\.\.|@\{|//|/$`)
	credentials = lazyregexp.New(`(?i)(https?://)[^/\s]*@|(://[^/\s:@]*):[^/\s]*@`)
	queryValues = lazyregexp.New(`(?i)([?&][a-z_]*(?:token|key|secret|password)=)[^\s&#'"]+`)
)

// IsSource tells a git source from a local path.
func IsSource(text string) bool {
	return strings.Contains(text, "://") || scpForm.MatchString(text)
}

// Redact removes passwords and tokens from every URL in a text.
func Redact(text string) string {
	return queryValues.ReplaceAllString(credentials.ReplaceAllString(text, "$1$2"), "$1…")
}

// Parse reads [git+]URL[@rev][#subdirectory=path], or the address of a GitHub page.
func Parse(text string) (Source, error) {
	source, err := parse(strings.TrimSpace(text))
	if err != nil {
		// The text is not repeated: a secret in a malformed address cannot be told from the rest.
		return Source{}, fmt.Errorf("not a usable git source: %w\n"+
			"write it like https://github.com/owner/repo@main#subdirectory=tasks/sum", err)
	}
	return source, nil
}

func parse(text string) (Source, error) {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return Source{}, errors.New("it holds a control character")
	}
	text, fragment, _ := strings.Cut(strings.TrimPrefix(text, "git+"), "#")
	text, _, _ = strings.Cut(text, "?")
	a, err := splitAddress(text)
	if err != nil {
		return Source{}, err
	}

	var s Source
	if page := pagePath.FindStringSubmatch(a.path); page != nil && a.isGitHub() {
		a.path = page[1]
		s.Rev = unescape(page[3])
		s.Subdir = unescape(page[4])
		s.fromPage = true
		s.Subdir = strings.Trim(s.Subdir, "/")
		if page[2] == "blob" {
			s.Subdir = path.Dir(s.Subdir)
		}
	} else if at := revisionMark(a.path); at >= 0 {
		a.path, s.Rev = a.path[:at], a.path[at+1:]
		if s.Rev == "" {
			return Source{}, errors.New("nothing follows the @")
		}
	}
	if badRevision.MatchString(s.Rev) || strings.ContainsFunc(s.Rev, unicode.IsControl) {
		return Source{}, errors.New("what follows the @ cannot be a commit, tag or branch")
	}
	if err := s.readFragment(fragment); err != nil {
		return Source{}, err
	}
	if strings.Trim(a.repoPath(), "/") == "" {
		return Source{}, errors.New("it names no repository")
	}
	s.URL, s.secretURL = a.fetchURLs()
	s.Repo = a.canonical()
	return s, nil
}

// revisionMark finds the @ that starts a revision. One that starts a folder's name does not.
func revisionMark(repoPath string) int {
	for i := 1; i < len(repoPath); i++ {
		if repoPath[i] == '@' && (repoPath[i-1] != '/' || !strings.Contains(repoPath[i:], "/")) {
			return i
		}
	}
	return -1
}

func (s *Source) readFragment(fragment string) error {
	for part := range strings.SplitSeq(fragment, "&") {
		key, value, hasValue := strings.Cut(part, "=")
		switch {
		case key == "subdirectory":
			s.Subdir = value
		case key == "egg" || !hasValue: // pip's package name, or an anchor on a page
		default:
			return errors.New("only subdirectory=PATH may follow the #")
		}
	}
	if slices.Contains(strings.Split(s.Subdir, "/"), "..") || strings.ContainsFunc(s.Subdir, unicode.IsControl) {
		return errors.New("its subdirectory leads out of the repository")
	}
	s.Subdir = CleanSubdir(s.Subdir)
	return nil
}

// CleanSubdir writes a folder within a repository one way: no outer slashes, and empty for the top.
func CleanSubdir(subdir string) string { return path.Clean("/" + subdir)[1:] }

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil && utf8.ValidString(plain) {
		return plain
	}
	return text
}

// String writes the source without its secret, in a form that Parse reads back.
func (s Source) String() string {
	text := s.URL
	if s.Rev != "" {
		text += "@" + s.Rev
	}
	if s.Subdir != "" {
		text += "#subdirectory=" + s.Subdir
	}
	return text
}

// RepoName is the last part of the repository's address.
func (s Source) RepoName() string { return path.Base(s.Repo) }

// FolderName is the name of the folder that the source points at.
func (s Source) FolderName() string {
	if s.Subdir != "" {
		return path.Base(s.Subdir)
	}
	return s.RepoName()
}

// readings lists the ways to split a page address into revision and folder, shortest revision first.
func (s Source) readings() []Source {
	list := []Source{s}
	for s.fromPage && s.Subdir != "" {
		first, rest, _ := strings.Cut(s.Subdir, "/")
		s.Rev, s.Subdir = s.Rev+"/"+first, rest
		list = append(list, s)
	}
	return list
}
