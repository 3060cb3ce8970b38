package hub

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

const maxEvaluationBytes = 256 << 20

// vetted is an answer that is ready to be stored, or the reason why it is not.
type vetted struct {
	caseID, digest, fault string
	packed                store.Packed
	bytes                 int64
}

// The reasons for rejecting an answer whatever its run has.
const (
	unknownCase = "UNKNOWN_CASE"
	claimsScore = "SCORE_NOT_ALLOWED"
	tooLarge    = "TOO_LARGE"
)

func vet(given wire.AnswerBody, c *content) vetted {
	if given.CaseID == "" && given.Ordinal >= 1 && given.Ordinal <= len(c.cases) {
		given.CaseID = c.cases[given.Ordinal-1].ID
	}
	answer, err := given.Decode()
	v := vetted{caseID: given.CaseID, bytes: answer.Size()}
	switch {
	case !c.isCase[given.CaseID]:
		v.fault = unknownCase
	case given.ClaimsScore():
		v.fault = claimsScore
	case v.bytes > wire.MaxAnswerBytes || len(answer.Files) > wire.MaxAnswerFiles:
		v.fault = tooLarge
	case badPath(answer.Files) != nil:
		v.fault = "INVALID_PATH"
	case err != nil:
		v.fault = "INVALID_FILE"
	default:
		v.digest = digest(answer.Stdout, answer.RawStdout, answer.Files, answer.Executable, answer.ExitCode)
		v.packed = store.Pack(jsonval.Of(answer))
	}
	return v
}

// badPath returns a name that could not be written below a folder, beside the others.
func badPath(files map[string][]byte) *string {
	for name := range files {
		bad := !fs.ValidPath(name) || name == "." || len(name) > 1000 || strings.ContainsAny(name, "\x00\\")
		for rest := name; !bad && rest != "."; rest = path.Dir(rest) {
			_, isFile := files[path.Dir(rest)]
			bad = isFile || len(path.Base(rest)) > 255
		}
		if bad {
			return &name
		}
	}
	return nil
}

// Answer stores answers. With a run's last one, its quota is charged and its job queued, all at once.
func (h *Hub) Answer(ctx context.Context, actor model.Account, id string, given []wire.AnswerBody) ([]wire.AnswerResult, error) {
	e, err := h.toAnswer(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	return h.answer(ctx, e, given, func(store.Queries) error { return nil })
}

func (h *Hub) toAnswer(ctx context.Context, actor model.Account, id string) (model.Evaluation, error) {
	e, err := h.ownEvaluation(ctx, actor, id)
	if err == nil && e.Task.Archived {
		err = Refuse(Conflict, "%s", e.Version.WhyClosed(e.Task))
	}
	return e, err
}

// locked reads an evaluation again, which then stays as it is until the transaction ends.
func locked(ctx context.Context, q store.Queries, e model.Evaluation) (model.Evaluation, error) {
	if _, err := q.NextSequence(ctx, e.Version.ID); err != nil {
		return e, err
	}
	return q.Evaluation(ctx, e.ID)
}

// answer stores nothing unless the check passes, within the same transaction.
func (h *Hub) answer(ctx context.Context, e model.Evaluation, given []wire.AnswerBody, check func(store.Queries) error) ([]wire.AnswerResult, error) {
	content, err := h.content(ctx, e.Version)
	if err != nil {
		return nil, err
	}
	answers := make([]vetted, len(given))
	results := make([]wire.AnswerResult, len(given))
	for i := range given {
		answers[i] = vet(given[i], content)
		given[i] = wire.AnswerBody{} // whose memory is then free
	}
	return results, h.store.Write(ctx, func(q store.Queries) error {
		if e, err = locked(ctx, q, e); err != nil {
			return err
		}
		if err := check(q); err != nil {
			return err
		}
		before := e.Answered
		for i, answer := range answers {
			if results[i], err = accept(ctx, q, &e, answer); err != nil {
				return err
			}
		}
		switch {
		case e.Answered == before:
			return nil
		case e.Bytes > maxEvaluationBytes:
			return Refuse(TooLarge, "the run's answers are larger than the limit of 256 MiB")
		case e.Answered < e.Version.CasesTotal:
			return q.CountAnswers(ctx, e)
		}
		if err := h.checkQuota(ctx, q, e); err != nil {
			return err
		}
		if err := q.CountAnswers(ctx, e); err != nil {
			return err
		}
		return q.QueueOne(ctx, e.ID)
	})
}

func accept(ctx context.Context, q store.Queries, e *model.Evaluation, answer vetted) (wire.AnswerResult, error) {
	result := wire.AnswerResult{CaseID: answer.caseID, Status: wire.Rejected, Reason: &answer.fault}
	if answer.fault != "" {
		return result, nil
	}
	err := q.AddAnswer(ctx, e.ID, answer.caseID, answer.digest, answer.packed)
	if !errors.Is(err, store.ErrExists) {
		e.Answered, e.Bytes = e.Answered+1, e.Bytes+answer.bytes
		if err == nil && e.Claimed > 0 {
			err = q.EndLease(ctx, e.ID, answer.caseID)
		}
		return wire.AnswerResult{CaseID: answer.caseID, Status: wire.Accepted}, err
	}
	stored, err := q.AnswerDigest(ctx, e.ID, answer.caseID)
	result.Reason = new(wire.AlreadyAnswered)
	if stored == answer.digest {
		result.Status, result.Reason = wire.Duplicate, nil
	}
	return result, err
}
