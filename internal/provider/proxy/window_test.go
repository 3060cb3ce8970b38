package proxy

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"trapstreet/internal/base/parallel"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/provider/replies"
	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

// server is a model's on a simulated clock.
type server struct {
	// slots, if set, are served in turn while the other calls queue. With shared, more than those slow each other down instead.
	slots  chan struct{}
	shared int
	// most calls at once are allowed, and limit decides on their rate.
	most  int32
	limit limit
	// takes gives the time of a call, and streams has its first word come at once.
	takes   func() time.Duration
	streams bool
	isLocal bool

	mu    sync.Mutex
	start time.Time
	load  atomic.Int32
}

type slowBody struct {
	io.Reader
	wait func()
}

func (s *slowBody) Read(buffer []byte) (int, error) {
	s.wait()
	s.wait = func() {}
	return s.Reader.Read(buffer)
}

func (s *server) RoundTrip(*http.Request) (*http.Response, error) {
	load := s.load.Add(1)
	s.mu.Lock()
	takes, accepted := s.takes(), s.most == 0 || load <= s.most
	if s.limit != nil {
		accepted, _ = s.limit(time.Since(s.start))
	}
	s.mu.Unlock()
	if !accepted {
		s.load.Add(-1)
		time.Sleep(10 * time.Millisecond)
		return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"1"}}, Body: http.NoBody}, nil
	}
	if s.slots != nil {
		s.slots <- struct{}{}
	}
	work := func() {
		for left := takes; left > 0; {
			step := min(left, takes/10)
			left -= step
			if s.shared > 0 {
				step = step * time.Duration(max(int(s.load.Load()), s.shared)) / time.Duration(s.shared)
			}
			time.Sleep(step)
		}
		s.load.Add(-1)
		if s.slots != nil {
			<-s.slots
		}
	}
	end := fmt.Sprintf(`"finish_reason": "stop"}], "usage": {"prompt_tokens": 1, "completion_tokens": %d}}`, takes/(10*time.Millisecond))
	var body io.Reader = &slowBody{strings.NewReader(`{"choices": [{"message": {"content": "a"}, ` + end), work}
	if s.streams {
		time.Sleep(30 * time.Millisecond)
		body = io.MultiReader(strings.NewReader(`data: {"choices": [{"delta": {"content": "a"}}]}`+"\n\n"),
			&slowBody{strings.NewReader(`data: {"choices": [{` + end + "\n\n"), work})
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(body)}, nil
}

// ask makes calls as a run under -j auto does. It returns the seconds in all, and those of each call, in order of size.
func (s *server) ask(t *testing.T, calls int, budget *Budget) (seconds float64, each []float64) {
	s.start = time.Now()
	book, err := prices.Open("", func(string) {})
	testkit.Must(t, err)
	p := &Proxy{budget: budget, keys: &redact.Keys{}, note: func(string) {}, sessions: map[string]*Session{}, windows: map[windowUse]bool{}}
	routes := &Routes{proxy: p, caller: Caller{AutoJobs: true, Book: book}}
	to, chain := &upstream{owner: "openai", url: &url.URL{}, pacer: newPacer()}, timing{budgeting{pacing{meter{s}}}}
	if s.isLocal {
		to.url.Host, to.isByName, to.Keyless = "localhost", true, true
	}
	each = make([]float64, calls)
	err = parallel.Relay(calls, func() int { return p.Width(false) }, func(i int, _ func()) error {
		session := routes.Open(Step{}, Observer{Record: func(report.Call) {}, Void: func(report.Call) {}})
		e := &exchange{session: session, upstream: to, request: replies.NewReader(""), paid: true, model: "gpt-5"}
		r, _ := http.NewRequestWithContext(context.WithValue(t.Context(), exchangeKey{}, e), http.MethodPost, "/chat/completions", strings.NewReader("{}"))
		reply, err := chain.RoundTrip(r)
		if err != nil {
			return err
		}
		_, _ = io.Copy(io.Discard, reply.Body)
		if each[i] = e.summary.Duration; !e.succeeded() {
			t.Errorf("call %d: %s", i, e.summary.Error)
		}
		return reply.Body.Close()
	})
	if budget.Limit == 0 {
		testkit.Must(t, err)
	}
	slices.Sort(each)
	return time.Since(s.start).Seconds(), each
}

func steady() time.Duration { return time.Second }

// varied has a mean of about a second, and a long tail.
func varied(seed uint64) func() time.Duration {
	random := rand.New(rand.NewPCG(seed, 0))
	return func() time.Duration {
		return time.Duration(0.8 * math.Exp(0.7*random.NormFloat64()) * float64(time.Second))
	}
}

