// Package dataset turns a table of questions and answers into a task, for tp import.
//
// It knows a layout by the names and the contents of the columns, says what it recognised, and asks
// where two readings would give different tasks. It reads the file several times, row by row, so
// memory does not grow with it: to profile the columns, to check every row and choose a judge, and
// only then to write.
package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"trapstreet/internal/author/dataset/table"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/score/judges"
)

// Import says which files are to become which task.
type Import struct {
	// Sources are files, folders or https addresses.
	Sources []string
	Dir     string
	Settings
	// Judge is the words after tp judge. When it is empty, the answers decide.
	Judge string
	// WithoutShots drops the examples that the last import had.
	WithoutShots bool
	// Update imports into the task that Dir holds.
	Update bool
	// Downloading, if set, hears how a download goes. The total is -1 when the server does not say.
	Downloading func(done, total int64)
}

// Settings say how a file is to be read. What is empty is worked out from the file.
type Settings struct {
	table.Options
	NoHeader bool     `json:"no_header,omitempty"`
	Inputs   []string `json:"input,omitempty"`
	Template string   `json:"template,omitempty"`
	Expected []string `json:"expected,omitempty"`
	Pattern  string   `json:"expected_pattern,omitempty"`
	AnswerAs string   `json:"answer_as,omitempty"`
	ID       string   `json:"id,omitempty"`
	Tags     string   `json:"tags,omitempty"`
	Vars     []string `json:"vars,omitempty"`
	// Shots is the number of examples, which ShotsFrom has. In a task's notes that is a path from its folder.
	Shots     int    `json:"shots,omitempty"`
	ShotsFrom string `json:"shots_from,omitempty"`
}

// Imported is what an import chose and made.
type Imported struct {
	// These name columns.
	Inputs, Options, Expected, Vars, Unused []string
	ID, Tags                                string

	Recognised, Warnings []string
	// Judge is the judge's command.
	Judge string
	Cases int
	First Case
	// Changes is nil unless a task was updated.
	Changes *Changes
}

// Run checks all of the file before it writes anything.
func (im Import) Run(ctx context.Context) (*Imported, error) {
	examplesAt := im.ShotsFrom
	im.ShotsFrom = shotsFromTask(examplesAt, im.Dir)
	existing, notes, err := im.openTarget()
	if im.WithoutShots {
		notes.Settings.Shots, notes.Settings.ShotsFrom = 0, ""
	}
	if err = cmp.Or(err, notes.Settings.checkShots()); err != nil {
		return nil, err
	}
	im.Settings = notes.Settings
	judge, command, err := im.givenJudge(existing)
	if err != nil {
		return nil, err
	}
	files, err := fetchAll(ctx, im.Sources, im.Downloading)
	if err != nil {
		return nil, err
	}
	defer files.remove()
	examples, err := im.fetchExamples(ctx, examplesAt)
	if err != nil {
		return nil, fmt.Errorf("--shots-from: %w", err)
	}
	defer examples.remove()
	hash := slices.Concat(files, examples).sha256()
	sameFile := notes.SHA256 == hash && !notes.hasNewSettings
	notes.Source, notes.SHA256 = files.names(), hash

	needsExpected := !traitsOf(judge).OptionalValue && im.Judge != noJudge && (existing == nil || existing.Judge != nil)
	t, err := openRows(files, im.Settings, needsExpected)
	if err != nil {
		return nil, err
	}
	defer t.close()
	t.leftOut = doubtfulFiles(im.Sources)
	l, err := recognise(ctx, t, im.Settings, judge, needsExpected)
	if err != nil {
		return nil, t.located(t.withSheets(err, im.Settings))
	}
	l.shuffles = notes.Shuffles && l.options != nil
	hasOwnJudge := existing != nil && judge == nil
	made, err := l.survey(ctx, judge, hasOwnJudge)
	if err == nil && examples != nil { // which are read as the survey has left the layout
		if l.shots, err = l.readShots(ctx, examples, im.Settings); err == nil {
			made, err = l.survey(ctx, judge, hasOwnJudge)
		}
	}
	if err != nil {
		return nil, t.located(err)
	}
	notes.Shuffles = l.shuffles
	if notes.KeepsRows && !strings.HasPrefix(cmp.Or(command, made.Judge), "tp judge files") { // which would expect that file as an output
		l.others = made.Unused
	}
	made.Judge = cmp.Or(command, made.Judge)
	if im.Judge == noJudge || command == "" && l.expected == nil && l.options == nil && l.code == nil {
		made.Judge = ""
		made.Recognised = append(made.Recognised, "no judge; to choose between two runs, use tp compare --judge")
	}
	if existing != nil {
		if im.Judge != "" && im.Judge != noJudge && "tp judge "+im.Judge != command {
			made.Warnings = append(made.Warnings, "--update keeps the task's judge\nto change it, edit "+config.TaskFile)
		}
		made.Judge = command
		made.Changes, err = l.update(ctx, existing, notes, sameFile, &made.First)
	} else {
		err = l.create(ctx, im.Dir, made.Judge, rubricOf(judge), notes)
	}
	return made, err
}

