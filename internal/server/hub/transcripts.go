package hub

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/report/atif"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

// AddTranscripts stores conversations with the actor's own run. A case keeps the first that it was sent.
func (h *Hub) AddTranscripts(ctx context.Context, actor model.Account, runID string, sent []wire.Transcript) error {
	run, err := h.GradedRun(ctx, actor, runID)
	if err != nil {
		return err
	}
	if run.Entry.AccountID != actor.ID {
		return Refuse(Forbidden, "only %s, who sent this run, can add its transcripts", run.Entry.Account)
	}
	if err := h.limits.allow(submitting, actor.ID); err != nil {
		return err
	}
	isCase := map[string]bool{}
	for _, c := range run.Report.Cases {
		isCase[c.ID] = true
	}
	checked := make([]store.Transcript, len(sent))
	for i, each := range sent {
		if len(each.Trajectory) > wire.MaxTranscriptBytes {
			return Refuse(TooLarge, "the transcript of case %.100q is larger than the limit of 16 MiB", each.CaseID)
		}
		t, err := atif.Parse(each.Trajectory)
		switch {
		case !isCase[each.CaseID]:
			return Refuse(Invalid, "the run has no case %.100q", each.CaseID)
		case err != nil:
			return Refuse(Invalid, "the transcript of case %.100q is not as tp writes them: %.300v", each.CaseID, err)
		}
		checked[i] = store.Transcript{
			CaseID: each.CaseID, Question: words.Short(t.Question(), 500), Bytes: len(each.Trajectory), Trajectory: store.Pack(each.Trajectory),
		}
	}
	return h.store.Write(ctx, func(q store.Queries) error {
		for _, each := range checked {
			if err := q.AddTranscript(ctx, runID, each); err != nil {
				return err
			}
		}
		total, err := q.TranscriptBytes(ctx, runID)
		if err == nil && total > wire.MaxRunTranscriptBytes {
			err = Refuse(TooLarge, "the run's transcripts are larger than the limit of 256 MiB")
		}
		return err
	})
}

// Questions returns the start of each case's question: how its conversation began, or else the task's own. It also
// says which cases have a conversation. Those hold answers, so there are none where the answers are hidden.
func (h *Hub) Questions(ctx context.Context, run RunView) (questions map[string]string, hasTranscript map[string]bool, _ error) {
	if run.ScoreOnly {
		return nil, nil, nil
	}
	listed, err := h.store.Transcripts(ctx, run.Run.ID)
	questions, hasTranscript = map[string]string{}, map[string]bool{}
	maps.Copy(questions, h.fetchedQuestions(ctx, run.Entry.Version))
	for _, each := range listed {
		questions[each.CaseID], hasTranscript[each.CaseID] = cmp.Or(each.Question, questions[each.CaseID]), true
	}
	return questions, hasTranscript, err
}

// Trajectory returns a case's trajectory.json, or nil if none was sent.
func (h *Hub) Trajectory(ctx context.Context, run RunView, caseID string) ([]byte, error) {
	if run.ScoreOnly {
		return nil, errOwnersOnly
	}
	size, err := h.store.TrajectorySize(ctx, run.Run.ID, caseID)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err = cmp.Or(err, h.Reserve(ctx, size)); err != nil {
		return nil, err
	}
	return h.store.Trajectory(ctx, run.Run.ID, caseID)
}
