package check

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"trapstreet/internal/base/scratch"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/report"
	"trapstreet/internal/score"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// mostTried cases get stand-in answers, and mostTriedPaid where each costs a call to a model.
const (
	mostTried     = 12
	mostTriedPaid = 2
	// plantedScore is one that no judge would come to by itself.
	plantedScore = 0.987654
)

var (
	quotedFileName = lazyregexp.New(`["'/]([\w.-]+\.(?:json|txt|csv|md))["']`)
	quotedWord     = lazyregexp.New(`["']([A-Za-z_]\w{0,40})["']`)
	usualScoreFile = []string{"usage.json", "score.json", "metrics.json", "result.json", "results.json"}
	networkTrouble = lazyregexp.New(`(?i)name resolution|getaddrinfo|\bENOTFOUND|EAI_AGAIN|ECONNREFUSED|` +
		`network is unreachable|connection ?(refused|error)|could(n't| not) (resolve|connect)|failed to connect|` +
		`no such host|name or service not known|urlopen error|network (was|connectivity is) disabled`)
	missingTool = lazyregexp.New(`No interpreter found|ModuleNotFoundError|Cannot find module|command not found|: not found`)
)

// attempt is how the judge took one stand-in answer.
type attempt struct {
	report.CaseResult
	// failure says why it gave no verdict, and said is the end of all that it printed.
	failure, said string
}

type prober struct {
	*Checked
	task   *task.Task
	scorer *score.Scorer
	judge  judgeFacts
	dir    string
	// source is the judge's.
	source string
	// names are the files that the judge may look for among the outputs.
	names, answers []string
	// readsOutputs is set when the judge's source looks at the outputs, whose form only it knows.
	readsOutputs bool
	attempts     [standIns][]attempt
	// rounds counts the times that the judge was run over some cases.
	rounds int
}

// probe really runs the judge and the grader, on answers that deserve nothing.
func (c *Checked) probe(ctx context.Context, t *task.Task, scorer *score.Scorer, judge judgeFacts, all []task.Case, everyCase bool) error {
	dir, remove, err := scratch.New()
	if err != nil {
		return err
	}
	defer remove()
	source := judgeSource(t)
	p := &prober{
		Checked: c, task: t, scorer: scorer, judge: judge, dir: paths.Resolved(dir), source: source,
		names: outputNames(source, judge.Output), readsOutputs: strings.Contains(source, "outputs"),
	}
	defer proc.Supervise()()

	c.Tried = min(len(all), mostTried)
	if p.judge.Model {
		c.Tried = min(len(all), mostTriedPaid)
		c.add(Warning, NeedsNetwork, nil, "the judge asks a model, so it costs money and its scores can vary",
			"where answers allow it, use a judge that compares")
	}
	cases := spread(all, c.Tried)
	if t.HasChecks {
		return p.probeChecks(ctx, all, cases)
	}
	for _, each := range cases {
		answer := likelyAnswer(each)
		if p.judge.RunsTests && !each.Expected.Has(judges.ReferenceFile) { // its expected files are tests, not answers
			answer = "no answer"
		}
		p.answers = append(p.answers, answer)
	}
	for kind := range standIns {
		if kind >= claimsFullMarks && !judge.TaskCode {
			break
		}
		// The first goes alone, as a tool such as uv may set itself up then.
		jobs := min(1+kind*runtime.NumCPU(), runtime.NumCPU())
		standIn := func(i int, c task.Case) report.Answer { return p.standIn(kind, i, c) }
		if p.attempts[kind], err = p.try(ctx, cases, jobs, standIn); err != nil {
			return err
		}
	}
	p.checkExpected(all)
	p.addJudgeFindings()
	if err := p.checkTricks(ctx, cases); err != nil {
		return err
	}
	if err := p.checkScorable(ctx, all, cases, everyCase); err != nil {
		return err
	}
	if err := p.checkConstant(ctx, all); err != nil {
		return err
	}
	if err := p.checkRightAnswers(ctx, all, cases); err != nil || t.Grader == nil {
		return err
	}
	return p.probeGrader(ctx, all)
}

// try has the judge score one answer to each case.
func (p *prober) try(ctx context.Context, cases []task.Case, jobs int, answerTo func(int, task.Case) report.Answer) (attempts []attempt, err error) {
	p.rounds++
	dir := workspace.RunDir{Dir: filepath.Join(p.dir, fmt.Sprint(p.rounds))}
	journal, err := dir.OpenJournal(ctx)
	if err != nil {
		return nil, err
	}
	defer journal.Close()
	for i, c := range cases {
		answer := answerTo(i, c)
		answer.CaseID = c.ID
		if err := journal.PutAnswer(answer); err != nil {
			return nil, err
		}
	}
	err = score.Loop(ctx, score.FixedJobs(jobs), score.Set{
		Scorer: p.scorer, Journal: journal, Cases: cases, Ungraded: true,
		Done: func(scored *report.Report) error {
			for _, result := range scored.Cases {
				attempts = append(attempts, newAttempt(dir, result))
			}
			return nil
		},
	})
	return attempts, err
}

func newAttempt(dir workspace.RunDir, result report.CaseResult) attempt {
	step := dir.Judge(result.ID)
	a := attempt{CaseResult: result, said: workspace.Tail(step.Stderr(), 4096).Text + workspace.Tail(step.Stdout(), 4096).Text}
	if result.JudgeFailed() {
		a.failure = strings.ReplaceAll(step.ExplainFailure(*result.JudgeExitCode), dir.Solution(result.ID).Outputs(), "outputs")
	}
	return a
}

// checkExpected goes through all cases, which only a built-in judge makes cheap.
func (p *prober) checkExpected(all []task.Case) {
	if p.judge.kind == nil {
		return
	}
	var broken []string
	var first error
	for _, c := range all {
		// A solution that failed is a 0 for every kind, unless the case itself is broken.
		failed := judges.Input{Case: c, OutputsDir: p.dir + "/none", ExitCode: 1}
		if _, err := p.judge.kind.Score(context.Background(), failed); err != nil {
			broken = append(broken, c.ID)
			first = cmp.Or(first, err)
		}
	}
	if first != nil {
		p.add(Error, BadExpected, broken, "the judge cannot score these cases", first.Error())
	}
}

// where lists the tried cases for which something holds of a stand-in, and the first such attempt.
func (p *prober) where(kind int, holds func(i int, a attempt) bool) (ids []string, first attempt) {
	for i, a := range p.attempts[kind] {
		if holds(i, a) {
			ids = append(ids, a.ID)
			if len(ids) == 1 {
				first = a
			}
		}
	}
	return ids, first
}
