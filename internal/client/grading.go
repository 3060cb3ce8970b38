package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/wire"
	"trapstreet/internal/workspace"
)

const pollEvery = 200 * time.Millisecond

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

// submitAnswers has the server grade a run, and publishes it. Sending one again goes on where it stopped.
func (c *Client) submitAnswers(ctx context.Context, u Upload, run workspace.FinishedRun) (wire.Evaluation, error) {
	sheet := answerSheet{client: c, run: run, to: u.To, isWhole: u.server.Features.WholeRuns.Supported, isToPublish: true}
	var err error
	if begun := c.sessionOf(run).ClientRunID; begun == "" {
		err = sheet.fill(ctx, identity(run))
	} else if err = sheet.fill(ctx, begun+model.SiteSuffix); errors.Is(err, errOtherAnswers) { // as after a retry
		err = sheet.fill(ctx, begun+model.SiteSuffix+"-"+identity(run))
	}
	if err != nil {
		return sheet.opened, err
	}
	query := ""
	if u.isPrivate() {
		query = "?private=true"
	}
	// The protocol does not name the reply's keys, so any that are there are taken as they come.
	reply, err := persist[jsonval.Value](ctx, c, runPath(sheet.opened.Run.ID, "/publish"+query), []byte("{}"))
	if err == nil && string(reply.Get("published")) == "false" {
		err = errors.New(cmp.Or(reply.Get("reason").TextOrEmpty(), "it gave no reason"))
	}
	if err != nil {
		return sheet.opened, fmt.Errorf("the server has the answers, but did not publish the run: %w\n%s", err, sheet.opened.URL)
	}
	sheet.opened.Run.Duplicate = sheet.wasComplete && !sheet.opened.Personal
	return sheet.opened, nil
}

// sessionOf is empty unless the run was sent to this server while it lasted.
func (c *Client) sessionOf(run workspace.FinishedRun) workspace.Session {
	if session := run.SessionOfAnswers(); serverKey(session.Server) == c.Server {
		return session
	}
	return workspace.Session{}
}

// awaitGrade waits until the server has graded a run, but no longer than this, nor for a server that cannot be asked.
// It then returns the run as it last was.
func (c *Client) awaitGrade(ctx context.Context, last wire.Evaluation, most time.Duration) (wire.Evaluation, error) {
	bounded, cancel := context.WithTimeout(ctx, most)
	defer cancel()
	for wait := pollEvery; ; wait = min(wait+wait/10, 5*time.Second) {
		e, err := call[wire.Evaluation](bounded, c, runPath(last.Run.ID, ""), nil)
		switch status := model.EvaluationStatus(e.Run.Status); {
		case httpretry.MayPass(err):
		case err != nil:
			return last, ctx.Err()
		case status == model.Graded || e.Run.Score != nil:
			e.Run.Status, e.URL = string(model.Graded), cmp.Or(e.URL, last.URL)
			return e, nil
		case status == model.Failed:
			return e, fmt.Errorf("the server could not grade the run: %s\n"+
				"it keeps the answers, and an administrator can try again", last.URL)
		}
		select {
		case <-bounded.Done():
			return last, ctx.Err()
		case <-time.After(max(wait, httpretry.Wait(err))):
		}
	}
}
