package hub

import (
	"fmt"
	"math"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

// action is something that may be done only so often.
type action struct {
	name string
	// most is the ceiling for each minute, whatever the operator allows for submissions.
	most int
}

var (
	signingIn   = action{"sign-in attempts", 10}
	signingUp   = action{"sign-ups", 5}
	registering = action{"task registrations", 30}
	makingTeams = action{"new teams", 10}
	fetching    = action{"fetches of new commits", 60}
	goingLive   = action{"new live runs", math.MaxInt}
	submitting  = action{"submissions", math.MaxInt}
)

type limits struct {
	perMinute int
	buckets   *lru.Cache[string, *rate.Limiter]
}

func newLimits(perMinute int) *limits {
	buckets, _ := lru.New[string, *rate.Limiter](100_000)
	return &limits{perMinute, buckets}
}

// allow counts an action by an account or a network address.
func (l *limits) allow(a action, who string) error {
	if l.perMinute == 0 {
		return nil
	}
	most := min(a.most, l.perMinute)
	key := a.name + " " + who
	l.buckets.ContainsOrAdd(key, rate.NewLimiter(rate.Limit(most)/60, most))
	if bucket, ok := l.buckets.Get(key); !ok || bucket.Allow() {
		return nil
	}
	wait := (60 + most - 1) / most
	return &Error{RateLimited, fmt.Sprintf("too many %s: the limit is %d a minute; try again in %d s", a.name, most, wait), wait}
}
