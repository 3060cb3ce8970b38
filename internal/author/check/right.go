package check

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/parallel"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
)

// UnpaidAnswer is the finding of a judge that does not pay for right answers.
const UnpaidAnswer = "right-answer-unpaid"

// mostPaidFor cases are given their right answer where each starts a process.
const mostPaidFor = 200

// wordings are the ways in which a model might give an answer. A judge may insist on any one of them.
var wordings = []string{"%s", "The answer is %s.", "Let me work it out.\n\nANSWER: %s", `\boxed{%s}`, "#### %s", "```\n%s\n```", "<answer>%s</answer>"}

// likelyAnswer is what a right solution would print, as far as the expected files tell.
func likelyAnswer(c task.Case) string {
	if len(c.Expected.Files) == 0 {
		return ""
	}
	if reference := c.Expected.Head(judges.ReferenceFile, longestAnswer); reference != "" {
		return reference
	}
	i := max(slices.IndexFunc(c.Expected.Files, isAnswerFile), 0)
	if c.Expected.Files[i].Name == config.RowFile {
		return ""
	}
	return answerIn(c.Expected.Head(c.Expected.Files[i].Name, longestAnswer))
}

// answerIn reads an expected file, which may be the answer itself or JSON with one.
func answerIn(text string) string {
	text = strings.TrimSpace(text)
	document, _ := jsonval.Clean([]byte(text), jsonval.MaxDepth)
	answer := document.Get("answer")
	var alternatives []jsonval.Value
	switch {
	case answer == nil:
		return strings.TrimPrefix(text, "\uFEFF")
	case json.Unmarshal(answer, &alternatives) == nil && len(alternatives) > 0:
		return alternatives[0].Text()
	default:
		return answer.Text()
	}
}

func isAnswerFile(file filehash.File) bool { return strings.HasPrefix(file.Name, "answer.") }

// rightAnswers returns a case's right answer in each wording, or nothing when it cannot be known.
func (p *prober) rightAnswers(c task.Case) (answers []string) {
	var answer string
	if p.judge.kind != nil {
		answer = p.judge.kind.RightAnswer(c)
	} else if slices.ContainsFunc(c.Expected.Files, isAnswerFile) {
		answer = likelyAnswer(c)
	}
	switch {
	case answer == "":
		return nil
	case p.judge.RunsTests: // code has one wording
		return []string{answer}
	}
	// No model repeats a worked solution word for word. It gives its result.
	results := judges.Results(answer)
	isWorked := results != nil && len(answer) > len(results[0])+len(`The answer is $\boxed{}$.`)
	if isWorked {
		answer = results[0]
	}
	for _, wording := range wordings {
		answers = append(answers, fmt.Sprintf(wording, answer))
	}
	answers = append(answers, string(jsonval.Of(map[string]string{"answer": answer})))
	if p.judge.TaskCode && !isWorked { // it may want JSON like its own
		file := c.Expected.Files[slices.IndexFunc(c.Expected.Files, isAnswerFile)]
		answers = append(answers, c.Expected.Head(file.Name, longestAnswer))
	}
	return answers
}

