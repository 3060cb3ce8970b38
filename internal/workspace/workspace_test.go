package workspace

import (
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

func openJournal(t *testing.T, dir RunDir) *Journal {
	journal, err := dir.OpenJournal(t.Context())
	testkit.Must(t, err)
	t.Cleanup(journal.Close)
	return journal
}

func TestAJournalSurvivesALineCutShort(t *testing.T) {
	dir := RunDir{Dir: t.TempDir()}
	testkit.Write(t, dir.StatePath(""), map[string]string{journalFile: `{"event":"solution","case":"a"}` + "\n" + `{"event":"solution","case":"b`})
	testkit.Must(t, openJournal(t, dir).Append(Entry{Event: Solved, Case: "c"}))
	progress, err := dir.Progress()
	testkit.Must(t, err)
	if got := slices.Sorted(maps.Keys(progress.Solved)); !slices.Equal(got, []string{"a", "c"}) {
		t.Errorf("got %v", got)
	}
}

func TestARetryTakesBackTheAnswerButNotItsCost(t *testing.T) {
	progress, call := NewProgress(), &report.Call{USD: new(0.25)}
	for _, event := range []Event{Spent, Solved, Judged, RetrySolution, Spent, Solved} {
		progress.Apply(Entry{Event: event, Case: "a", Call: call})
	}
	if result, solved := progress.Result("a", true); !solved || result.JudgeExitCode != nil || *result.Cost.USD != 0.5 {
		t.Errorf("got %+v", result)
	}
}

func TestARunHasOneProcessAtATime(t *testing.T) {
	dir := RunDir{Dir: t.TempDir()}
	openJournal(t, dir)
	if _, err := dir.OpenJournal(t.Context()); err == nil || !dir.Running() {
		t.Errorf("got %v", err)
	}
}

func TestAnAnswerComesBackAsItWasPut(t *testing.T) {
	journal := openJournal(t, RunDir{Dir: t.TempDir()})
	put := report.Answer{
		CaseID: "g/a", RawStdout: []byte{0xff}, ExitCode: 3, Duration: 1.5, CostUSD: new(0.5),
		Files: map[string][]byte{"bin/run": []byte("x"), "empty": {}}, Executable: []string{"bin/run"},
	}
	testkit.Must(t, journal.PutAnswer(put))
	result, _ := journal.Result(put.CaseID, true)
	run := FinishedRun{journal.Dir, &report.Report{}}
	if got, err := run.Answer(result, 100, 10); err != nil || !reflect.DeepEqual(got, put) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := run.Answer(result, 1, 10); err == nil {
		t.Error("an answer over the limit was read")
	}
	if journal.PutAnswer(report.Answer{CaseID: "b", Files: map[string][]byte{"../stdout": nil}}) == nil {
		t.Error("a file was written outside the outputs")
	}
}

func TestRunsOfOneSecondGetTheirOwnIDs(t *testing.T) {
	w, now := Open(t.TempDir()), time.Now()
	first, err := w.NewRun("one", "t", now)
	testkit.Must(t, err)
	second, err := w.NewRun("other", "t", now)
	testkit.Must(t, err)
	if runs := w.Runs("", ""); first.ID == second.ID || !slices.Equal(runs, []RunDir{second, first}) {
		t.Errorf("got %v", runs)
	}
}
