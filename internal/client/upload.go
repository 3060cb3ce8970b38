package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/wire"
	"trapstreet/internal/workspace"
)

// Upload is runs that may be published, and how they are to be sent.
type Upload struct {
	Runs []workspace.FinishedRun
	// OnSite is set when the answers are sent for the server to grade, and not the reports.
	// Files then counts their output files, and Bytes is the size of it all.
	OnSite bool
	Files  int
	Bytes  int64
	// Transcripts counts those that go along, and TranscriptBytes is their size.
	Transcripts     int
	TranscriptBytes int64
	// To is the board. It is empty when the server has not said.
	To       wire.Resolution
	isChosen bool
	server   wire.Capabilities
}

// PrepareUpload refuses runs that must not be published, before anything of them is sent.
// SelfReported asks to send reports even where the server could grade the answers. TaskID may be empty.
func (c *Client) PrepareUpload(ctx context.Context, runs []workspace.FinishedRun, selfReported bool, taskID string) (Upload, error) {
	for _, run := range runs {
		if run.Report.Run.Shard != nil {
			return Upload{}, fmt.Errorf("run %s is one shard of a run\njoin the shards with tp merge, and submit that", run.ID)
		}
		if err := c.secretsOf(run).checkReport(run.Report); err != nil {
			return Upload{}, err
		}
	}
	to, err := c.destination(ctx, runs[0].Report.Provenance.Task, taskID)
	if err == nil && to.Closed != "" {
		err = fmt.Errorf("%s: %s\nthe run is still stored here", to.TaskID, to.Closed)
	}
	if err != nil {
		return Upload{}, err
	}
	if to.HiddenAnswers && selfReported {
		return Upload{}, fmt.Errorf("%s has hidden answers, so it takes only answers to grade\nto send those, leave out --no-site-grading", to.TaskID)
	}
	u := Upload{Runs: runs, OnSite: to.HiddenAnswers || to.Admitted && !selfReported, To: to, isChosen: taskID != ""}
	if u.OnSite || len(runs[0].Report.Run.Variant) > 0 {
		if u.server, err = c.capabilities(ctx); err != nil {
			return Upload{}, err
		}
	}
	if !u.OnSite {
		return u, nil
	}
	for _, run := range runs {
		if len(run.Report.Cases) != to.CasesTotal {
			return Upload{}, fmt.Errorf("run %s has %d of the task's %d cases, and the server grades only whole runs\nrun them all",
				run.ID, len(run.Report.Cases), to.CasesTotal)
		}
		if faults := run.Report.Summary.Faults; faults > 0 { // the server would rank those as wrong answers
			return Upload{}, fmt.Errorf("the %s failed on %s of run %s, and the server grades only whole runs\n"+
				"retry them first: tp run --resume --retry-failed", report.WhoFailed(run.Report.Cases), words.Count(faults, "case"), run.ID)
		}
		if err := u.addAnswers(run, c.secretsOf(run)); err != nil {
			return Upload{}, err
		}
	}
	return u, nil
}

// addAnswers reads all that would be sent of a run.
func (u *Upload) addAnswers(run workspace.FinishedRun, known secrets) error {
	if progress, err := run.Progress(); err == nil && len(progress.MaskedAnswers()) > 0 {
		return errMasked(progress.MaskedAnswers()...)
	}
	for _, result := range run.Report.Cases {
		answer, err := run.Answer(result, wire.MaxAnswerBytes, wire.MaxAnswerFiles)
		if err != nil {
			return err
		}
		if err := known.checkAnswer(answer); err != nil {
			return err
		}
		if !u.server.Features.WholeRuns.Supported {
			answer = plain(answer)
		}
		u.Files += len(answer.Files)
		u.Bytes += answer.Size()
	}
	return nil
}

func errMasked(caseIDs ...string) error {
	return fmt.Errorf("keys were masked in the answers to %s, so the server would grade other text than was given\n"+
		"keep secrets out of the answers, or rename the variables that hold none, and run again", words.Some(caseIDs))
}

