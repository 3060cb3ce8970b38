package hub

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/report/atif"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

// AddTranscripts stores conversations with the actor's own run. A case keeps the first that it was sent.
func (h *Hub) AddTranscripts(ctx context.Context, actor model.Account, runID string, batch wire.Transcripts) error {
	run, err := h.GradedRun(ctx, actor, runID)
	if err != nil {
		return err
	}
	if run.Entry.AccountID != actor.ID {
		return Refuse(Forbidden, "only %s, who sent this run, can add its transcripts", run.Entry.Account)
	}
	if run.Entry.Kind.IsRunOnSite() {
		return errRunOnSite
	}
	if run.Entry.Personal {
		return errPersonal
	}
	if batch.Private && !run.Entry.Task.Private {
		return errGonePublic
	}
	if err := h.limits.allow(submitting, actor.ID); err != nil {
		return err
	}
	isCase := map[string]bool{}
	for _, c := range run.Report.Cases {
		isCase[c.ID] = true
	}
	checked := make([]store.Transcript, len(batch.Transcripts))
	for i, each := range batch.Transcripts {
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
			Published: !run.Entry.Task.Private,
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

// Asked is what a reader can be shown of the way in which a run's cases were put.
type Asked struct {
	// Questions has the start of each case's: how its conversation began, or else the task's own.
	Questions     map[string]string
	HasTranscript map[string]bool
	// Withheld counts the transcripts that the reader sees, and that others on a public task do not.
	Withheld int
}

// Asked is empty where the answers are hidden, as conversations hold answers.
func (h *Hub) Asked(ctx context.Context, run RunView) (Asked, error) {
	asked := Asked{Questions: map[string]string{}, HasTranscript: map[string]bool{}}
	if run.ScoreOnly {
		return asked, nil
	}
	listed, err := h.store.Transcripts(ctx, run.Run.ID)
	maps.Copy(asked.Questions, h.fetchedQuestions(ctx, run.Entry.Version))
	for _, each := range listed {
		if !each.Published && !run.seesWithheld {
			continue
		}
		asked.Questions[each.CaseID] = cmp.Or(each.Question, asked.Questions[each.CaseID])
		asked.HasTranscript[each.CaseID] = true
		if !each.Published && !run.Entry.Task.Private {
			asked.Withheld++
		}
	}
	return asked, err
}

// Trajectory returns a case's trajectory.json, or nil if the reader has none to see.
func (h *Hub) Trajectory(ctx context.Context, run RunView, caseID string) ([]byte, error) {
	if run.ScoreOnly {
		return nil, errOwnersOnly
	}
	t, err := h.store.Transcript(ctx, run.Run.ID, caseID)
	if errors.Is(err, store.ErrNotFound) || err == nil && !t.Published && !run.seesWithheld {
		return nil, nil
	}
	if err = cmp.Or(err, memory.Reserve(ctx, int64(t.Bytes))); err != nil {
		return nil, err
	}
	return h.store.Trajectory(ctx, run.Run.ID, caseID)
}
