// Package labels reads a person's own scores for a run's answers, from the CSV of that run with a column
// added, or from any table of ids and scores.
package labels

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// Read returns the labels by the ids of the run's cases. HasAnswers says whether the run with some id has the same answers as this one.
func Read(path string, run *report.Report, hasAnswers func(runID string) bool) (map[string]float64, error) {
	s, err := readSheet(path)
	if err == nil {
		err = s.keepRun(hasAnswers)
	}
	var labels map[string]float64
	if err == nil {
		labels, err = s.labels(run)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return labels, nil
}

// keepRun drops the rows of other runs, whose labels are for other answers.
func (s *sheet) keepRun(hasAnswers func(runID string) bool) error {
	other, known := "", map[string]bool{"": true}
	s.rows = slices.DeleteFunc(s.rows, func(r row) bool {
		id := r.cells["run_id"]
		if _, asked := known[id]; !asked {
			known[id] = hasAnswers(id)
		}
		if !known[id] {
			other = id
		}
		return !known[id]
	})
	if len(s.rows) == 0 {
		return fmt.Errorf("its marks are for the answers of run %s, and this run has others\n"+
			"name that run; or, if the answers are the same, delete the column run_id", other)
	}
	return nil
}

func (s *sheet) labels(run *report.Report) (map[string]float64, error) {
	column, err := s.labelColumn()
	if err != nil {
		return nil, err
	}
	ids := spellings(run.CaseIDs())
	labels := map[string]float64{}
	var strangers []string
	for _, r := range s.rows {
		written, id := r.cells[s.id], ids[r.cells[s.id]]
		label, isScore := parseScore(r.cells[column])
		switch earlier, twice := labels[id]; {
		case r.cells[column] == "":
		case !isScore:
			return nil, fmt.Errorf("%s %d: %.40q in %s is not a score\nwrite a number, yes or no, or leave it empty", s.unit, r.line, r.cells[column], column)
		case id == "":
			strangers = append(strangers, strconv.Quote(words.Short(written, 40)))
		case twice && earlier != label:
			return nil, fmt.Errorf("%s %d: case %s has two different marks\nkeep one", s.unit, r.line, id)
		default:
			labels[id] = label
		}
	}
	if strangers != nil {
		return nil, fmt.Errorf("it has marks for cases that run %s does not have: %s\nname the run that they are for, or delete those rows",
			run.Run.ID, words.Some(strangers))
	}
	return labels, nil
}

// spellings maps each id to itself, also as a spreadsheet gives it back: with the ' that kept it from
// being a formula, or without its leading zeros.
func spellings(ids []string) map[string]string {
	spelled := map[string]string{}
	for _, id := range ids {
		spelled["'"+id] = id
		if number, err := strconv.Atoi(id); err == nil {
			if _, twice := spelled[strconv.Itoa(number)]; twice {
				id = ""
			}
			spelled[strconv.Itoa(number)] = id
		}
	}
	for _, id := range ids {
		spelled[id] = id
	}
	return spelled
}

// remarks head a column in which "ok" is a word, and no score.
var remarks = lazyregexp.New(`comment|note|remark|why`)

// labelColumn finds the column that the person has added, and filled mostly with scores.
func (s *sheet) labelColumn() (string, error) {
	ours := strings.Fields(report.CaseColumns)
	isExport := slices.Contains(s.columns, "exit_code") || slices.Contains(s.columns, "reason") || slices.Contains(s.columns, "run_id")
	var added, scores []string
	for _, column := range s.columns {
		if column == s.id || slices.Contains(ours, column) || strings.HasPrefix(column, "score.") || remarks.MatchString(column) {
			continue
		}
		filled, read := 0, 0
		for _, r := range s.rows {
			if _, isScore := parseScore(r.cells[column]); isScore {
				read++
			}
			filled += min(len(r.cells[column]), 1)
		}
		if filled > 0 {
			added = append(added, column)
		}
		if read > 0 && 2*read >= filled {
			scores = append(scores, column)
		}
	}
	switch {
	case slices.Contains(added, "label"):
		return "label", nil
	case len(scores) == 1:
		return scores[0], nil
	case len(scores) > 1:
		return "", fmt.Errorf("several columns hold scores: %s\nname the one to use \"label\"", words.Some(scores))
	case !isExport && slices.Contains(s.columns, "score") && !slices.Contains(s.columns, "answer"):
		return "score", nil
	case len(added) == 1:
		return added[0], nil // for the message that says which cell is no score
	default:
		return "", errors.New("it has no column with scores of your own\nadd one named \"label\", with 1 for a right answer and 0 for a wrong one")
	}
}

// parseScore reads a number, a percentage, or a word for right or wrong.
func parseScore(text string) (float64, bool) {
	text = strings.ToLower(text)
	switch {
	case slices.Contains(strings.Fields("true yes y pass passed correct right good ok ✓ ✔ ✅"), text):
		return 1, true
	case slices.Contains(strings.Fields("false no n fail failed incorrect wrong bad ✗ ✘ ❌"), text):
		return 0, true
	}
	digits, isPercent := strings.CutSuffix(text, "%")
	score, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(digits), ",", ".", 1), 64)
	if isPercent {
		score /= 100
	}
	return score, err == nil && !math.IsNaN(score) && !math.IsInf(score, 0)
}
