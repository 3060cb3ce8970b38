// Package registry finds the git source of a benchmark that has a name in Harbor's registry, such as terminal-bench@2.0.
package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/gitsrc"
)

// AddressVar names another registry.json than the public one.
const AddressVar = "TRAP_HARBOR_REGISTRY"

const (
	publicAddress = "https://raw.githubusercontent.com/laude-institute/harbor/main/registry.json"
	mostBytes     = 256 << 20
)

var nameForm = lazyregexp.New(`^\w[\w.-]*@\w[\w.-]*$`)

// IsName reports whether an argument is NAME@VERSION, and no file or folder.
func IsName(argument string) bool { return nameForm.MatchString(argument) && !paths.Exists(argument) }

// Benchmark is some of the cases at a git source.
type Benchmark struct {
	Source string
	Cases  []string
}

// entry is a dataset of the registry. What it calls tasks are cases.
type entry struct {
	Name, Version string
	Tasks         []struct {
		URL    string `json:"git_url"`
		Commit string `json:"git_commit_id"`
		Path   string `json:"path"`
	}
}

// Find asks the registry.
func Find(ctx context.Context, name string) (Benchmark, error) {
	address := cmp.Or(os.Getenv(AddressVar), publicAddress)
	entries, err := fetch(ctx, address)
	if err != nil {
		return Benchmark{}, fmt.Errorf("%s is no folder, and Harbor's registry cannot be read: %w\nname the task's git source instead", name, err)
	}
	var names, versions []string
	for _, e := range entries {
		its := e.Name + "@" + e.Version
		if its == name {
			return e.benchmark()
		}
		names = append(names, its)
		if strings.HasPrefix(name, e.Name+"@") {
			versions = append(versions, its)
		}
	}
	if len(versions) > 0 {
		return Benchmark{}, fmt.Errorf("Harbor's registry has no %s\nname one of %s", name, words.Some(versions)) //nolint:staticcheck // it is a name
	}
	return Benchmark{}, fmt.Errorf("%s is no folder, and is not in Harbor's registry%s\nthe names are in %s", name, words.DidYouMean(name, names), gitsrc.Redact(address))
}

func fetch(ctx context.Context, address string) (entries []entry, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	reply, err := (&http.Client{Timeout: 2 * time.Minute}).Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, errors.New("it answered " + reply.Status)
	}
	err = json.NewDecoder(io.LimitReader(reply.Body, mostBytes)).Decode(&entries)
	return entries, err
}

// benchmark takes the deepest folder that holds all the cases for the task's.
func (e entry) benchmark() (Benchmark, error) {
	if len(e.Tasks) == 0 {
		return Benchmark{}, fmt.Errorf("%s@%s has no cases", e.Name, e.Version)
	}
	first := e.Tasks[0]
	top := path.Dir(path.Clean(first.Path))
	for _, c := range e.Tasks {
		if c.URL != first.URL || c.Commit != first.Commit || !gitsrc.IsSource(c.URL) || !filepath.IsLocal(c.Path) {
			return Benchmark{}, fmt.Errorf("the cases of %s@%s are not all in one commit of one repository\nname each git source by itself", e.Name, e.Version)
		}
		for top != "." && !strings.HasPrefix(path.Clean(c.Path), top+"/") {
			top = path.Dir(top)
		}
	}
	source := gitsrc.Source{URL: first.URL}
	if first.Commit != "HEAD" {
		source.Rev = first.Commit
	}
	if top != "." {
		source.Subdir = top
	}
	b := Benchmark{Source: source.String()}
	for _, c := range e.Tasks {
		b.Cases = append(b.Cases, strings.TrimPrefix(path.Clean(c.Path), top+"/"))
	}
	return b, nil
}