// fetchExamples takes those that are named now, or else those of the last import.
func (im Import) fetchExamples(ctx context.Context, named string) (sources, error) {
	switch {
	case im.Shots == 0:
		return nil, nil
	case named == "" && !isAddress(im.ShotsFrom):
		named = filepath.Join(im.Dir, im.ShotsFrom)
	}
	return fetchAll(ctx, []string{cmp.Or(named, im.ShotsFrom)}, im.Downloading)
}

// openTarget returns the task to update, if any, and the notes that this import starts from.
func (im Import) openTarget() (*config.Task, notes, error) {
	isTask := paths.Exists(filepath.Join(im.Dir, config.TaskFile))
	switch entries, err := os.ReadDir(im.Dir); {
	case im.Update && isTask:
		dir, err := filepath.Abs(im.Dir)
		if err != nil {
			return nil, notes{}, err
		}
		t, err := config.LoadTask(paths.Resolved(dir))
		if err != nil {
			return nil, notes{}, err
		}
		earlier, err := readNotes(t.Dir, im.Settings)
		return t, earlier, err
	case im.Update:
		return nil, notes{}, fmt.Errorf("%s has no %s, so there is nothing to update\ncheck the path, or leave out --update", im.Dir, config.TaskFile)
	case isTask:
		return nil, notes{}, fmt.Errorf("%s exists and is not an empty folder\nchoose a new one, or add --update to import into that task", im.Dir)
	case len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, notes{}, fmt.Errorf("%s exists and is not an empty folder\nchoose a new one", im.Dir)
	}
	return nil, notes{Settings: im.Settings, KeepsRows: true}, nil
}

// noJudge is the judge of prompts that have no answers.
const noJudge = "none"

// givenJudge returns the judge that is already decided, if it is a built-in one, and its command.
func (im Import) givenJudge(existing *config.Task) (judges.Kind, string, error) {
	switch {
	case existing != nil && existing.Judge != nil:
		judge, err := judges.Of(existing.Judge)
		return judge, shellquote.Join(existing.Judge.Args...), err
	case existing != nil || im.Judge == "" || im.Judge == noJudge:
		return nil, "", nil
	}
	args, err := shellquote.Split(im.Judge)
	var judge judges.Kind
	if err == nil {
		judge, err = judges.Parse(args)
	}
	if err != nil {
		return nil, "", fmt.Errorf("--judge: %w", err)
	}
	return judge, "tp judge " + im.Judge, nil
}

// rubricOf names the file in the current folder that a judge needs in its task.
func rubricOf(judge judges.Kind) string {
	if judge == nil || judge.Reads(".") == nil {
		return ""
	}
	return judge.Reads(".")[0]
}
