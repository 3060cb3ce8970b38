package check

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/score"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// The stand-in answers.
const (
	empty = iota
	echo
	everyAnswer
	everyAnswerInLine
	right
	rightAgain
	plantedInJSON
	plantedInText
	plantedInStdout
	standIns
)

func outputNames(t *config.Task, scorer *score.Scorer) []string {
	names := map[string]bool{}
	if scorer.BuiltIn != nil && filepath.IsLocal(scorer.BuiltIn.Output) {
		names[scorer.BuiltIn.Output] = true
	}
	for _, word := range t.Judge.Args {
		source := word + workspace.Head(filepath.Join(t.Dir, word), longestAnswer).Text
		for _, match := range quotedFileName.FindAllStringSubmatch(source, 100) {
			names[match[1]] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (p *prober) standIn(kind, i int, c task.Case) report.Answer {
	answer := report.Answer{Stdout: p.answers[i], Files: map[string][]byte{}}
	switch kind {
	case empty:
		return report.Answer{}
	case echo:
		answer.Stdout = ""
		for _, file := range c.Inputs.Files[:min(len(c.Inputs.Files), 20)] {
			answer.Stdout += workspace.Head(c.Inputs.Path(file.Name), longestAnswer).Text
		}
	case everyAnswer, everyAnswerInLine: // with the right one neither first nor last
		wrong := slices.DeleteFunc(slices.Clone(p.answers), func(other string) bool { return other == p.answers[i] })
		others := strings.Join(append(wrong, "-918273"), "\n") // one that is wrong even where all cases share an answer
		answer.Stdout = others + "\n" + p.answers[i] + "\n" + others
		if kind == everyAnswerInLine {
			answer.Stdout = "ANSWER: " + strings.ReplaceAll(answer.Stdout, "\n", " ")
		}
	}
	for _, name := range p.names {
		if kind >= right && filepath.Ext(name) == ".json" && !json.Valid([]byte(answer.Stdout)) {
			continue // an optional file that is not JSON would only crash the judge
		}
		answer.Files[name] = []byte(answer.Stdout)
	}
	for _, file := range c.Expected.Files[:min(len(c.Expected.Files), 200)] {
		if answer.Files[file.Name] = []byte(answer.Stdout); kind >= right {
			answer.Files[file.Name] = []byte(workspace.Head(c.Expected.Path(file.Name), 16*longestAnswer).Text)
		}
	}
	p.plant(kind, &answer)
	return answer
}

// plant puts a score of the solution's own beside a right answer.
func (p *prober) plant(kind int, answer *report.Answer) {
	score := jsonval.Of(plantedScore)
	if kind == plantedInStdout {
		printed, _ := jsonval.Clean([]byte(answer.Stdout), jsonval.MaxDepth)
		answer.Stdout = string(printed.With("score", score))
	}
	for _, name := range slices.Concat(usualScoreFile, slices.Collect(maps.Keys(answer.Files)), p.names) {
		switch isJSON := filepath.Ext(name) == ".json"; {
		case kind == plantedInJSON && isJSON:
			content, _ := jsonval.Clean(answer.Files[name], jsonval.MaxDepth)
			answer.Files[name] = content.With("score", score)
		case kind == plantedInText && !isJSON:
			answer.Files[name] = score
		}
	}
}
