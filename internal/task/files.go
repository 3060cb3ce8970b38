package task

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
)

// QuestionFile is the input that holds a case's question, unless a solution names another.
const QuestionFile = "question.txt"

// Files are a case's inputs, or its expected files. They are in a folder, or else in memory, where they have no Dir until they are written out.
type Files struct {
	filehash.Listing
	texts map[string]string
	// withheld is a hash of what counts as part of them, and is in no file: the rest of a conversation, or the checks.
	withheld string
}

// InFolder lists the files of a folder. Given names, it looks only at those entries.
func InFolder(dir string, only ...string) Files { return Files{Listing: filehash.List(dir, only...)} }

// InMemory makes files of texts, by their names, and keeps the map. They read and hash as a folder of them would.
func InMemory(texts map[string]string) Files {
	f := Files{texts: texts}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		f.Files = append(f.Files, filehash.File{Name: name, Size: int64(len(texts[name]))})
	}
	return f
}

// Has reports whether there is a file of this name.
func (f Files) Has(name string) bool {
	if f.Dir == "" || f.texts != nil {
		_, has := f.texts[name]
		return has
	}
	return paths.Exists(f.Path(name))
}

// Read returns a file's bytes.
func (f Files) Read(name string) ([]byte, error) {
	if f.Dir != "" && f.texts == nil {
		return os.ReadFile(f.Path(name))
	}
	text, has := f.texts[path.Clean(name)]
	if !has {
		return nil, fs.ErrNotExist
	}
	return []byte(text), nil
}

// Head returns up to limit bytes from the start of a file. A missing file is empty.
func (f Files) Head(name string, limit int64) string {
	if f.Dir == "" {
		return f.texts[name][:min(int64(len(f.texts[name])), limit)]
	}
	if info, err := os.Stat(f.Path(name)); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(f.Path(name))
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, limit))
	return string(text)
}

// Changed lists the paths of the files that are no longer as they were listed.
func (f Files) Changed() []string {
	if f.Dir == "" {
		return nil
	}
	return f.Listing.Changed()
}

// Text returns a file of at most limit bytes as UTF-8 with LF line ends.
func (f Files) Text(name string, limit int64) (string, error) {
	if f.Dir != "" && f.texts == nil {
		return textfile.ReadRegular(f.Path(name), limit)
	}
	raw, err := f.Read(name)
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(raw)
	return string(text), err
}

// Hash hashes the files' names and content.
func (f Files) Hash() string {
	if f.withheld != "" {
		return filehash.Bytes([]byte(f.hashFiles() + f.withheld))
	}
	return f.hashFiles()
}

func (f Files) hashFiles() string {
	if f.Dir != "" {
		return f.Listing.Hash()
	}
	return f.HashBy(func(file filehash.File) string { return f.HashOf(file.Name) })
}

// HashOf hashes one file's content.
func (f Files) HashOf(name string) string {
	if f.Dir != "" {
		return filehash.Content(f.Path(name))
	}
	return filehash.Bytes([]byte(f.texts[name]))
}

// Edited reports whether a file has been changed or removed since it was listed.
func (f Files) Edited() bool { return f.Dir != "" && f.Listing.Edited() }

func (f Files) isOnlyInMemory() bool { return f.texts != nil && f.Dir == "" }

// writeOut leaves files that are in a folder where they are.
func (f Files) writeOut(dir string) (Files, error) {
	if !f.isOnlyInMemory() {
		return f, nil
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return f, err
	}
	for name, text := range f.texts {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return f, err
		}
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			return f, err
		}
	}
	f.Dir = dir
	return f, nil
}
