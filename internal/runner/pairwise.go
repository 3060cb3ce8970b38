package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

const (
	pairTask = "pairwise"
	// noAnswer stands in for that of a solution which failed, or said nothing.
	noAnswer      = "(no answer)"
	longestPaired = 1 << 20
)

// pair is two runs whose answers a model is to choose between.
type pair struct {
	base, next workspace.FinishedRun
	// judge has the words after tp judge, and rubric names any file that it reads.
	judge  []string
	rubric string
}

// Pairwise prepares an ordinary run, or takes up an earlier one, whose task expects base's answers and whose solution repeats next's.
// So it is metered, cached and resumed as any other.
func Pairwise(ctx context.Context, req Request, ui plan.UI, base, next workspace.FinishedRun, judge string) (*Batch, error) {
	p := pair{base: base, next: next}
	if base.Dir == "" || next.Dir == "" || !base.Finished() || !next.Finished() {
		return nil, errors.New("--judge needs two finished runs with their folders, as a report alone lacks the answers\nname runs of this workspace")
	}
	if err := p.readJudge(judge); err != nil {
		return nil, fmt.Errorf("--judge: %w", err)
	}
	w := workspace.Open(req.Workspace)
	cases := p.sharedCases()
	rubric, _ := os.ReadFile(p.rubric)
	dir := w.PairDir(base.RunDir, next.RunDir, []any{p.judge, filehash.Bytes(rubric), len(cases), next.Report.Run.Narrowed})
	if !paths.Exists(dir) {
		if err := p.write(dir, cases, w, ui); err != nil {
			return nil, err
		}
	}
	req.Solutions, req.Workspace = []string{dir}, filepath.Join(dir, workspace.DefaultDir)
	req.Settings.Cache = cmp.Or(req.Settings.Cache, config.CacheOn)
	req.Settings.UntilDecided = cmp.Or(req.Settings.UntilDecided, new(false))
	req.Settings.Gate = workspace.GateSettings{Baseline: filepath.Join(dir, "even.json")}
	if earlier := workspace.Open(req.Workspace).Runs("", ""); len(earlier) > 0 {
		last, err := earlier[0].Report()
		req.Stored = earlier[0].ID
		req.RetryFailed = err == nil && slices.ContainsFunc(last.Cases, report.CaseResult.HasTrouble)
		if err == nil && !req.RetryFailed && (!last.Run.StoppedEarly || req.Settings.StopsWhenDecided()) {
			ui.Note("these two were judged so before, and this is the stored result")
			return &Batch{Runs: []*Run{{Dir: earlier[0], Report: last}}, req: req}, nil
		}
	}
	ui.Review = func(context.Context, report.Provenance, string) error { return nil } // it is for no board
	return Prepare(ctx, req, ui)
}

func (p *pair) readJudge(text string) (err error) {
	if p.judge, err = shellquote.Split(text); err != nil {
		return err
	}
	if len(p.judge) == 0 || p.judge[0] != "llm" && p.judge[0] != pairTask {
		return errors.New("only a model can choose between two answers\nwrite, for example: --judge 'llm --model ID --rubric \"Clear and right.\"'")
	}
	p.judge[0] = pairTask
	kind, err := judges.Parse(p.judge)
	if err != nil {
		return err
	}
	for _, name := range kind.Reads(".") {
		p.rubric = name
		if !paths.Exists(name) || !filepath.IsLocal(name) && !filepath.IsAbs(name) {
			return fmt.Errorf("the rubric %s is not in this folder\nput it here, or give the rubric as a sentence", name)
		}
	}
	return nil
}

// sharedCases are those on which both runs were asked the same, and say something of their solutions.
func (p *pair) sharedCases() [][2]report.CaseResult {
	ofBase := map[string]report.CaseResult{}
	for _, c := range p.base.Report.Cases {
		ofBase[c.ID] = c
	}
	before, after := p.base.Report.CaseHashes(), p.next.Report.CaseHashes()
	var shared [][2]report.CaseResult
	for _, c := range p.next.Report.Cases {
		other, has := ofBase[c.ID]
		if has && config.ValidID(c.ID) && !lacksAnswer(c) && !lacksAnswer(other) && before[c.ID].Inputs == after[c.ID].Inputs {
			shared = append(shared, [2]report.CaseResult{other, c})
		}
	}
	return shared
}

// lacksAnswer is for a fault on the solution's side. One of the task's own judge does not bear on a pair.
func lacksAnswer(c report.CaseResult) bool {
	return c.Fault != "" && (c.ExitCode != 0 || !c.JudgeFailed())
}

func answerOf(run workspace.RunDir, c report.CaseResult) string {
	if c.ExitCode != 0 && c.ExitCode != report.ExitCaseLimit {
		return noAnswer
	}
	text, _ := run.AnswerText(c.ID, longestPaired, workspace.Head)
	return cmp.Or(text, noAnswer)
}

// write makes the folder whole or not at all.
func (p *pair) write(dir string, cases [][2]report.CaseResult, w workspace.Workspace, ui plan.UI) (err error) {
	aside := fmt.Sprint(dir, ".", os.Getpid())
	defer os.RemoveAll(aside)
	save := func(name, content string) {
		path := filepath.Join(aside, name)
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666))
	}
	given, _ := p.next.Given()
	var kept []report.CaseResult
	var ids []string
	for _, both := range cases {
		id := both[0].ID
		if question := given(id, longestPaired); question != "" {
			kept, ids = append(kept, report.CaseResult{ID: id}), append(ids, id)
			save(filepath.Join("task/inputs", id, task.QuestionFile), question)
			save(filepath.Join("task/inputs", id, "reply.txt"), answerOf(p.next.RunDir, both[1]))
			save(filepath.Join("task/expected", id, "answer.txt"), answerOf(p.base.RunDir, both[0]))
		}
	}
	if len(kept) == 0 {
		return errors.New("the two runs have no answers to the same question, as the task has it now\nrun both again")
	}
	if left := max(len(p.base.Report.Cases), len(p.next.Report.Cases)) - len(kept); left > 0 {
		ui.Warn(words.Count(left, "case") + " cannot be judged, as a run lacks an answer or the question has changed")
	}
	command := shellquote.Join(append([]string{"tp", "judge"}, p.judge...)...)
	save("task/"+config.TaskFile, string(jsonval.Of(map[string]any{"name": pairTask, "judge": map[string]string{"cmd": command}, "cases": ids})))
	save(config.SolutionFile, "name: the pair\ncmd: cat\nstdin: reply.txt\ntasks: {"+pairTask+": {source: task}}\n")
	save("even.json", string(compare.Even(pairTask, kept).JSON()))
	save(filepath.Join(workspace.DefaultDir, ".gitignore"), "*\n")
	if filepath.IsLocal(p.rubric) {
		text, errRead := os.ReadFile(p.rubric)
		save(filepath.Join("task", p.rubric), string(text))
		err = cmp.Or(err, errRead)
	}
	cache, _ := filepath.Rel(filepath.Join(dir, workspace.DefaultDir), w.CacheDir())
	if err = cmp.Or(err, os.MkdirAll(w.CacheDir(), 0o777), os.Symlink(cache, filepath.Join(aside, workspace.DefaultDir, "cache"))); err != nil {
		return err
	}
	return os.Rename(aside, dir)
}
