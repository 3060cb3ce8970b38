package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"trapstreet/internal/provider/cache"
	"trapstreet/internal/provider/transcript"
	"trapstreet/internal/report"
)

// Observer hears of a session's calls.
type Observer struct {
	// Record gets a call as it starts, as its reply grows, and before the caller has the reply's end.
	// Void gets one that turned out to cost nothing.
	Record, Void func(report.Call)
	// Abort is called when a call is refused for a reason that leaves the step without a result.
	Abort func(error)
}

// Step says whose calls a session takes.
type Step struct {
	// Case is empty for the grader.
	Case   string
	Repeat int
	// AsksAgain has its calls go past the cache, and replace the replies that an earlier attempt failed on.
	AsksAgain bool
	// Recorder, if set, keeps their transcript.
	Recorder *transcript.Recorder
	// purse, if set, takes the place of that of strict routes.
	purse *Purse
}

func (s Step) who(caller Caller) string {
	switch {
	case s.Case == "":
		return "the grader"
	case caller.Judge:
		return "the judge of case " + s.Case
	default:
		return "case " + s.Case
	}
}

// Session is one step's way through the proxy.
type Session struct {
	// Env points the step at it.
	Env []string

	routes   *Routes
	step     Step
	observer Observer
	used     tally
	ledger   ledger
	// purse is set for a caller on Terms.
	purse *Purse
	// secrets are its own, and those of the programs that it has taken in.
	secrets []string
	open    context.Context
	end     context.CancelFunc
	calls   sync.WaitGroup

	mu sync.Mutex
	// The session waits while it has calls and all of them are held.
	active, held int
	waitingSince time.Time
	waited       time.Duration
	// flights are those of its calls that went by a window.
	flights []*flight
	latency report.Latency
	// begun counts the calls that it has had to pay for, or has replayed.
	begun atomic.Int64
	// failed has the hashes of the requests whose last call failed.
	failed map[uint64]bool
	// asked counts the calls of each request, and givenBack has the numbers of those that failed.
	asked     map[cache.Key]int
	givenBack map[cache.Key][]int
}

// Open starts a session.
func (r *Routes) Open(step Step, observer Observer) *Session {
	s := &Session{
		routes: r, step: step, purse: cmp.Or(step.purse, r.purse), observer: observer, used: tally{limits: r.caller.Limits},
		failed: map[uint64]bool{}, asked: map[cache.Key]int{}, givenBack: map[cache.Key][]int{},
	}
	s.open, s.end = context.WithCancel(context.Background())
	s.Env = s.TakeIn(rand.Text())
	return s
}

// TakeIn gives the session the calls that come with a secret, and returns the variables that have it.
// A program that outlives its cases keeps one secret, and each of their sessions takes that in turn.
func (s *Session) TakeIn(secret string) (env []string) {
	p := s.routes.proxy
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sessions[secret] = s
	s.secrets = append(s.secrets, secret)
	return s.routes.env(secret)
}

// Close ends the session's calls, and returns once all that they used is recorded.
func (s *Session) Close() {
	p := s.routes.proxy
	p.mu.Lock()
	for _, secret := range s.secrets {
		if p.sessions[secret] == s {
			delete(p.sessions, secret)
		}
	}
	p.mu.Unlock()
	s.end()
	s.calls.Wait()
}

// Calls counts those to models so far.
func (s *Session) Calls() int64 { return s.begun.Load() }

// Waited is how long the step has done nothing but wait for its calls' turns, so far.
// A caller on Terms could work while it has a call held, and so is given no such time.
func (s *Session) Waited() time.Duration {
	if s.purse != nil {
		return 0
	}
	return s.count(0, 0)
}

// Paused is the time that does not count towards the step's limit. Besides Waited, it has what may have been a wait in the server's queue.
func (s *Session) Paused() time.Duration {
	paused := s.Waited()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.flights {
		paused += f.excused()
	}
	return paused
}

func (s *Session) addFlight(f *flight) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flights = append(s.flights, f)
}

// addWait shares a call's wait among those that are under way, as they may have waited at the same time.
func (s *Session) addWait(wait time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waited += wait / time.Duration(max(s.active, 1))
}

// count changes the number of calls that are under way, and of those that are held.
func (s *Session) count(active, held int) (waited time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if s.held > 0 && s.held == s.active {
		s.waited += now.Sub(s.waitingSince)
	}
	s.active, s.held, s.waitingSince = s.active+active, s.held+held, now
	return s.waited
}
