package proxy

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"trapstreet/internal/base/redact"
	"trapstreet/internal/provider/replies"
	"trapstreet/internal/report"
)

// limit decides on a call that arrives at a time, and says how long a refused one should wait.
type limit func(now time.Duration) (accepted bool, wait time.Duration)

func bucket(perSecond float64, size int) limit {
	tokens, start := rate.NewLimiter(rate.Limit(perSecond), size), time.Unix(0, 0)
	return func(now time.Duration) (bool, time.Duration) { return tokens.AllowN(start.Add(now), 1), time.Second }
}

func fixedWindow(most int, length time.Duration) limit {
	used := map[time.Duration]int{}
	return func(now time.Duration) (bool, time.Duration) {
		used[now/length]++
		return used[now/length] <= most, length - now%length
	}
}

func slidingWindow(most int, length time.Duration) limit {
	var times []time.Duration
	return func(now time.Duration) (bool, time.Duration) {
		if len(times) >= most && now-times[len(times)-most] < length {
			return false, length - (now - times[len(times)-most])
		}
		times = append(times, now)
		return true, 0
	}
}

// limited is a provider on a simulated clock.
type limited struct {
	limit
	// tell is how it names a wait: "header", "body" or not at all.
	tell  string
	start time.Time

	mu sync.Mutex
	// quietUntil is the end of the latest wait that it has named, and early counts the calls sent before that.
	toldAt, quietUntil time.Duration
	refused, early     int
}

func (l *limited) RoundTrip(r *http.Request) (*http.Response, error) {
	sent := time.Since(l.start)
	time.Sleep(10 * time.Millisecond)
	l.mu.Lock()
	accepted, wait := l.limit(time.Since(l.start))
	seconds, reply := int(math.Ceil(wait.Seconds())), httptest.NewRecorder()
	if sent > l.toldAt && sent < l.quietUntil {
		l.early++
	}
	if !accepted {
		l.refused++
		if l.tell != "" {
			l.toldAt, l.quietUntil = time.Since(l.start), time.Since(l.start)+time.Duration(seconds)*time.Second
		}
		if l.tell == "header" {
			reply.Header().Set("Retry-After", strconv.Itoa(seconds))
		}
		reply.WriteHeader(http.StatusTooManyRequests)
		if l.tell == "body" {
			_, _ = fmt.Fprintf(reply, `{"error": {"message": "You exceeded your current quota", "details": [{"retryDelay": "%ds"}]}}`, seconds)
		}
	}
	l.mu.Unlock()
	if accepted {
		time.Sleep(100 * time.Millisecond)
	}
	return reply.Result(), nil
}

// callAll makes calls that are never retried, 50 at a time, and returns how many were refused in the end.
func (l *limited) callAll(calls int) (failed int) {
	l.start = time.Now()
	p := &Proxy{budget: &Budget{}, keys: &redact.Keys{}, note: func(string) {}, sessions: map[string]*Session{}}
	to, chain := &upstream{pacer: newPacer()}, pacing{meter{l}}
	session := (&Routes{proxy: p}).Open(Step{}, Observer{Record: func(report.Call) {}, Void: func(report.Call) {}})
	var refused atomic.Int64
	var callers errgroup.Group
	callers.SetLimit(50)
	for range calls {
		callers.Go(func() error {
			e := &exchange{session: session, upstream: to, request: replies.NewReader("")}
			r, _ := http.NewRequestWithContext(context.WithValue(context.Background(), exchangeKey{}, e), http.MethodPost, "/", strings.NewReader("{}"))
			if reply, _ := chain.RoundTrip(r); reply.StatusCode != http.StatusOK { //nolint:bodyclose // closing would price it
				refused.Add(1)
			}
			return nil
		})
	}
	_ = callers.Wait()
	return int(refused.Load())
}

func simulate(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestPacingFindsEachKindOfLimit(t *testing.T) {
	for name, kind := range map[string]struct {
		newLimit func() limit
		// least is the seconds that 200 calls must take.
		least float64
	}{
		"bucket":          {func() limit { return bucket(5, 5) }, 39},
		"no burst":        {func() limit { return bucket(5, 1) }, 40},
		"large bucket":    {func() limit { return bucket(2, 100) }, 50},
		"fixed window":    {func() limit { return fixedWindow(5, time.Second) }, 39},
		"sliding window":  {func() limit { return slidingWindow(5, time.Second) }, 39},
		"minutes":         {func() limit { return fixedWindow(40, time.Minute) }, 240},
		"sliding minutes": {func() limit { return slidingWindow(40, time.Minute) }, 240},
	} {
		for _, tell := range []string{"header", "body", ""} {
			simulate(t, name+" "+tell, func(t *testing.T) {
				l := &limited{limit: kind.newLimit(), tell: tell}
				failed := l.callAll(200)
				times := time.Since(l.start).Seconds() / kind.least
				t.Logf("%s, %q: %.3f×, %d refused", name, tell, times, l.refused)
				if failed > 0 || l.early > 0 || times > 1.3 || l.refused > 200 {
					t.Errorf("%s, %q: %d failed, %d came early, %d were refused, in %.2f× the least time", name, tell, failed, l.early, l.refused, times)
				}
			})
		}
	}
}

func TestPacingSpeedsUpAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		atFirst := bucket(5, 5)
		l := &limited{tell: "header", limit: func(now time.Duration) (bool, time.Duration) {
			accepted, wait := atFirst(now)
			return accepted || now > 10*time.Second, wait
		}}
		l.callAll(1000)
		if time.Since(l.start) > 35*time.Second {
			t.Errorf("took %v, where the limit would have allowed 200 s", time.Since(l.start))
		}
	})
}

func TestAProviderThatRefusesAllIsNotWaitedForLong(t *testing.T) {
	for tell, most := range map[string]time.Duration{"header": 15 * time.Second, "": 75 * time.Second} {
		simulate(t, tell, func(t *testing.T) {
			l := &limited{tell: tell, limit: func(time.Duration) (bool, time.Duration) { return false, time.Second }}
			if failed := l.callAll(200); failed != 200 || time.Since(l.start) > most {
				t.Errorf("%q: %d failed after %v", tell, failed, time.Since(l.start))
			}
		})
	}
}
