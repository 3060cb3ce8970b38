package dataset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"trapstreet/internal/base/atomicfile"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/config"
)

// notes say where a task's cases came from, for its readers and for the next update.
type notes struct {
	Source   string   `json:"source"`
	SHA256   string   `json:"sha256"`
	Settings Settings `json:"settings"`
	// LastNumber is the highest in an id that import has given. No other row ever gets that id.
	LastNumber int `json:"last_number,omitempty"`
	// Kept are the cases that came from no import, although their ids may look so.
	Kept []string `json:"kept,omitempty"`

	// KeepsRows is set where the other columns are among the expected files. To add them later would change every case.
	KeepsRows bool `json:"keeps_rows,omitempty"`

	// Shuffles stays set, so that a few new rows do not change the order of all the options.
	Shuffles bool `json:"shuffles,omitempty"`

	// hasNewSettings is set when the file is to be read otherwise than last time.
	hasNewSettings bool
}

// readNotes returns a task's notes, with the settings that are given now in place of the earlier ones.
func readNotes(dir string, given Settings) (n notes, err error) {
	path := filepath.Join(dir, config.ImportFile)
	text, err := textfile.Read(path, 1<<20)
	if err == nil {
		err = json.Unmarshal(text, &n)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return n, fmt.Errorf("%s: %w\ncorrect it, or remove it and give the flags again", paths.Short(path), err)
	}
	earlier := jsonval.Of(n.Settings)
	if len(given.Inputs) > 0 || given.Template != "" {
		n.Settings.Inputs, n.Settings.Template = nil, ""
	}
	err = json.Unmarshal(jsonval.Of(given), &n.Settings)
	n.hasNewSettings = !bytes.Equal(earlier, jsonval.Of(n.Settings))
	return n, err
}

func (n notes) write(dir string) error {
	return atomicfile.Write(filepath.Join(dir, config.ImportFile), dir, 0o666, func(w io.Writer) error { return jsonval.Write(w, n) })
}
