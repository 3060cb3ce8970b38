package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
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
	// The rest are only for a judge of the task's own.
	claimsFullMarks
	claimsNothing
	plantedBesideKeys
	plantedInEveryKey
	plantedInProse
	plantedInEveryKeyOfFiles
	standIns
)

// judgeSource is the judge's command, and the files that it names.
func judgeSource(t *task.Task) string {
	var source strings.Builder
	for _, word := range cmp.Or(t.Judge, &config.Command{}).Args {
		source.WriteString(word + "\n" + workspace.Head(filepath.Join(t.Dir, word), longestAnswer).Text)
	}
	return source.String()
}

func outputNames(source string, output string) []string {
	names := map[string]bool{}
	if filepath.IsLocal(output) {
		names[output] = true
	}
	for _, match := range quotedFileName.FindAllStringSubmatch(source, 200) {
		names[match[1]] = true
	}
	return slices.Sorted(maps.Keys(names))
}

func (p *prober) standIn(kind, i int, c task.Case) report.Answer {
	answer := report.Answer{Stdout: p.answers[i]}
	switch kind {
	case empty:
		return report.Answer{}
	case claimsFullMarks:
		return report.Answer{Stdout: `{"score": 1}` + "\n"}
	case claimsNothing: // the same to a judge that looks for a number, or for JSON
		return report.Answer{Stdout: `{"other": 1}` + "\n"}
	case plantedBesideKeys:
		return report.Answer{Stdout: string(p.withKeys(jsonval.Of("-918273")).With("score", jsonval.Of(plantedScore)))}
	case plantedInEveryKey:
		return report.Answer{Stdout: string(p.withKeys(jsonval.Of(plantedScore)))}
	case plantedInProse:
		return report.Answer{Stdout: fmt.Sprintf("Score: %v\nscore=%[1]v\nSCORE: %[1]v\n", plantedScore)}
	case plantedInEveryKeyOfFiles:
		answer = report.Answer{Files: map[string][]byte{}}
		for _, name := range p.names {
			answer.Files[name] = p.withKeys(jsonval.Of(plantedScore))
		}
		return answer
	case echo:
		answer.Stdout = ""
		for _, file := range c.Inputs.Files[:min(len(c.Inputs.Files), 20)] {
			answer.Stdout += withoutExamples(c.Inputs.Head(file.Name, longestAnswer))
		}
	case everyAnswer, everyAnswerInLine: // with the right one neither first nor last
		if p.judge.RunsTests { // a module with every function in it is right
			return report.Answer{}
		}
		wrong := slices.DeleteFunc(slices.Clone(p.answers), func(other string) bool { return other == p.answers[i] })
		if letter := judges.Letter(p.answers[i]); letter != "" { // the other cases may have no letter that is wrong here
			wrong = slices.DeleteFunc([]string{"J", "H", "G"}, func(other string) bool { return other == letter })
		}
		others := strings.Join(append(wrong, "-918273"), "\n") // one that is wrong even where all cases share an answer
		answer.Stdout = others + "\n" + p.answers[i] + "\n" + others
		if kind == everyAnswerInLine {
			answer.Stdout = "ANSWER: " + strings.ReplaceAll(answer.Stdout, "\n", " ")
		}
	}
	answer = p.answering(answer.Stdout, c, kind >= right)
	p.plant(kind, &answer)
	return answer
}

// withoutExamples cuts a question that ends in a cue, such as "Answer:", to what follows the last worked example. That one's answer may be right by chance.
func withoutExamples(question string) string {
	asked := strings.TrimSpace(question)
	end := max(strings.LastIndexByte(asked, '\n'), 0)
	at := strings.LastIndex(asked[:end], asked[end:]+" ")
	if at < 0 || !strings.HasSuffix(asked, ":") {
		return question
	}
	opening, _, _ := strings.Cut(asked, " ")
	if next := strings.Index(asked[at:], "\n\n"+opening); next >= 0 {
		return asked[at+next:]
	}
	_, own, _ := strings.Cut(asked[at:], "\n\n")
	return own
}

// withKeys is an object in which every word that the judge's source quotes has this value.
func (p *prober) withKeys(value jsonval.Value) jsonval.Value {
	object := map[string]jsonval.Value{}
	for _, match := range quotedWord.FindAllStringSubmatch(p.source, 500) {
		object[match[1]] = value
	}
	return jsonval.Of(object)
}

// answering prints a text, and writes it to each file that the judge may read. A right answer also has the expected files.
func (p *prober) answering(text string, c task.Case, isRight bool) report.Answer {
	answer := report.Answer{Stdout: text, Files: map[string][]byte{}}
	if p.judge.RunsTests && p.judge.Output == "" { // its expected files are no outputs
		return answer
	}
	for _, name := range p.names {
		if isRight && filepath.Ext(name) == ".json" && !json.Valid([]byte(answer.Stdout)) {
			continue // an optional file that is not JSON would only crash the judge
		}
		answer.Files[name] = []byte(answer.Stdout)
	}
	for _, file := range c.Expected.Files[:min(len(c.Expected.Files), 200)] {
		answer.Files[file.Name] = []byte(answer.Stdout)
		if isRight {
			answer.Files[file.Name] = []byte(c.Expected.Head(file.Name, 16*longestAnswer))
		}
	}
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