// MergesVariants reports whether the server would put the run in one row with the other variants of its commit.
// It is then sent without its commit, and so does not rank.
func (u Upload) MergesVariants() bool {
	r := u.Runs[0].Report
	return !u.OnSite && len(r.Run.Variant) > 0 && r.Provenance.Solution.Anchored() && !u.server.Features.Cards.Supported
}

// isPrivate is told to the server, which refuses the upload if the task has gone public since the user was asked.
func (u Upload) isPrivate() bool { return u.To.Visibility == model.Private }

// submitPath names the board wherever there is a choice, so that the run goes to the one that the user was shown.
func (u Upload) submitPath() string {
	query := url.Values{}
	if u.isChosen || len(u.To.Others) > 0 {
		query.Set("to", u.To.TaskID)
	}
	if u.isPrivate() {
		query.Set("private", "true")
	}
	return (&url.URL{Path: "/api/submit", RawQuery: query.Encode()}).String()
}

// Publish sends one of an upload's runs. Waiting is told the run's page while the server grades it, which is
// waited for so long at most. The receipt's status then says that it has not.
func (c *Client) Publish(ctx context.Context, u Upload, run workspace.FinishedRun, wait time.Duration, waiting func(page string)) (wire.Receipt, error) {
	if !u.OnSite {
		return c.submitReport(ctx, u, run)
	}
	sent, err := c.submitAnswers(ctx, u, run)
	if err != nil {
		return wire.Receipt{}, err
	}
	waiting(sent.URL)
	sent.Run.Status = string(model.Queued)
	graded, err := c.awaitGrade(ctx, sent, wait)
	graded.Run.Duplicate = sent.Run.Duplicate
	return wire.Receipt{Run: graded.Run, URL: graded.URL, Notice: u.To.NotDefault}, err
}

func (c *Client) submitReport(ctx context.Context, u Upload, run workspace.FinishedRun) (wire.Receipt, error) {
	text := run.Report.JSON()
	provenance := provenanceWithCard(run)
	if err := c.secretsOf(run).checkIn(redact.Answer, "the solution's card", jsonval.Of(provenance).Unescaped()); err != nil {
		return wire.Receipt{}, err
	}
	if u.MergesVariants() {
		provenance.Solution.Repo, provenance.Solution.Commit = "", ""
		provenance.Solution.Issue = "this server does not tell the variants of a commit apart"
	}
	if provenance != run.Report.Provenance {
		text = text.With("provenance", jsonval.Of(provenance))
	}
	if session := c.sessionOf(run); session.Progress {
		text = text.With("client_run_id", jsonval.Of(session.ClientRunID))
	}
	return persist[wire.Receipt](ctx, c, u.submitPath(), text)
}

// Resolve finds the version that a run of this task would count for.
func (c *Client) Resolve(ctx context.Context, task report.Origin) (wire.Resolution, error) {
	return call[wire.Resolution](ctx, c, resolvePath(task, ""), nil)
}

// destination is Resolve for a run that is about to be sent, to the task with this id if one is given.
// Without one, what the server refuses to say is left for the submission to hear.
func (c *Client) destination(ctx context.Context, task report.Origin, id string) (found wire.Resolution, err error) {
	switch {
	case !task.Anchored() && id == "":
		return found, nil
	case !task.Anchored():
		return found, fmt.Errorf("the run's task is not anchored to a commit (%s), so it is no version of %s\n"+
			"commit and push the task; tp rejudge then ties these answers to that commit", cmp.Or(task.Issue, "no repo"), id)
	}
	found, err = persist[wire.Resolution](ctx, c, resolvePath(task, id), nil)
	refusal, isRefusal := errors.AsType[*Refusal](err)
	if id == "" && isRefusal && refusal.Status < http.StatusInternalServerError && refusal.Status != http.StatusConflict {
		return found, nil
	}
	return found, err
}

func resolvePath(task report.Origin, id string) string {
	query := url.Values{"repo": {string(task.Repo)}, "commit": {string(task.Commit)}, "path": {string(task.Subdirectory)}, "to": {id}}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return "/api/v2/evaluations/resolve?" + query.Encode()
}
