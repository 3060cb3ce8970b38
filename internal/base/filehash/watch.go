package filehash

import (
	"slices"

	"golang.org/x/sys/unix"
)

// Watch tells when files no longer have the content that they had. It reads a file only when that looks different.
// It is not safe for concurrent use.
type Watch struct{ files []watched }

type watched struct {
	name, path, hash string
	hashOf           func(path string) string
	// seen is how the file looked when it last had its hash. It is nil before the first look.
	seen *look
}

// look holds all that an edit changes, even one that keeps the size and sets the time back.
type look struct {
	inode            uint64
	size, changeTime int64
}

func lookAt(path string) look {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return look{}
	}
	return look{stat.Ino, stat.Size, stat.Ctim.Nano()}
}

// Add watches that hashOf keeps giving this hash for a path.
func (w *Watch) Add(name, path, hash string, hashOf func(path string) string) {
	w.files = append(w.files, watched{name: name, path: path, hash: hash, hashOf: hashOf})
}

// Changed names the files that differ now.
func (w *Watch) Changed() (names []string) {
	for i := range w.files {
		file := &w.files[i]
		now := lookAt(file.path)
		switch {
		case file.seen != nil && *file.seen == now:
		case file.hashOf(file.path) == file.hash:
			file.seen = &now
		default:
			names = append(names, file.name)
		}
	}
	slices.Sort(names)
	return names
}
