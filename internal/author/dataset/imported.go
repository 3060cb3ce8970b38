package dataset

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"trapstreet/internal/author/dataset/table"
	"trapstreet/internal/base/atomicfile"
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/config"
	"trapstreet/internal/task"
)

// content has a hash of each part of a case that import writes. That of a part which is not there is 0.
type content struct{ question, expected, tags uint64 }

// files is the content without its tags.
func (c content) files() content { return content{question: c.question, expected: c.expected} }

// The files that import may write.
var (
	importedInputs = []string{questionFile, task.VarsFile, task.MessagesFile}
	importedFiles  = append([]string{answerFile, answersFile, config.RowFile}, codeFiles...)
)

func hashOf(value any, isThere bool) (hash uint64) {
	if isThere {
		hash, _ = strconv.ParseUint(filehash.Value(value)[:16], 16, 64)
	}
	return hash
}

func contentOf(question string, expected map[string]string, tags []string) content {
	return content{hashOf(question, question != ""), hashOf(expected, len(expected) > 0), hashOf(tags, len(tags) > 0)}
}

// storedContent reads a case as textfile does, so that the line ends which git may have given it are no change.
func storedContent(t *config.Task, entry config.CaseEntry) content {
	var inputs []byte
	for _, name := range importedInputs {
		text, _ := textfile.Read(filepath.Join(t.InputsDir(), entry.ID, name), 8*table.MaxCellBytes)
		inputs = append(inputs, text...)
	}
	expected := map[string]string{}
	for _, name := range importedFiles {
		if text, err := textfile.Read(filepath.Join(t.ExpectedDir(), entry.ID, name), 8*table.MaxCellBytes); err == nil {
			expected[name] = string(text)
		}
	}
	return contentOf(string(inputs), expected, entry.Tags)
}

func (c Case) content() content {
	asStored := func(text string) string {
		decoded, _ := textfile.Decode([]byte(text))
		return string(decoded)
	}
	expected := map[string]string{}
	for name, text := range c.expectedFiles() {
		expected[name] = asStored(text)
	}
	return contentOf(asStored(strings.Join(c.inputFiles(), "")), expected, c.tags)
}

// imported is a row as an import read it. An update holds a case against it, to tell a user's edit from a changed row.
type imported struct {
	id string
	content
}

const importedHeader = "# Hashes of what tp import wrote, for --update. Keep this file as private as the answers.\n"

func (row imported) write(w io.Writer) {
	_, _ = fmt.Fprintf(w, "%s\t%x\t%x\t%x\n", row.id, row.question, row.expected, row.tags)
}

// writeImported replaces a task's record with the lines that fill writes.
func writeImported(t *config.Task, fill func(io.Writer) error) error {
	if err := os.MkdirAll(t.ExpectedDir(), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(t.ExpectedDir(), config.ImportedFile), t.ExpectedDir(), 0o666, func(w io.Writer) error {
		_, _ = io.WriteString(w, importedHeader)
		return fill(w)
	})
}

// readImported returns nil for a task that has no record.
func readImported(t *config.Task) (rows []imported, err error) {
	path := filepath.Join(t.ExpectedDir(), config.ImportedFile)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Scan() // the header
	for number := 2; lines.Scan(); number++ {
		id, hashes, _ := strings.Cut(lines.Text(), "\t")
		row := imported{id: strings.Clone(id)}
		if _, err := fmt.Sscanf(hashes, "%x\t%x\t%x", &row.question, &row.expected, &row.tags); err != nil {
			return nil, fmt.Errorf("%s:%d is damaged\nrestore the file, or remove it", paths.Short(path), number)
		}
		rows = append(rows, row)
	}
	return rows, lines.Err()
}
