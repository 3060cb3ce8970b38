package labels

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/base/atomicfile"
	"trapstreet/internal/base/words"
)

// LongestNote is in characters, and within what a sheet keeps of a cell.
const LongestNote = 900

var markColumns = []string{"case_id", "label", "note", "run_id"}

// Mark is a person's label for one case, with any note.
type Mark struct {
	Label float64
	Note  string
}

// Marks are those of one file that tp view writes, by the ids of their cases.
type Marks map[string]Mark

// ReadMarks returns none for a file that is not there. It refuses one with more than it could write back.
func ReadMarks(path string, caseIDs []string) (Marks, error) {
	marks := Marks{}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return marks, nil
	}
	s, err := readSheet(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if slices.ContainsFunc(s.columns, func(column string) bool { return !slices.Contains(markColumns, column) }) {
		return nil, fmt.Errorf("%s has columns of your own, which a new mark would drop\nmove the file elsewhere", path)
	}
	ids := spellings(caseIDs)
	for _, r := range s.rows {
		label, isScore := parseScore(r.cells["label"])
		if !isScore {
			return nil, fmt.Errorf("%s: %s %d has no label\ngive it one, or remove the row", path, s.unit, r.line)
		}
		note := r.cells["note"]
		if plain := strings.TrimPrefix(note, "'"); words.Inert(plain) == note {
			note = plain
		}
		marks[cmp.Or(ids[r.cells[s.id]], r.cells[s.id])] = Mark{label, note}
	}
	return marks, nil
}

// Labels leaves out the notes.
func (marks Marks) Labels() map[string]float64 {
	labels := make(map[string]float64, len(marks))
	for id, mark := range marks {
		labels[id] = mark.Label
	}
	return labels
}

// Save writes the marks as Read takes them, for the answers of the run with an id.
func (marks Marks) Save(path, runID string) error {
	rows := [][]string{markColumns}
	for _, id := range slices.Sorted(maps.Keys(marks)) {
		rows = append(rows, []string{words.Inert(id), strconv.FormatFloat(marks[id].Label, 'g', -1, 64), words.Inert(marks[id].Note), runID})
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, filepath.Dir(path), 0o666, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}
