package hub

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/store"
	"trapstreet/internal/testkit"
	"trapstreet/internal/wire"
)

var (
	owner   = model.Account{ID: "owner", Name: "owner"}
	entrant = model.Account{ID: "entrant", Name: "entrant"}
)

// newContest has a task with hidden answers, and the entrant's ungraded runs "one" and "two".
func newContest(t *testing.T) *Hub {
	ctx := t.Context()
	db, err := store.Open(ctx, store.Location{Dir: t.TempDir()})
	testkit.Must(t, err)
	t.Cleanup(db.Close)
	task := model.Task{ID: "task", OwnerID: owner.ID, Metric: model.ByScore}
	version := model.Version{ID: "v", Repo: "https://example.test/task", Commit: "c", CasesTotal: 1, Direction: report.HigherIsBetter}
	testkit.Must(t, db.Write(ctx, func(q store.Queries) error {
		return errors.Join(q.AddAccount(ctx, owner), q.AddAccount(ctx, entrant), q.AddTask(ctx, task),
			q.AddVersion(ctx, task, version, model.Content{}), q.SetOverlay(ctx, version.ID, "hash", store.Pack([]byte("{}"))),
			q.AddEvaluation(ctx, model.Evaluation{ID: "one", AccountID: entrant.ID, ClientRunID: "1", Version: version}),
			q.AddEvaluation(ctx, model.Evaluation{ID: "two", AccountID: entrant.ID, ClientRunID: "2", Version: version}))
	}))
	return New(db, nil, Policy{})
}

func gradeRun(t *testing.T, h *Hub, id string) {
	ctx := t.Context()
	testkit.Must(t, h.store.Write(ctx, func(q store.Queries) error {
		version, err := q.Version(ctx, "v")
		return errors.Join(err, q.SetAdmission(ctx, version, model.Admitted, nil), q.QueueOne(ctx, id), q.BeginGrading(ctx, id))
	}))
	e, err := h.store.Evaluation(ctx, id)
	testkit.Must(t, err)
	testkit.Must(t, h.RecordGrade(ctx, e, &report.Report{
		Cases: []report.CaseResult{{ID: "a", Metrics: []byte(`{"score":1,"expected":"hidden"}`), JudgeExitCode: new(0)}},
	}, nil))
}

func TestAnUngradedRunIsItsSendersAndTheOwners(t *testing.T) {
	h := newContest(t)
	for actor, sees := range map[*model.Account]bool{&owner: true, &entrant: true, {ID: "other", Admin: true}: false, {}: false} {
		if run, err := h.Run(t.Context(), *actor, "one"); (err == nil && run.Pending != nil) != sees {
			t.Errorf("%q: got %+v, %v", actor.ID, run.Pending, err)
		}
	}
}

func TestOnlyTheOwnerComparesRunsOnHiddenAnswers(t *testing.T) {
	h := newContest(t)
	gradeRun(t, h, "one")
	gradeRun(t, h, "two")
	for actor, may := range map[*model.Account]bool{&owner: true, &entrant: false} {
		run, err := h.Run(t.Context(), *actor, "one")
		testkit.Must(t, err)
		_, _, err = h.Pair(t.Context(), *actor, "two", "one", "")
		if (err == nil) != may || bytes.Contains(run.Report.JSON(), []byte("hidden")) != may || *run.Report.Summary.Score != 1 {
			t.Errorf("%s: %v, with %s", actor.ID, err, run.Report.JSON())
		}
	}
}

func TestAnswersAreVetted(t *testing.T) {
	scored := wire.AnswerBody{CaseID: "a"}
	scored.Score = []byte("1")
	for fault, given := range map[string]wire.AnswerBody{
		"":                  {CaseID: "a", Files: map[string]string{"dir/file": "eA=="}},
		"UNKNOWN_CASE":      {CaseID: "b"},
		"SCORE_NOT_ALLOWED": scored,
		"INVALID_FILE":      {CaseID: "a", Files: map[string]string{"file": "!"}},
		"INVALID_PATH":      {CaseID: "a", Files: map[string]string{"a/../../b": ""}},
	} {
		if got := vet(given, &content{isCase: map[string]bool{"a": true}}).fault; got != fault {
			t.Errorf("got %q, want %q", got, fault)
		}
	}
}

func TestAbandonedUploadsExpire(t *testing.T) {
	h := newContest(t)
	gradeRun(t, h, "one")
	for _, since := range []time.Duration{-time.Minute, time.Minute} {
		testkit.Must(t, h.store.Write(t.Context(), func(q store.Queries) error { return q.ExpireUploads(t.Context(), time.Now().Add(since)) }))
		_, errGraded := h.Evaluation(t.Context(), entrant, "one")
		if _, err := h.Evaluation(t.Context(), entrant, "two"); errGraded != nil || (err == nil) != (since < 0) {
			t.Errorf("after %s: %v, and of the graded run %v", since, err, errGraded)
		}
	}
}
