package client

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/wire"
	"trapstreet/internal/workspace"
)

const (
	batchBytes = 4 << 20
	pollEvery  = 200 * time.Millisecond
)

// identity is that of the answers. A re-judged run has its source's, so that they count once.
func identity(run workspace.FinishedRun) string {
	r := run.Report
	parts := []any{r.Provenance.Solution, r.SolutionName}
	if r.Run.MergedShards == 0 { // each merge of the same shards has another id
		parts = append(parts, cmp.Or(r.Run.Origin, run.ID))
	}
	for _, c := range r.Cases {
		parts = append(parts, c.ID, c.ExitCode, c.Duration)
	}
	return filehash.Value(parts)
}

// sendAnswers uploads a run's answers. Sending one again goes on where it stopped.
func (c *Client) sendAnswers(ctx context.Context, u Upload, run workspace.FinishedRun) (wire.Evaluation, error) {
	r := run.Report
	name := r.SolutionName
	if name == "" && !r.Provenance.Solution.Anchored() { // the server then has no folder to name it by
		name = report.Text(r.Run.Solution)
	}
	opened, err := persist[wire.Evaluation](ctx, c, "/api/v2/evaluations", jsonval.Of(wire.NewEvaluation{
		VersionID: u.To.VersionID, Private: u.isPrivate(), ClientRunID: identity(run), Publish: true,
		Provenance: []byte(jsonval.Of(r.Provenance)), SolutionName: []byte(jsonval.Of(name)),
		Profile: []byte(jsonval.Of(report.Profile{Model: r.Models(), Framework: r.Profile.Framework})), Sandbox: r.Run.Sandbox, Variant: r.Run.Variant,
		SolutionHash: r.Run.SolutionHash, Note: words.Short(r.Run.Note, 500),
	}))
	if err != nil || opened.Answered == opened.CasesTotal {
		opened.Run.Duplicate = true
		return opened, err
	}
	var batch wire.Answers
	size := int64(0)
	for i, result := range r.Cases {
		answer, err := run.Answer(result, wire.MaxAnswerBytes, wire.MaxAnswerFiles)
		if err != nil {
			return opened, err
		}
		size += answer.Size() + 200*int64(1+len(answer.Files))
		batch.Cases = append(batch.Cases, wire.EncodeAnswer(answer))
		if size < batchBytes && i < len(r.Cases)-1 {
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

// awaitGrade waits until the server has graded a run.
func (c *Client) awaitGrade(ctx context.Context, id string) (wire.Evaluation, error) {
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
