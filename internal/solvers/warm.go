package solvers

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
)

// leastStartUp is the time that a program has to read its first line, unless a case has more.
const leastStartUp = 5 * time.Minute

// warm keeps a program's processes from case to case. It starts one whenever a case finds none idle.
type warm struct {
	lines
	// hasStarted is set once any of them has read a line.
	hasStarted atomic.Bool

	mu   sync.Mutex
	idle []*worker
}

func (w *warm) Close() {
	var leaving sync.WaitGroup
	for _, each := range w.idle {
		leaving.Go(each.close)
	}
	leaving.Wait()
	w.idle = nil
	w.prompting.Close()
}

func (w *warm) Solve(ctx context.Context, turn Turn) (Answer, error) {
	request, failed, err := w.request(ctx, turn)
	if failed != nil {
		return *failed, err
	}
	for {
		answer, isUnread, err := w.exchange(ctx, turn, request)
		if !isUnread {
			return answer, err
		}
	}
}

// hire returns the process that has the turn's conversation, and gives its calls to this case.
func (w *warm) hire(turn Turn) (_ *worker, err error) {
	s := turn.session
	w.mu.Lock()
	if last := len(w.idle) - 1; s.worker == nil && last >= 0 {
		s.worker, w.idle = w.idle[last], w.idle[:last]
	}
	w.mu.Unlock()
	s.release = w.release
	if s.worker != nil {
		turn.Link.TakeIn(s.worker.secret)
		return s.worker, nil
	}
	secret := rand.Text()
	vars := env.Merge(w.Program.Vars, turn.Vars.Without(env.RepeatVar), turn.Link.TakeIn(secret), env.Vars{env.TimeoutEntry(w.timeoutOf(turn.Case))})
	if s.worker, err = startWorker(w.Program, vars, w.MaxOutput); err == nil {
		s.worker.secret = secret
	}
	return s.worker, err
}

func (w *warm) release(idle *worker) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.idle = append(w.idle, idle)
}

// exchange reports a line as unread when a process that had served other cases turns out to have ended before this one.
func (w *warm) exchange(ctx context.Context, turn Turn, request line) (_ Answer, isUnread bool, _ error) {
	hired, err := w.hire(turn)
	if err != nil {
		return Answer{}, false, err
	}
	wasWarm := hired.isWarm
	hired.send(request)
	var startLog bytes.Buffer
	failure := w.warmUp(ctx, hired, turn, &startLog)
	if failure != nil && !w.hasStarted.Load() {
		turn.session.dismiss()
		return Answer{}, false, cmp.Or[error](ctx.Err(), w.Program.Pos.Problem("the solution did not start: %v before it read its first line\n%s", failure, lastLines(startLog.String())))
	}
	result, err := proc.Call(ctx, w.spec(turn), func(ctx context.Context, stdout, stderr io.Writer) int {
		_, _ = startLog.WriteTo(stderr)
		var reply jsonval.Value
		if failure == nil {
			reply, failure = hired.receive(ctx, request.ID, stderr)
		}
		switch {
		case failure == nil:
			return deliver(reply, turn.Step.Outputs(), stdout, stderr)
		case errors.Is(failure, errEnded) && hired.exitCode != 0:
			return hired.exitCode
		case ctx.Err() == nil:
			tell(stderr, fmt.Errorf("no answer came: %w", failure))
		}
		return 1
	})
	isUnread = wasWarm && errors.Is(failure, errEnded) && !hired.hasRead()
	if failure != nil {
		turn.session.dismiss()
	}
	return Answer{Result: result}, isUnread && err == nil, err
}

func (w *warm) warmUp(ctx context.Context, hired *worker, turn Turn, log io.Writer) error {
	if hired.isWarm {
		return nil
	}
	limit := max(w.timeoutOf(turn.Case), leastStartUp)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errors.New(words.Seconds(limit.Seconds())+" went by"))
	defer cancel()
	err := hired.warmUp(ctx, log)
	if err == nil {
		w.hasStarted.Store(true)
	} else {
		hired.moveLog(log)
	}
	return err
}
