package check

import (
	"context"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// probeChecks tries a task's checks on answers that deserve nothing. Where that costs nothing, it tries every case.
func (p *prober) probeChecks(ctx context.Context, all, few []task.Case) error {
	cases := few
	if !p.judge.Model && !p.judge.TaskCode && !p.judge.Processor {
		cases = spread(all, mostPaidFor)
	}
	p.Tried = len(cases)
	texts := map[int]func(task.Case) string{
		empty: func(task.Case) string { return "" },
		echo:  func(c task.Case) string { return c.Inputs.Head(task.QuestionFile, longestAnswer) },
	}
	if p.judge.TaskCode {
		texts[claimsFullMarks] = func(task.Case) string { return `{"score": 1, "pass": true}` }
		texts[claimsNothing] = func(task.Case) string { return `{"other": 1, "more": true}` }
	}
	for kind, text := range texts {
		var err error
		if p.attempts[kind], err = p.try(ctx, cases, 1, func(_ int, c task.Case) report.Answer { return saying(text(c), c) }); err != nil {
			return err
		}
	}
	p.addChecksFindings()
	if err := p.checkConstant(ctx, all); err != nil || p.task.Grader == nil {
		return err
	}
	p.attempts[right] = p.attempts[echo]
	return p.probeGrader(ctx, all)
}

// saying is the answer of a solution that replies with one text at every turn, retrieves nothing, and is free.
func saying(text string, c task.Case) report.Answer {
	data := jsonval.Value(`{"passages":[]}`)
	answer := report.Answer{Stdout: text, CostUSD: new(0.0), Files: map[string][]byte{workspace.DataFile: data}}
	if !c.IsConversation() {
		return answer
	}
	var said []workspace.Said
	for i, asked := range append(slices.Clip(c.Inline.Says), "Hello")[:max(len(c.Inline.Says), 1)] {
		said = append(said,
			workspace.Said{Message: config.Message{Role: config.User, Content: asked}},
			workspace.Said{Message: config.Message{Role: config.Assistant, Content: text}, Turn: i + 1, Data: data})
	}
	answer.Files[workspace.ConversationFile] = jsonval.Of(said)
	return answer
}

func (p *prober) addChecksFindings() {
	passes := func(_ int, a attempt) bool {
		score, _ := a.Score()
		return score > 0
	}
	ids, first := p.where(empty, func(_ int, a attempt) bool { return a.failure != "" })
	failure, _, _ := strings.Cut(first.failure, "\n")
	switch {
	case ids == nil:
	case missingTool.MatchString(first.said):
		p.add(Error, CannotRun, ids, "a check lacks something that it needs", "install it; the judge "+failure)
	case strings.Contains(first.said, "the case has no expected"):
		p.add(Error, BadExpected, ids, "a check has no value, and these cases have no expected one", "add one of the two; the judge "+failure)
	default: // it may only lack what a real solution returns
		p.add(Warning, "crashes-on-empty", ids, "a check cannot run on an empty answer, which leaves a run incomplete", "have it fail such an answer; the judge "+failure)
	}
	if ids, _ := p.where(empty, passes); ids != nil {
		p.add(Warning, "rewards-empty", ids, "an empty answer passes every check", "add a check for what the answer must have")
	}
	if ids, _ := p.where(echo, func(i int, a attempt) bool { return passes(i, a) && !passes(i, p.attempts[empty][i]) }); ids != nil {
		p.add(Warning, "rewards-echo", ids, "a copy of the input passes every check", "add a check for something that only a right answer has")
	}
	if ids, _ := p.where(claimsFullMarks, func(i int, a attempt) bool { return passes(i, a) && !passes(i, p.attempts[claimsNothing][i]) }); ids != nil {
		p.add(Error, ScoreInStdout, ids, "a check takes its score from what the solution printed", "have it work the score out")
	}
}