func TestTheWindowFindsWhatAServerCanTake(t *testing.T) {
	slots := func(n int) chan struct{} { return make(chan struct{}, n) }
	for name, c := range map[string]struct {
		new   func(seed uint64) *server
		calls int
		// seconds is the most for all calls, and p95 for that share of them each.
		seconds, p95 float64
	}{
		"hosted":                {func(uint64) *server { return &server{takes: steady} }, 1319, 11, 1},
		"hosted, a short run":   {func(uint64) *server { return &server{takes: steady} }, 100, 3.1, 1},
		"hosted, varied":        {func(seed uint64) *server { return &server{takes: varied(seed)} }, 1319, 25, 3},
		"hosted, streamed":      {func(seed uint64) *server { return &server{takes: varied(seed), streams: true} }, 1319, 20, 3},
		"one slot":              {func(uint64) *server { return &server{takes: steady, slots: slots(1)} }, 100, 101, 1.1},
		"four slots":            {func(uint64) *server { return &server{takes: steady, slots: slots(4)} }, 300, 76, 1.1},
		"four slots, streamed":  {func(seed uint64) *server { return &server{takes: varied(seed), slots: slots(4), streams: true} }, 400, 118, 3.1},
		"forty slots":           {func(uint64) *server { return &server{takes: steady, slots: slots(40)} }, 1000, 31, 1.1},
		"eight share the cores": {func(uint64) *server { return &server{takes: steady, shared: 8, streams: true} }, 1000, 135, 1.7},
		"local, on one core":    {func(uint64) *server { return &server{takes: steady, shared: 1, streams: true, isLocal: true} }, 400, 415, 2.1},
		"local, four slots":     {func(uint64) *server { return &server{takes: steady, slots: slots(4), isLocal: true} }, 300, 77, 1.1},
		"eight allowed at once": {func(uint64) *server { return &server{takes: steady, most: 8} }, 1000, 125 * 1.15, 1},
		"20 a second":           {func(uint64) *server { return &server{takes: steady, limit: bucket(20, 20)} }, 1319, 66 * 1.15, 1},
		"5 a second":            {func(uint64) *server { return &server{takes: steady, limit: bucket(5, 5)} }, 400, 80 * 1.15, 1},
		"50 a second":           {func(uint64) *server { return &server{takes: steady, limit: bucket(50, 50)} }, 1319, 26.4 * 1.2, 1},
		"20 in each second":     {func(uint64) *server { return &server{takes: steady, limit: fixedWindow(20, time.Second)} }, 1319, 66 * 1.25, 1},
		"20 in any second":      {func(uint64) *server { return &server{takes: steady, limit: slidingWindow(20, time.Second)} }, 1319, 66 * 1.25, 1},
	} {
		for seed := range uint64(3) {
			simulate(t, name, func(t *testing.T) {
				seconds, each := c.new(seed).ask(t, c.calls, &Budget{})
				p95 := each[len(each)*95/100]
				t.Logf("%s: %.1f s of %.1f, p95 %.2f", name, seconds, c.seconds, p95)
				if seconds > c.seconds || p95 > c.p95 {
					t.Errorf("took %.1f s, with %.2f s as the p95 of a call", seconds, p95)
				}
			})
		}
	}
}

func TestABudgetIsPassedByOneCallAtMost(t *testing.T) {
	for seed := range uint64(10) {
		simulate(t, "", func(t *testing.T) {
			budget := &Budget{Limit: 0.01 * float64(1+seed*seed)}
			_, each := (&server{takes: varied(seed)}).ask(t, 1319, budget)
			dearest := each[len(each)-1] * 100 * 10 / 1e6 // 100 tokens a second, at $10 a million
			if over := budget.Spent() - budget.Limit; over < 0 || over > dearest*1.01 {
				t.Errorf("$%g was passed by $%g, and the dearest call cost $%g", budget.Limit, over, dearest)
			}
		})
	}
}

func TestABudgetHoldsWhenSomeCallsAreFarDearer(t *testing.T) {
	for seed := range uint64(20) {
		simulate(t, "", func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			takes := func() time.Duration {
				if random.IntN(5) == 0 {
					return 20 * time.Second
				}
				return time.Second
			}
			const dearest = 0.02
			budget := &Budget{Limit: 2 * dearest * float64(1+seed)}
			(&server{takes: takes}).ask(t, 1319, budget)
			if over := budget.Spent() - budget.Limit; over < 0 || over > dearest*1.01 {
				t.Errorf("$%g was passed by $%g", budget.Limit, over)
			}
		})
	}
}
