package client

import (
	"context"
	"fmt"
	"os"
	"slices"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/workspace"
)

// ConnectTo is Connect for the server that a run was begun on. A workspace may be a stranger's, so a token that
// is not stored for that server goes there only if the user has named it.
func ConnectTo(session workspace.Session, serverFlag, version string) (*Client, error) {
	if serverFlag == "" && os.Getenv(TokenVar) == "" {
		serverFlag = session.Server
	}
	c, err := Connect(serverFlag, version)
	if err == nil && c.Server != serverKey(session.Server) {
		return nil, fmt.Errorf("it was begun on %s, and not on %s\nif your token is for that one, add: --server %[1]s", session.Server, c.Server)
	}
	return c, err
}

// tokenHash is too short to stand for the token anywhere else.
func (c *Client) tokenHash() string { return filehash.Bytes([]byte(c.Token))[:12] }

// MayOwn is false for a session of which it cannot be known whose it is.
func (c *Client) MayOwn(session workspace.Session) bool {
	return session.UserID != "" || session.TokenHash == c.tokenHash()
}

// Sync sends all that a run's session is for, from its journal or its report. The server takes nothing twice.
func (c Client) Sync(ctx context.Context, dir workspace.RunDir) (Outcome, error) {
	run, err := readUnderway(dir)
	if err != nil {
		return Outcome{}, err
	}
	c.silence = &silence{}
	r := newLiveRun(&c, run, dir.Session(), true)
	if dir.Finished() {
		r.Finish(run.Report)
	}
	r.stop()
	flush := func(part func(context.Context) error) error {
		_, err := httpretry.Do(ctx, nil, func() (struct{}, error) { return struct{}{}, part(ctx) })
		return err
	}
	if err := r.identify(ctx); err != nil {
		return Outcome{}, err
	}
	if r.progress != nil {
		r.OfProgress = flush(r.progress.flush)
	}
	if r.answers != nil && dir.Finished() { // resuming it sends those of any other
		r.OfAnswers = flush(r.answers.flush)
	}
	if ctx.Err() == nil {
		r.conclude()
	}
	return r.Outcome, ctx.Err()
}

func readUnderway(dir workspace.RunDir) (run Underway, err error) {
	run.RunDir = dir
	if dir.Finished() {
		run.Report, err = dir.Report()
	} else {
		run.Report, err = dir.SoFar(workspace.Head)
	}
	if err != nil {
		return run, err
	}
	run.Selected = run.Report.CaseIDs()
	if plan, err := dir.PlanRecord(); err == nil { // the Python tool's runs have none
		run.Selected = plan.Cases
	}
	var masked []string
	if progress, err := dir.Progress(); err == nil {
		masked = progress.MaskedAnswers()
	}
	run.WasMasked = func(id string) bool { return slices.Contains(masked, id) }
	return run, nil
}
