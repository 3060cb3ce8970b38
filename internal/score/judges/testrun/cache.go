package testrun

import (
	"os"
	"path/filepath"
	"sync"

	"trapstreet/internal/base/filecopy"
)

// cacheDir, among the reporters, holds compiled libraries.
const cacheDir = "cache"

var keptCache sync.Mutex

// CompileLibraries keeps a compiler's own libraries out of the tests' time limit, most of which they would take.
// They are kept in a folder from case to case, and run to run. The tests get a copy, so nothing passes between them.
// Run is given a command, and returns what that printed.
func (s *Tests) CompileLibraries(at Places, kept string, run func(command string) (string, error)) error {
	for _, r := range s.started {
		if r.libraries == "" || kept == "" {
			continue
		}
		if err := withCache(kept, filepath.Join(at.Host, cacheDir), func() (string, error) {
			return run(`sh "$` + dirVar + `/` + r.libraries + `"`)
		}); err != nil {
			return err
		}
	}
	return nil
}

// withCache takes no error from copying. Without the cache, things are only slower.
func withCache(kept, own string, fill func() (added string, err error)) error {
	keptCache.Lock()
	defer keptCache.Unlock()
	_ = filecopy.Tree(kept, own)
	added, err := fill()
	if err == nil && added != "" && filecopy.RemoveTree(kept) == nil && os.MkdirAll(filepath.Dir(kept), 0o700) == nil {
		_ = filecopy.Tree(own, kept)
	}
	return err
}
