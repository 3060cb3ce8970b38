package store

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/riverqueue/river"

	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

func TestMain(m *testing.M) {
	defer testkit.RemoveDatabases()
	m.Run()
}

var (
	owner   = model.Account{ID: "owner", Name: "Owner"}
	contest = model.Task{ID: "contest", OwnerID: owner.ID, Metric: model.ByScore, Private: true}
)

// onBothEngines gives a test a private task with the version "v", and the ungraded run "run" on that.
func onBothEngines(t *testing.T, test func(*testing.T, *Store)) {
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		ctx := t.Context()
		s, err := Open(ctx, Location{Dir: t.TempDir(), URL: database})
		testkit.Must(t, err)
		t.Cleanup(s.Close)
		version := model.Version{ID: "v", Repo: "https://example.test/task", Commit: "c", CasesTotal: 1, Direction: report.HigherIsBetter}
		testkit.Must(t, s.Write(ctx, func(q Queries) error {
			return errors.Join(q.AddAccount(ctx, owner), q.AddTask(ctx, contest), q.AddVersion(ctx, contest, version, model.Content{}),
				q.AddEvaluation(ctx, model.Evaluation{ID: "run", AccountID: owner.ID, Version: version}))
		}))
		test(t, s)
	})
}

func admit(t *testing.T, s *Store) {
	version, err := s.Version(t.Context(), "v")
	testkit.Must(t, err)
	testkit.Must(t, s.Write(t.Context(), func(q Queries) error { return q.SetAdmission(t.Context(), version, model.Admitted, nil) }))
}

func TestAFailedChangeLeavesNothing(t *testing.T) {
	onBothEngines(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		err := s.Write(ctx, func(q Queries) error {
			testkit.Must(t, q.AddAccount(ctx, model.Account{ID: "new", Name: "new"}))
			return q.AddAccount(ctx, model.Account{ID: "twin", Name: "OWNER"})
		})
		if !errors.Is(err, ErrExists) {
			t.Errorf("a name that differs only in its case gives %v", err)
		}
		if _, err := s.AccountNamed(ctx, "new"); !errors.Is(err, ErrNotFound) {
			t.Errorf("looking for the first account gives %v", err)
		}
	})
}

func TestOnlyItsOwnerFindsAPrivateTask(t *testing.T) {
	onBothEngines(t, func(t *testing.T, s *Store) {
		for viewer, want := range map[string]int{owner.ID: 1, "other": 0, "": 0} {
			listed, errList := s.Tasks(t.Context(), TaskFilter{ViewerID: viewer}, model.Window{Limit: 10})
			candidates, err := s.Candidates(t.Context(), viewer, "https://example.test/task", "")
			testkit.Must(t, errors.Join(errList, err))
			if len(listed) != want || len(candidates) != want {
				t.Errorf("%q is shown %d tasks and %d versions", viewer, len(listed), len(candidates))
			}
		}
	})
}

func TestOnlyARunOfAnAdmittedVersionIsGraded(t *testing.T) {
	onBothEngines(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		begin := func() error { return s.Write(ctx, func(q Queries) error { return q.BeginGrading(ctx, "run") }) }
		testkit.Must(t, s.Write(ctx, func(q Queries) error { return q.QueueOne(ctx, "run") }))
		if err := begin(); !errors.Is(err, ErrNotFound) {
			t.Errorf("before admission, it gives %v", err)
		}
		admit(t, s)
		testkit.Must(t, begin())
	})
}

func TestAccountsTakeTurns(t *testing.T) {
	onBothEngines(t, func(t *testing.T, s *Store) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		for id := range strings.FieldsSeq("a1 a2 a3 a4 a5 b1 b2 c1") {
			testkit.Must(t, s.Write(ctx, func(q Queries) error { return q.enqueueInTurn(ctx, GradeJob{id, id[:1]}, gradingQueue, id[:1]) }))
		}
		var order []string
		workers := river.NewWorkers()
		river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[GradeJob]) error {
			if order = append(order, job.Args.ID); len(order) == 8 {
				stop()
			}
			return nil
		}))
		testkit.Must(t, s.Work(ctx, workers, 1))
		if got := strings.Join(order, " "); got != "a1 b1 c1 a2 b2 a3 a4 a5" {
			t.Errorf("they went in the order %s", got)
		}
	})
}

func TestWorkFromAnEarlierEpochIsDiscarded(t *testing.T) {
	onBothEngines(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		admit(t, s)
		testkit.Must(t, s.Write(ctx, func(q Queries) error { return errors.Join(q.QueueOne(ctx, "run"), q.BeginGrading(ctx, "run")) }))
		read, err := s.Evaluation(ctx, "run")
		testkit.Must(t, err)
		testkit.Must(t, s.Write(ctx, func(q Queries) error { return q.SetOverlay(ctx, "v", "new answers", Pack([]byte("{}"))) }))

		err = s.Write(ctx, func(q Queries) error { return q.Conclude(ctx, read, model.Graded, "") })
		if !errors.Is(err, ErrNotFound) {
			t.Errorf("a grade on the old answers gives %v", err)
		}
	})
}
