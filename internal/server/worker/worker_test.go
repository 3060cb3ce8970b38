package worker

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
	"trapstreet/internal/task"
	"trapstreet/internal/testkit"
	"trapstreet/internal/workspace"
)

func loadTask(t *testing.T, judge string) *task.Task {
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{
		"traptask.yaml": "cases: [a, b]\njudge: {cmd: " + judge + "}", "expected/a/answer.txt": "1", "expected/b/answer.txt": "many",
	})
	loaded, err := task.Open(dir)
	testkit.Must(t, err)
	return loaded
}

func grade(t *testing.T, answers string) (judged, error) {
	loaded := loadTask(t, "tp judge number")
	return judgeAll(t.Context(), loaded, testkit.Env(loaded.Dir), workspace.RunDir{Dir: t.TempDir()}, json.NewDecoder(strings.NewReader(`["a", "b"]`+answers)))
}

func TestAJobHasEachScoreAndWhatAFailedJudgeSaid(t *testing.T) {
	result, err := grade(t, `{"case_id": "a", "stdout": "It is 1."} {"case_id": "b", "stdout": "2"}`)
	testkit.Must(t, err)
	if score, _ := result.Cases[0].Score(); score != 1 || !result.Cases[1].JudgeFailed() {
		t.Errorf("the results are %s", result.JSON())
	}
	if len(result.Stderr) != 1 || !strings.Contains(result.Stderr["b"], "is not one number") {
		t.Errorf("the judge said %q", result.Stderr)
	}
}

func TestAnswersToOtherCasesAreNotGraded(t *testing.T) {
	for _, answers := range []string{`{"case_id": "a"}`, `{"case_id": "b"} {"case_id": "a"}`} {
		if _, err := grade(t, answers); err == nil || !strings.Contains(err.Error(), "not the ones that were registered") {
			t.Errorf("%s: got %v", answers, err)
		}
	}
}

func TestAJudgeThatNeedsATranscriptIsNotAdmitted(t *testing.T) {
	for _, judge := range []string{"tp judge tools --forbid x", "tp judge llm --model m --transcript"} {
		if _, err := checkOnSite(t.Context(), loadTask(t, judge), nil); err == nil || !strings.Contains(err.Error(), "reads transcripts") {
			t.Errorf("%s: got %v", judge, err)
		}
	}
}

func TestASweepLeavesOnlyPresentAnswersAndRunningJobs(t *testing.T) {
	ctx, cache := t.Context(), t.TempDir()
	s, err := store.Open(ctx, store.Location{Dir: t.TempDir()})
	testkit.Must(t, err)
	defer s.Close()
	const present, deleted = "aaaaaaaaaaaaaaaa", "bbbbbbbbbbbbbbbb"
	contest := model.Task{ID: "contest", OwnerID: "owner"}
	testkit.Must(t, s.Write(ctx, func(q store.Queries) error {
		return errors.Join(q.AddAccount(ctx, model.Account{ID: "owner", Name: "owner"}), q.AddTask(ctx, contest),
			q.AddVersion(ctx, contest, model.Version{ID: present}, model.Content{}), q.SetOverlay(ctx, present, "new", store.Pack([]byte("{}"))))
	}))
	testkit.Write(t, cache, map[string]string{
		present + "/ready-new/answer": "", present + "/ready-old/answer": "", deleted + "/ready-new/answer": "", "job-running": "", "job-dead": "",
	})
	testkit.Must(t, os.Chtimes(cache+"/job-dead", time.Time{}, time.Now().Add(-2*jobLifetime)))

	testkit.Must(t, sweep(ctx, s, cache))
	var left []string
	for _, file := range filehash.List(cache).Files {
		left = append(left, file.Name)
	}
	if !slices.Equal(left, []string{present + "/ready-new/answer", "job-running"}) {
		t.Errorf("%v is left", left)
	}
}