// checkRightAnswers reports the cases whose right answer earns no more than none, however it is worded.
func (p *prober) checkRightAnswers(ctx context.Context, all, tried []task.Case) error {
	if slices.ContainsFunc([]string{BadExpected, Unscorable, CannotRun, "no-score", "rewards-empty", "not-repeatable"}, p.found) || p.task.Direction == report.LowerIsBetter {
		return nil
	}
	try := p.scoreInLoop
	cases := spread(all, mostPaidFor)
	switch {
	case p.judge.Model || slices.ContainsFunc(p.attempts[right], func(a attempt) bool { return a.JudgeCost != nil }):
		cases = tried
	case !p.judge.TaskCode && !p.judge.Processor:
		try, cases = p.scoreDirectly, all
	}
	worded := make([]wordedCase, len(cases))
	parallel.OnAllCores(len(cases), func(i int) { worded[i] = wordedCase{cases[i], p.rightAnswers(cases[i])} })
	worded = slices.DeleteFunc(worded, func(c wordedCase) bool { return c.answers == nil })
	// A few cases show which wordings the judge takes, so that the rest need not be tried in all.
	unpaid, taken, reason, err := tryWordings(ctx, try, spread(worded, mostTried), nil)
	if err == nil && len(taken) > 0 && len(worded) > mostTried {
		unpaid, _, reason, err = tryWordings(ctx, try, worded, taken)
	}
	if err != nil || len(unpaid) == 0 {
		return err
	}
	severity := Warning
	remedy := "correct the expected values or the judge"
	switch {
	case p.judge.OwnForm, p.judge.TaskCode && (p.readsOutputs || len(unpaid[0].Expected.Files) > 1):
		remedy = "if the judge wants answers in a form of its own, show that it works with --solution"
	case len(taken) == 0 || 2*len(unpaid) > len(worded):
		severity = Error
	}
	if judges.Results(likelyAnswer(unpaid[0].Case)) != nil {
		remedy = "the expected value is a whole worked solution; keep only its result, as tp import does"
	}
	var ids []string
	for _, c := range unpaid {
		ids = append(ids, c.ID)
	}
	p.add(severity, UnpaidAnswer, ids, "the judge does not pay for the right answer, as a model would word it", remedy+"; of "+ids[0]+" it said: "+reason)
	return nil
}

// wordedCase is a case with its right answer in each wording.
type wordedCase struct {
	task.Case
	answers []string
}

// scoring judges one answer to each case.
type scoring func(ctx context.Context, cases []task.Case, answers []string) ([]attempt, error)

// tryWordings tries these wordings, or all, on the cases that are still unpaid. It returns those that stay so,
// the wordings that earned something, and what the judge said of the first unpaid case.
func tryWordings(ctx context.Context, try scoring, cases []wordedCase, only []int) (_ []wordedCase, taken []int, _ string, _ error) {
	reasons := map[string]string{}
	for wording := 0; len(cases) > 0 && wording < len(cases[0].answers); wording++ {
		if only != nil && !slices.Contains(only, wording) {
			continue
		}
		plain, answers := make([]task.Case, len(cases)), make([]string, len(cases))
		for i, c := range cases {
			plain[i] = c.Case
			answers[i] = c.answers[min(wording, len(c.answers)-1)]
		}
		attempts, err := try(ctx, plain, answers)
		if err != nil {
			return nil, nil, "", err
		}
		var unpaid []wordedCase
		for i, a := range attempts {
			if score, _ := a.Score(); score <= 0 {
				unpaid = append(unpaid, cases[i])
				reasons[cases[i].ID] = cmp.Or(reasons[cases[i].ID], a.failure, a.reason())
			}
		}
		if len(unpaid) < len(cases) {
			taken = append(taken, wording)
		}
		cases = unpaid
	}
	if len(cases) == 0 {
		return nil, taken, "", nil
	}
	return cases, taken, reasons[cases[0].ID], nil
}

func (a attempt) reason() string {
	text := string(a.Metrics)
	if why := a.Metrics.Get("reason"); !why.IsNull() {
		text = why.Text()
	}
	return words.Short(strings.Join(strings.Fields(text), " "), 200)
}

func (p *prober) scoreInLoop(ctx context.Context, cases []task.Case, answers []string) ([]attempt, error) {
	return p.try(ctx, cases, runtime.NumCPU(), func(i int, c task.Case) report.Answer { return p.answering(answers[i], c, true) })
}

// scoreDirectly leaves out the run's folders, which is what makes every case of a large task affordable.
func (p *prober) scoreDirectly(ctx context.Context, cases []task.Case, answers []string) ([]attempt, error) {
	attempts := make([]attempt, len(cases))
	parallel.OnAllCores(len(cases), func(i int) {
		metrics, err := p.judge.kind.Score(ctx, judges.Answering(cases[i], answers[i]))
		attempts[i].Metrics = jsonval.Of(metrics)
		if err != nil {
			attempts[i].failure = err.Error()
		}
	})
	return attempts, nil
}

// spread takes no more than most cases, evenly from first to last.
func spread[Case any](all []Case, most int) []Case {
	cases := make([]Case, min(len(all), most))
	for i := range cases {
		cases[i] = all[i*len(all)/len(cases)]
	}
	return cases
}
