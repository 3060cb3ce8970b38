package proxy

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"trapstreet/internal/provider/replies"
)

const (
	// A provider is taken to be down, and its 429s are passed on, once it has refused this number of
	// rounds in a row. If it names no wait, it also gets the minute that most limits are counted in.
	mostRounds = 6
	patience   = 65 * time.Second
	// memory is how long calls are remembered for.
	memory = 10 * time.Minute
)

// pacer finds what a provider can take: the rate that it allows, and with a window for each model, how many calls at once.
//
// Until the first 429 there is no rate. A 429 pauses all
// calls for as long as it asks, and the rate of the calls that were accepted just before it becomes
// the ceiling. As in TCP's CUBIC, calls then go a little below that, creep up to it, and speed up
// ever faster once they have passed it unrefused.
type pacer struct {
	// queue is held by the first of the waiting calls; the others get it in the order they came.
	queue     chan struct{}
	firstWait sync.Once
	// hasAnswered is set by the first reply of any kind.
	hasAnswered atomic.Bool

	mu      sync.Mutex
	windows map[string]*window
	// sent holds the times of the calls that were not refused.
	sent     []time.Time
	lastTurn time.Time
	// pausedAt and resumeAt bound the latest pause, and period is the time that the limit seems to be counted over.
	pausedAt, resumeAt time.Time
	// roundBegan is the pause before that, and refusedRate the pace that led to this one, once it had lasted so long.
	lasted      time.Duration
	roundBegan  time.Time
	refusedRate float64
	period      time.Duration
	// ceiling is in calls a second. It is measured once the refusals of a pause have come in.
	ceiling      float64
	measurements int
	measured     bool
	// rounds counts the pauses in a row with no call accepted between them.
	rounds    int
	downSince time.Time
	down      bool
}

func newPacer() *pacer {
	return &pacer{queue: make(chan struct{}, 1), windows: map[string]*window{}, measured: true}
}

func (p *pacer) windowOf(model string, mayBeSmall, hasBudget bool) *window {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.windows[model] == nil {
		p.windows[model] = newWindow(mayBeSmall, hasBudget)
	}
	return p.windows[model]
}

// tryTurn takes a turn if that needs no waiting.
func (p *pacer) tryTurn() (sent time.Time, free bool) {
	if len(p.queue) > 0 {
		return sent, false
	}
	sent, wait := p.takeTurn()
	return sent, wait <= 0
}

func (p *pacer) awaitTurn(ctx context.Context) (time.Time, error) {
	select {
	case p.queue <- struct{}{}:
		defer func() { <-p.queue }()
	case <-ctx.Done():
		return time.Time{}, ctx.Err()
	}
	for {
		sent, wait := p.takeTurn()
		if wait <= 0 {
			return sent, nil
		}
		select {
		case <-time.After(min(wait, 250*time.Millisecond)): // the rate grows meanwhile
		case <-ctx.Done():
			return time.Time{}, ctx.Err()
		}
	}
}

// takeTurn counts a call as sent now, unless it has to wait.
func (p *pacer) takeTurn() (now time.Time, wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now = time.Now()
	if !p.down {
		wait = p.resumeAt.Sub(now)
		if wait > 0 {
			return now, wait
		}
		p.measure()
		if p.ceiling > 0 {
			wait = p.lastTurn.Add(time.Duration(float64(time.Second) / p.rate(now))).Sub(now)
		}
	}
	if wait <= 0 {
		p.sent = append(p.sent[p.indexOf(now.Add(-memory)):], now)
		p.lastTurn = now
	}
	return now, wait
}

// indexOf finds the first call that was sent after a time.
func (p *pacer) indexOf(at time.Time) int {
	return sort.Search(len(p.sent), func(i int) bool { return p.sent[i].After(at) })
}

// measure runs when a pause is over. It also looks further back than one period, as calls that
// take long come in bursts.
func (p *pacer) measure() {
	if p.measured {
		return
	}
	p.measured = true
	if p.indexOf(p.roundBegan) == len(p.sent) { // none was accepted, which says nothing of the rate
		return
	}
	over := func(span time.Duration) float64 {
		return float64(len(p.sent)-p.indexOf(p.pausedAt.Add(-span))) / span.Seconds()
	}
	accepted := max(over(p.period), over(10*p.period))
	switch {
	case p.refusedRate == 0:
	case p.refusedRate > p.ceiling && accepted <= p.ceiling && p.lasted > p.period/2: // going faster gained nothing
		accepted = p.ceiling
	// Counting whole calls is coarse, so the pace that was just refused is the better guess when it is
	// near, or when it did not last for a period.
	case p.refusedRate < accepted+2.5/p.period.Seconds() || p.lasted < p.period:
		accepted = p.refusedRate * 0.9
	}
	p.ceiling, p.measurements = accepted, p.measurements+1
	p.rounds, p.downSince = 1, p.pausedAt
}

func (p *pacer) rate(now time.Time) float64 {
	const creep = 10 // periods until the ceiling is reached again
	periods := float64(now.Sub(p.resumeAt)) / float64(p.period)
	switch {
	case p.ceiling == 0:
		return 0
	case p.measurements == 1: // the first burst may say more of the provider's buffer than of its rate
		return p.ceiling * math.Exp2(min(periods, 30))
	case periods < creep:
		return p.ceiling * (0.95 + 0.05*periods/creep)
	default:
		return p.ceiling * (1 + 0.2*(periods-creep)*(periods-creep))
	}
}

// accepted notes that the call that was sent at a time got anything but a 429.
func (p *pacer) accepted(sent time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if sent.After(p.pausedAt) {
		p.down, p.rounds = false, 0
	}
}

// refused notes a 429 for the call that was sent at a time, and reports whether to send it again.
func (p *pacer) refused(sent time.Time, wait time.Duration, told bool) (again bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := p.indexOf(sent) - 1; i >= 0 && p.sent[i].Equal(sent) {
		p.sent = slices.Delete(p.sent, i, i+1)
	}
	if p.down || wait > replies.LongestWait {
		return false
	}
	now := time.Now()
	if sent.After(p.pausedAt) { // not one that was already under way at the last pause
		p.rounds++
		if p.rounds == 1 {
			p.downSince = now
		}
		p.roundBegan, p.refusedRate, p.lasted = p.pausedAt, p.rate(sent), sent.Sub(p.resumeAt)
		p.pausedAt = now
		p.period = max(wait, time.Second)
		p.measured = false
	}
	p.down = p.rounds > mostRounds && (told || now.Sub(p.downSince) > patience)
	if p.down {
		return false
	}
	wait = max(wait, min(50*time.Millisecond<<min(p.rounds, 10), 4*time.Second))
	// Jitter keeps runs that share a key from coming back together.
	if resumeAt := now.Add(wait + rand.N(min(wait/30, time.Second))); resumeAt.After(p.resumeAt) {
		p.resumeAt = resumeAt
	}
	return true
}
