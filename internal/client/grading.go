package client

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"
	"unicode/utf8"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/wire"
	"trapstreet/internal/workspace"
)

const (
	batchBytes = 4 << 20
	pollEvery  = 200 * time.Millisecond
)

// Upload is a stored run as the server needs it for grading.
type Upload struct {
	Run    workspace.RunDir
	Report *report.Report
}

// answer reads what the solution left for a case. Show sees each piece, by a name for people.
func (u Upload) answer(c report.CaseResult, show func(where string, content []byte) error) (wire.AnswerBody, error) {
	step, size := u.Run.Solution(c.ID), int64(0)
	answer := wire.AnswerBody{CaseID: c.ID, ExitCode: c.ExitCode, Duration: c.Duration, Files: map[string]string{}}
	if usd, source, whole := c.Dollars(); whole && source != report.Unknown {
		answer.Reported.CostUSD = &usd
	}
	read := func(path, name string) ([]byte, error) {
		info, err := os.Lstat(path)
		switch {
		case err != nil:
			return nil, err
		case !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s of case %q is a link or a special file, which cannot be uploaded\n"+
				"have the solution write plain files", name, c.ID)
		}
		if size += info.Size(); size > wire.MaxAnswerBytes || len(answer.Files) >= wire.MaxAnswerFiles {
			return nil, fmt.Errorf("case %q has more output than the limit of 8 MiB and 1,000 files\n"+
				"have the solution write less", c.ID)
		}
		content, err := os.ReadFile(path)
		if err == nil {
			err = show(fmt.Sprintf("%s of case %q", name, c.ID), append([]byte(name+"\n"), content...))
		}
		return content, err
	}
	stdout, err := read(step.Stdout(), "stdout")
	if err != nil {
		return answer, err
	}
	if utf8.Valid(stdout) {
		answer.Stdout = string(stdout)
	} else {
		answer.RawStdout = stdout
	}
	return answer, filepath.WalkDir(step.Outputs(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, _ := filepath.Rel(step.Outputs(), path)
		content, err := read(path, name)
		answer.Files[name] = base64.StdEncoding.EncodeToString(content)
		if paths.IsExecutable(path) {
			answer.Executable = append(answer.Executable, name)
		}
		return err
	})
}

// Check reads all that would be uploaded, and returns how many output files and bytes that is.
func (u Upload) Check(secrets Secrets, casesTotal int) (files int, bytes uint64, err error) {
	if len(u.Report.Cases) != casesTotal {
		return 0, 0, fmt.Errorf("run %s has %d of the task's %d cases, and the server grades only whole runs\nrun them all",
			u.Run.ID, len(u.Report.Cases), casesTotal)
	}
	for _, c := range u.Report.Cases {
		answer, err := u.answer(c, func(where string, content []byte) error {
			bytes += uint64(len(content))
			return secrets.Check(where, content)
		})
		if err != nil {
			return 0, 0, err
		}
		files += len(answer.Files)
	}
	return files, bytes, nil
}

// identity is that of the answers. A re-judged run has its source's, so that they count once.
func (u Upload) identity() string {
	r := u.Report
	parts := []any{r.Provenance.Solution, r.SolutionName}
	if r.Run.MergedShards == 0 { // each merge of the same shards has another id
		parts = append(parts, cmp.Or(r.Run.Origin, u.Run.ID))
	}
	for _, c := range r.Cases {
		parts = append(parts, c.ID, c.ExitCode, c.Duration)
	}
	return filehash.Bytes(jsonval.Of(parts))
}

// Send uploads a run's answers. Sending one again goes on where it stopped.
func (c *Client) Send(ctx context.Context, versionID string, u Upload) (wire.Evaluation, error) {
	r := u.Report
	name := r.SolutionName
	if name == "" && !r.Provenance.Solution.Anchored() { // the server then has no folder to name it by
		name = report.Text(r.Run.Solution)
	}
	opened, err := persist[wire.Evaluation](ctx, c, "/api/v2/evaluations", jsonval.Of(wire.NewEvaluation{
		VersionID: versionID, ClientRunID: u.identity(), Publish: true,
		Provenance: []byte(jsonval.Of(r.Provenance)), SolutionName: []byte(jsonval.Of(name)),
		Profile: []byte(jsonval.Of(report.Profile{Model: r.Models(), Framework: r.Profile.Framework})), Sandbox: r.Run.Sandbox,
	}))
	if err != nil || opened.Answered == opened.CasesTotal {
		opened.Run.Duplicate = true
		return opened, err
	}
	var batch wire.Answers
	size := 0
	for i, result := range r.Cases {
		answer, err := u.answer(result, func(_ string, content []byte) error { size += len(content) + 200; return nil })
		if err != nil {
			return opened, err
		}
		if batch.Cases = append(batch.Cases, answer); size < batchBytes && i < len(r.Cases)-1 {
			continue
		}
		sent, err := persist[wire.AnswerResults](ctx, c,
			"/api/v2/runs/"+url.PathEscape(opened.Run.ID)+"/submissions", jsonval.Of(batch))
		if err != nil {
			return opened, err
		}
		if i := slices.IndexFunc(sent.Results, func(r wire.AnswerResult) bool { return r.Status == wire.Rejected }); i >= 0 {
			return opened, fmt.Errorf("the server rejected the answer to case %q: %s", sent.Results[i].CaseID,
				jsonval.Of(sent.Results[i].Reason).Text())
		}
		batch.Cases, size = nil, 0
	}
	return opened, nil
}

// AwaitGrade waits until the server has graded a run.
func (c *Client) AwaitGrade(ctx context.Context, id string) (wire.Evaluation, error) {
	for wait := pollEvery; ; wait = min(wait+wait/10, 5*time.Second) {
		e, err := persist[wire.Evaluation](ctx, c, "/api/v2/runs/"+url.PathEscape(id), nil)
		switch status := model.EvaluationStatus(e.Run.Status); {
		case err != nil:
			return e, fmt.Errorf("%w\nthe server has the answers and will grade them; submit again to see the score", err)
		case status == model.Graded:
			return e, nil
		case status == model.Failed:
			return e, fmt.Errorf("the server could not grade the run: %s\n"+
				"it keeps the answers, and an administrator can try again", e.URL)
		}
		select {
		case <-ctx.Done():
			return e, ctx.Err()
		case <-time.After(wait):
		}
	}
}
