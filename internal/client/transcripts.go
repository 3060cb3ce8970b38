package client

import (
	"context"
	"fmt"
	"iter"
	"net/url"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/wire"
	"trapstreet/internal/workspace"
)

// transcriptsOf yields the conversations of a run's solution. A judge's hold the expected answers, and are never sent.
func transcriptsOf(run workspace.FinishedRun) iter.Seq2[wire.Transcript, error] {
	return func(yield func(wire.Transcript, error) bool) {
		for _, c := range run.Report.Cases {
			path := run.Solution(c.ID).Trajectory()
			if size := workspace.Head(path, 0).Size; size > wire.MaxTranscriptBytes {
				yield(wire.Transcript{}, fmt.Errorf("the transcript of case %q is larger than the limit of 16 MiB\nleave out --transcripts", c.ID))
				return
			}
			t, err := workspace.ReadTrajectory(path)
			if (t != nil || err != nil) && !yield(wire.Transcript{CaseID: c.ID, Trajectory: []byte(jsonval.Of(t))}, err) {
				return
			}
		}
	}
}

// AddTranscripts has an upload include the runs' transcripts, once it has read them all and found no secret.
func (c *Client) AddTranscripts(u *Upload) error {
	for _, run := range u.Runs {
		known := c.secretsOf(run)
		before := u.TranscriptBytes
		for t, err := range transcriptsOf(run) {
			if err == nil {
				err = known.check(fmt.Sprintf("the transcript of case %q", t.CaseID), jsonval.Value(t.Trajectory).Unescaped())
			}
			if err != nil {
				return err
			}
			u.Transcripts++
			u.TranscriptBytes += int64(len(t.Trajectory))
		}
		if u.TranscriptBytes-before > wire.MaxRunTranscriptBytes {
			return fmt.Errorf("the transcripts of run %s are larger than the limit of 256 MiB\nleave out --transcripts", run.ID)
		}
	}
	return nil
}

// SendTranscripts adds a run's transcripts to what the server has under this id, and returns how many there were.
func (c *Client) SendTranscripts(ctx context.Context, u Upload, run workspace.FinishedRun, id string) (sent int, err error) {
	batch := wire.Transcripts{Private: u.isPrivate()}
	size := 0
	send := func() error {
		_, err := persist[wire.TranscriptsReceipt](ctx, c, "/api/runs/"+url.PathEscape(id)+"/transcripts", jsonval.Of(batch))
		sent += len(batch.Transcripts)
		batch.Transcripts = nil
		size = 0
		return err
	}
	for t, err := range transcriptsOf(run) {
		// A batch of up to a quarter of the limit has room for any one more.
		batch.Transcripts = append(batch.Transcripts, t)
		size += len(t.Trajectory) + len(t.CaseID)
		if err == nil && size > wire.MaxTranscriptBatchBytes/4 {
			err = send()
		}
		if err != nil {
			return sent, err
		}
	}
	if size > 0 {
		err = send()
	}
	return sent, err
}
