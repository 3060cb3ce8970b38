package store

import (
	"errors"
	"sync/atomic"
	"testing"

	"trapstreet/internal/base/parallel"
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

func TestOneWorkerClaimsARunOfAnAdmittedVersion(t *testing.T) {
	onBothEngines(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		claim := func() error { return s.Write(ctx, func(q Queries) error { return q.Claim(ctx, "run") }) }
		testkit.Must(t, s.Write(ctx, func(q Queries) error { return q.QueueOne(ctx, "run") }))
		if err := claim(); !errors.Is(err, ErrNotFound) {
			t.Errorf("before admission, a claim gives %v", err)
		}

		admit(t, s)
		var claims atomic.Int32
		parallel.OnAllCores(8, func(int) {
			if claim() == nil {
				claims.Add(1)
			}
		})
		if claims.Load() != 1 {
			t.Errorf("%d workers have it", claims.Load())
		}
	})
}

func TestWorkFromAnEarlierEpochIsDiscarded(t *testing.T) {
	onBothEngines(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		admit(t, s)
		testkit.Must(t, s.Write(ctx, func(q Queries) error { return errors.Join(q.QueueOne(ctx, "run"), q.Claim(ctx, "run")) }))
		read, err := s.Evaluation(ctx, "run")
		testkit.Must(t, err)
		testkit.Must(t, s.Write(ctx, func(q Queries) error { return q.SetOverlay(ctx, "v", "new answers", Pack([]byte("{}"))) }))

		err = s.Write(ctx, func(q Queries) error { return q.Conclude(ctx, read, model.Graded, "") })
		if !errors.Is(err, ErrNotFound) {
			t.Errorf("a grade on the old answers gives %v", err)
		}
	})
}
