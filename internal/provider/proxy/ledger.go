package proxy

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"trapstreet/internal/base/words"
	"trapstreet/internal/provider/replies"
	"trapstreet/internal/report"
)

// shortestStall is the silence after which a program that ends during a call is taken to have waited for it in vain.
// One that ends sooner has no use for the reply, as when an agent exits with a call for a title under way.
const shortestStall = time.Second

// noticing is how long the proxy may take to learn that a caller has left.
const noticing = 200 * time.Millisecond

// ledger keeps the trouble that a step's calls have met, until a later call to the same model makes up for it.
type ledger struct {
	mu       sync.Mutex
	troubles []trouble
	// succeeded has, for each model, when the latest call that succeeded was sent.
	succeeded map[string]time.Time
	// heard is when any call last brought text, and begun is when the latest call was made.
	heard, begun time.Time
	// waitingSince is when the first call was made since text last came. It is zero if none has been.
	waitingSince time.Time
	// unanswered is that of the last call that succeeded.
	unanswered report.Unanswered
	// sideTrouble is that of the last call, if that one asked no model.
	sideTrouble *report.CallError
}

// attempt is a call to a model that has ended.
type attempt struct {
	replies.Outcome
	model string
	// known is the earliest time at which its caller could have known how it would end.
	sent, known time.Time
}

type trouble struct {
	attempt
	ended time.Time
	// silence is how long no text had come by then, on any call.
	silence time.Duration
}

func (l *ledger) beginCall() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.begun = time.Now()
	l.waitingSince = cmp.Or(l.waitingSince, l.begun)
}

func (l *ledger) hear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.heard = time.Now()
	l.waitingSince = time.Time{}
}

func (l *ledger) addCall(a attempt) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sideTrouble = nil
	if !a.Succeeded() {
		l.troubles = append(l.troubles, trouble{a, time.Now(), time.Since(cmp.Or(l.waitingSince, l.heard))})
		return
	}
	l.heard = time.Now()
	l.waitingSince = time.Time{}
	l.unanswered = a.Unanswered
	l.succeeded = withLater(l.succeeded, a.model, a.sent)
}

// addSideCall takes that of any other, such as one that counts tokens. Clients try routes that a server
// may lack, and do without them, so this trouble counts only if the step then fails.
func (l *ledger) addSideCall(outcome replies.Outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sideTrouble = nil
	if !outcome.Succeeded() && !outcome.Abandoned && outcome.Trouble != report.Rejected {
		l.sideTrouble = &report.CallError{Kind: outcome.Trouble, Message: outcome.Words}
	}
}

// addFetched takes that of asking after a request that runs in the background. An answer makes up for one placeholder.
func (l *ledger) addFetched(outcome replies.Outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.troubles, func(t trouble) bool { return t.Deferred })
	if i >= 0 && outcome.Succeeded() {
		l.unanswered = outcome.Unanswered
		l.succeeded = withLater(l.succeeded, l.troubles[i].model, l.troubles[i].sent)
		l.troubles = slices.Delete(l.troubles, i, i+1)
	}
}

func withLater(times map[string]time.Time, model string, at time.Time) map[string]time.Time {
	if times == nil {
		times = map[string]time.Time{}
	}
	if at.After(times[model]) {
		times[model] = at
	}
	return times
}

// Ending is how a step ended.
type Ending struct {
	ExitCode int
	// Took leaves out any wait for a rate limit.
	Took time.Duration
}

// Trouble returns the latest trouble that no call has made up for, or nil. The session must be closed.
func (s *Session) Trouble(step Ending) *report.CallError {
	for _, t := range slices.Backward(s.ledger.troubles) {
		isOwnDoing := s.purse != nil && (t.Abandoned || t.Trouble == report.Rejected) // which must earn a caller on Terms no second try
		if isOwnDoing || !s.ledger.counts(t, step) {
			continue
		}
		if t.Abandoned {
			t.Words += ", after " + words.Seconds(t.silence.Seconds()) + " of silence"
		}
		return &report.CallError{Kind: t.Trouble, Message: t.Words}
	}
	if step.ExitCode != 0 {
		return s.ledger.sideTrouble
	}
	return nil
}

// counts is false for trouble that was made up for, and for a call that the step merely ended during.
func (l *ledger) counts(t trouble, step Ending) bool {
	wasMostOfStep := t.silence > step.Took/2
	wentOn := l.begun.After(t.ended.Add(-noticing))
	switch {
	case l.succeeded[t.model].After(t.known):
		return false
	case !t.Abandoned:
		return true
	case step.ExitCode == report.ExitCaseLimit:
		return false
	case wentOn:
		return t.silence > noticing
	case step.ExitCode == report.ExitTimeout:
		return wasMostOfStep
	default:
		return wasMostOfStep || t.silence >= shortestStall
	}
}

// Unanswered says why the last call that succeeded has no whole answer, if it has none. The session must be closed.
func (s *Session) Unanswered() report.Unanswered { return s.ledger.unanswered }
