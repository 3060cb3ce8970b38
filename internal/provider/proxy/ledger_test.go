package proxy

import (
	"testing"
	"testing/synctest"
	"time"

	"trapstreet/internal/provider/replies"
	"trapstreet/internal/report"
)

// after makes a call that lasts for took, with nothing heard meanwhile.
func (l *ledger) after(took time.Duration, model string, outcome replies.Outcome) {
	time.Sleep(time.Millisecond)
	l.beginCall()
	a := attempt{Outcome: outcome, model: model, sent: time.Now(), known: time.Now()}
	time.Sleep(took)
	if !outcome.Abandoned {
		a.known = time.Now()
	}
	if outcome.Succeeded() {
		l.hear()
	}
	l.addCall(a)
}

func TestWhichTroubleMarksAStep(t *testing.T) {
	const second = time.Second
	fine, down, givenUp := replies.Outcome{}, replies.Outage("is down"), replies.Abandoned
	for name, test := range map[string]struct {
		calls    func(*ledger)
		exitCode int
		marked   bool
	}{
		"swallowed": {func(l *ledger) { l.after(second, "a", down) }, 0, true},
		"retried":   {func(l *ledger) { l.after(second, "a", down); l.after(second, "a", fine) }, 0, false},
		"fell back": {func(l *ledger) { l.after(second, "a", down); l.after(second, "b", fine) }, 0, true},
		"beside a success": {func(l *ledger) {
			sent := time.Now()
			l.after(second, "a", down)
			l.addCall(attempt{Outcome: fine, model: "a", sent: sent})
		}, 0, true},
		"hung until the timeout":  {func(l *ledger) { l.after(second, "a", fine); l.after(9*second, "a", givenUp) }, report.ExitTimeout, true},
		"timed out during a call": {func(l *ledger) { l.after(8*second, "a", fine); l.after(2*second, "a", givenUp) }, report.ExitTimeout, false},
		"hung on every attempt": {func(l *ledger) {
			for range 3 {
				l.after(3*second, "a", givenUp)
			}
		}, report.ExitTimeout, true},
		"gave up soon, and fell back": {func(l *ledger) { l.after(second/2, "a", givenUp); l.after(9*second, "b", fine) }, 0, true},
		"gave up by itself":           {func(l *ledger) { l.after(20*second, "a", fine); l.after(2*second, "a", givenUp) }, 0, true},
		"left a call behind":          {func(l *ledger) { l.after(2*second, "a", fine); l.after(second/10, "b", givenUp) }, 0, false},
		"stopped at a limit":          {func(l *ledger) { l.after(2*second, "a", givenUp) }, report.ExitCaseLimit, false},
		"did without a route":         {func(l *ledger) { l.addSideCall(down) }, 0, false},
		"crashed on that route":       {func(l *ledger) { l.addSideCall(down) }, 1, true},
		"fetched its answer": {func(l *ledger) {
			l.after(second, "a", replies.Outcome{Trouble: report.Outage, Deferred: true})
			l.addFetched(fine)
		}, 0, false},
		"fetched a failure": {func(l *ledger) {
			l.after(second, "a", replies.Outcome{Trouble: report.Outage, Deferred: true})
			l.addFetched(down)
		}, 0, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			session, started := &Session{}, time.Now()
			test.calls(&session.ledger)
			if got := session.Trouble(Ending{test.exitCode, time.Since(started)}); (got != nil) != test.marked {
				t.Errorf("%s: got %+v", name, got)
			}
		})
	}
}
