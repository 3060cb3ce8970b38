package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// After its runs, a command waits lastWait at most for the server, and not at all for one that has been silent for patience.
const lastWait, patience = 3 * time.Second, time.Second

// Underway is a run with the report of its cases so far.
type Underway struct {
	workspace.FinishedRun
	// Selected are the ids of all its cases. A server hears only their places in this list.
	Selected  []string
	WasMasked func(caseID string) bool
}

// Live sends runs while they last. Nothing that it does keeps a run waiting, or makes it fail.
type Live struct {
	client *Client
	ctx    context.Context
	cancel func()
	runs   []*LiveRun
}

// StartLive outlives the context's end, so that the server hears of an interruption. Close it when the runs are over.
// HasTimedOut is set when the server has already left this command without a reply.
func (c Client) StartLive(ctx context.Context, hasTimedOut bool) *Live {
	c.silence = &silence{}
	if hasTimedOut {
		c.silence.since.Store(new(time.Now().Add(-patience)))
	}
	l := &Live{client: &c}
	l.ctx, l.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return l
}

// LiveRun is one of them.
type LiveRun struct {
	Dir workspace.RunDir
	// Outcome is set once its Live is closed.
	Outcome

	client   *Client
	progress *progress
	answers  *handIn
	ended    chan struct{}
	end      func()
	// These two couriers are nil where nothing of that kind is sent.
	ofProgress, ofAnswers *courier

	mu           sync.Mutex
	session      workspace.Session
	isIdentified bool
}

// Outcome is what became of a run that was sent.
type Outcome struct {
	// Page has its progress, and GradingPage its answers. Each is empty where those are not sent.
	Page, GradingPage     string
	OfProgress, OfAnswers error
}

func randomID(prefix string) string {
	var bytes [16]byte
	_, _ = rand.Read(bytes[:]) // it never fails
	return fmt.Sprintf("%s%x", prefix, bytes)
}

// Add begins to send a run's progress, its answers, or both. One that was sent before goes on under the same id.
func (l *Live) Add(run Underway, withProgress, withAnswers bool) (*LiveRun, error) {
	session := run.Session()
	wasSent := session.ClientRunID != ""
	if wasSent && serverKey(session.Server) != l.client.Server {
		return nil, fmt.Errorf("run %s was begun on %s, and is sent to no other server", run.ID, session.Server)
	}
	if !wasSent {
		session = workspace.Session{ClientRunID: randomID("r-"), Server: l.client.Server, TokenHash: l.client.tokenHash()}
	}
	session.Progress, session.Answers, session.Sent = withProgress, withAnswers, false
	r := newLiveRun(l.client, run, session, wasSent)
	if err := run.SaveSession(r.session); err != nil {
		return nil, err
	}
	if r.progress != nil {
		r.ofProgress = startCourier(l.ctx, r.ended, r.asOwner(r.progress.flush))
	}
	if r.answers != nil {
		r.ofAnswers = startCourier(l.ctx, r.ended, r.asOwner(r.answers.flush))
	}
	l.runs = append(l.runs, r)
	return r, nil
}

func newLiveRun(c *Client, run Underway, session workspace.Session, wasSent bool) *LiveRun {
	r := &LiveRun{Dir: run.RunDir, client: c, session: session, ended: make(chan struct{})}
	r.end = sync.OnceFunc(func() { close(r.ended) })
	if session.Progress && len(run.Selected) > model.MostLiveCases {
		r.session.Progress, r.OfProgress = false, errors.New("a live run has at most 100,000 cases")
	}
	if r.session.Progress {
		r.Page = c.Server + "/runs/" + session.ClientRunID
		r.progress = newProgress(c, session.ClientRunID, run, wasSent)
	}
	if session.Answers {
		r.OfAnswers = whyNotGradable(run)
		r.session.Answers = r.OfAnswers == nil
	}
	if r.session.Answers {
		r.answers = newHandIn(c, session.ClientRunID, run)
	}
	return r
}

// asOwner lets flush go on only under the account that began the run.
func (r *LiveRun) asOwner(flush func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if err := r.identify(ctx); err != nil {
			return err
		}
		return flush(ctx)
	}
}

func (r *LiveRun) identify(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isIdentified {
		return nil
	}
	user, err := r.client.Me(ctx)
	if err != nil {
		return err
	}
	if r.session.UserID != "" && r.session.UserID != user.ID {
		return fmt.Errorf("it was begun under another account than %s\nlog in as that one", cmp.Or(user.Name, "this"))
	}
	r.session.UserID, r.isIdentified = user.ID, true
	return r.Dir.SaveSession(r.session)
}

// CaseEnded returns at once.
func (r *LiveRun) CaseEnded(c report.CaseResult) {
	if r.progress != nil {
		r.progress.addCase(c, time.Now())
	}
	if r.answers != nil {
		r.answers.add(c)
	}
}

// Finish returns at once.
func (r *LiveRun) Finish(finished *report.Report) {
	if r.progress != nil {
		r.progress.finish(finished)
	}
	if r.answers != nil {
		r.answers.finish(finished)
	}
	r.end()
}

func (r *LiveRun) stop() {
	if r.progress != nil {
		r.progress.stop()
	}
	r.end()
}

// conclude notes whether anything is left that a later attempt could send.
func (r *LiveRun) conclude() {
	if r.answers != nil {
		r.GradingPage = r.answers.sheet.opened.URL
	}
	r.session.Sent = !IsLeftToSync(r.OfProgress) && !IsLeftToSync(r.OfAnswers)
	_ = r.Dir.SaveSession(r.session) // or else all is sent once more
}

// IsLeftToSync reports whether what an error kept back can be sent later, perhaps after a new login, an upgrade or a day.
func IsLeftToSync(err error) bool {
	mayChange := []int{http.StatusUnauthorized, http.StatusUpgradeRequired, http.StatusTooManyRequests}
	return httpretry.MayPass(err) || slices.ContainsFunc(mayChange, func(status int) bool { return HasStatus(err, status) })
}

// Close tells the server of the runs that have not finished, and waits briefly for the last to be sent.
func (l *Live) Close() []*LiveRun {
	for _, r := range l.runs {
		r.stop()
	}
	defer l.cancel()
	go l.giveUpInTime()
	for _, r := range l.runs {
		r.OfProgress = cmp.Or(r.OfProgress, l.await(r.ofProgress))
		r.OfAnswers = cmp.Or(r.OfAnswers, l.await(r.ofAnswers))
		r.conclude()
	}
	return l.runs
}

func (l *Live) giveUpInTime() {
	defer l.cancel()
	for began := time.Now(); l.ctx.Err() == nil && time.Since(began) < lastWait && l.client.silence.length() < patience; {
		time.Sleep(10 * time.Millisecond)
	}
}

func (l *Live) await(c *courier) error {
	if c == nil {
		return nil
	}
	<-c.done
	if errors.Is(c.outcome, context.Canceled) {
		return httpretry.Later(fmt.Errorf("%s did not answer in time", l.client.Server))
	}
	return c.outcome
}
