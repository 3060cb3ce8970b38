package workspace

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"trapstreet/internal/jsonval"
)

// Step is the folder of one process: a solution or judge for a case, or the grader.
type Step string

// Stdout is the path of the step's captured stdout.
func (s Step) Stdout() string { return string(s) + "/stdout" }

// Stderr is the path of the step's captured stderr.
func (s Step) Stderr() string { return string(s) + "/stderr" }

// Meta is the path of the step's meta.json.
func (s Step) Meta() string { return string(s) + "/meta.json" }

// Outputs is the folder that a solution writes to.
func (s Step) Outputs() string { return string(s) + "/outputs" }

// Meta is what meta.json holds.
type Meta struct {
	ExitCode int     `json:"exit_code"`
	Duration float64 `json:"duration"`
}

// WriteMeta writes the step's meta.json.
func (s Step) WriteMeta(meta Meta) error {
	return os.WriteFile(s.Meta(), append(jsonval.Of(meta), '\n'), 0o666)
}

// ReadMeta reads a meta.json.
func ReadMeta(path string) (meta Meta, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &meta)
	}
	return meta, err
}

// CopyTo copies the step's files, and links as links. They are not shared with the original,
// as a judge may write to the outputs. A step whose folder is gone has nothing to copy.
func (s Step) CopyTo(dest Step) error {
	if !isDir(string(s)) {
		return nil
	}
	return CopyTree(string(s), string(dest))
}

// CopyTree copies a folder's files and folders, and its links as links.
func CopyTree(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		dest := to + strings.TrimPrefix(path, from)
		switch {
		case entry.IsDir():
			return os.MkdirAll(dest, 0o777)
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(path)
			if err != nil {
				return err
			}
			return os.Symlink(target, dest)
		case entry.Type().IsRegular():
			return CopyFile(path, dest)
		default:
			return nil
		}
	})
}

// CopyFile copies a file's content, and whether it is executable.
func CopyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	dest, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(dest, source)
	return errors.Join(err, dest.Close())
}

// Excerpt is a part of a file.
type Excerpt struct {
	Text string
	// Size is that of the whole file.
	Size int64
}

// Partial reports whether the file has more than the excerpt.
func (e Excerpt) Partial() bool { return e.Size > int64(len(e.Text)) }

// Head reads at most limit bytes from the start of a file. A missing file is empty.
func Head(path string, limit int64) Excerpt { return excerpt(path, limit, false) }

// Tail reads at most limit bytes from the end of a file. A missing file is empty.
func Tail(path string, limit int64) Excerpt { return excerpt(path, limit, true) }

func excerpt(path string, limit int64, fromEnd bool) Excerpt {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return Excerpt{}
	}
	file, err := os.Open(path)
	if err != nil {
		return Excerpt{}
	}
	defer file.Close()
	text, start := make([]byte, min(limit, info.Size())), int64(0)
	if fromEnd {
		start = info.Size() - int64(len(text))
	}
	n, _ := file.ReadAt(text, start)
	return Excerpt{string(text[:n]), info.Size()}
}

// LastLine returns a file's last line that is not blank, which is where programs say why they failed.
func LastLine(path string) string {
	text := strings.TrimSpace(Tail(path, 2048).Text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}
