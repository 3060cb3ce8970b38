// Package filehash lists and hashes folders, to tell later whether they have changed.
package filehash

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"trapstreet/internal/base/buffers"
	"trapstreet/internal/base/jsonval"
)

// File is a file as seen at one moment.
type File struct {
	// Name is relative to the listed folder.
	Name     string
	Size     int64
	Modified int64
}

// Listing is the files below a folder, by name.
type Listing struct {
	Dir   string
	Files []File
	// only has the entries of Dir that are listed, where not all are.
	only []string
}

// List finds the regular files below dir, through links. A missing folder has none.
// What Python and the Finder leave behind is not content, and is left out.
// Given names, it looks only at those entries of dir.
func List(dir string, only ...string) Listing {
	l := Listing{Dir: dir, only: only}
	l.walk("", nil)
	slices.SortFunc(l.Files, func(a, b File) int { return cmp.Compare(a.Name, b.Name) })
	return l
}

func (l *Listing) walk(prefix string, parents []os.FileInfo) {
	for _, name := range names(l.Dir + "/" + prefix) {
		if name == "__pycache__" || name == ".DS_Store" || prefix == "" && l.only != nil && !slices.Contains(l.only, name) {
			continue
		}
		info, err := os.Stat(l.Path(prefix + name))
		switch {
		case err != nil:
		case info.Mode().IsRegular():
			l.Files = append(l.Files, File{prefix + name, info.Size(), info.ModTime().UnixNano()})
		case info.IsDir() && !slices.ContainsFunc(parents, func(p os.FileInfo) bool { return os.SameFile(p, info) }):
			l.walk(prefix+name+"/", append(parents, info))
		}
	}
}

func names(dir string) []string {
	file, err := open(dir, syscall.O_DIRECTORY)
	if err != nil {
		return nil
	}
	defer file.Close()
	list, _ := file.Readdirnames(-1)
	return list
}

// open is os.Open without the attempt to poll, which costs five system calls a file.
func open(path string, flags int) (*os.File, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|flags, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

// Path is the absolute path of a listed name.
func (l Listing) Path(name string) string { return l.Dir + "/" + name }

// Changed lists the paths that were added, removed or modified since the listing was made.
func (l Listing) Changed() []string {
	if l.Dir == "" {
		return nil
	}
	now := List(l.Dir, l.only...).Files
	if slices.Equal(l.Files, now) {
		return nil
	}
	seen := map[File]int{}
	for _, file := range slices.Concat(l.Files, now) {
		seen[file]++
	}
	var paths []string
	for file, times := range seen {
		if times == 1 {
			paths = append(paths, l.Path(file.Name))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Edited reports whether a listed file has been changed or removed since. Hidden ones, such as a test runner's notes, do not count.
func (l Listing) Edited() bool {
	return slices.ContainsFunc(l.Files, func(file File) bool {
		if strings.Contains("/"+file.Name, "/.") {
			return false
		}
		info, err := os.Stat(l.Path(file.Name))
		return err != nil || info.Size() != file.Size || info.ModTime().UnixNano() != file.Modified
	})
}

// worthRemembering is the size from which reading a file again costs more than looking it up.
const worthRemembering = 256 << 10

// largeFiles holds their hashes, so that one is read once however many cases link to it.
var largeFiles sync.Map

type fileIdentity struct {
	device, inode  uint64
	size, modified int64
}

// Hash hashes the names and content of the listed files.
func (l Listing) Hash() string {
	return l.HashBy(func(file File) string {
		if file.Size >= worthRemembering {
			return remembered(l.Path(file.Name))
		}
		return Content(l.Path(file.Name))
	})
}

// HashBy is Hash, where hashOf gives each file's Content.
func (l Listing) HashBy(hashOf func(File) string) string {
	sum := sha256.New()
	for _, file := range l.Files {
		_, _ = fmt.Fprintf(sum, "%s\x00%s\x00", file.Name, hashOf(file))
	}
	return short(sum.Sum(nil))
}

func remembered(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	stat := info.Sys().(*syscall.Stat_t)
	identity := fileIdentity{uint64(stat.Dev), stat.Ino, info.Size(), info.ModTime().UnixNano()} //nolint:unconvert // Dev is narrower on macOS
	hash, _ := largeFiles.LoadOrStore(identity, sync.OnceValue(func() string { return Content(path) }))
	return hash.(func() string)()
}

// Content hashes a file's content. It returns "" for one that cannot be read.
func Content(path string) string {
	file, err := open(path, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	buffer := buffers.Pool{}.Get()
	defer buffers.Pool{}.Put(buffer)
	sum := sha256.New()
	// The wrapper hides WriteTo, which would allocate a buffer of its own.
	if _, err := io.CopyBuffer(sum, struct{ io.Reader }{file}, buffer); err != nil {
		return ""
	}
	return short(sum.Sum(nil))
}

// Bytes hashes data.
func Bytes(data []byte) string {
	sum := sha256.Sum256(data)
	return short(sum[:])
}

// Length is that of every hash here.
const Length = 32

func short(sum []byte) string { return hex.EncodeToString(sum[:Length/2]) }

// Value hashes a Go value by its JSON.
func Value(value any) string { return Bytes(jsonval.Of(value)) }

// Stream hashes what write produces, as Bytes would.
func Stream(write func(io.Writer)) string {
	sum := sha256.New()
	write(sum)
	return short(sum.Sum(nil))
}
