// Package hub holds the server's rules: accounts, tasks, submissions, and who may see what.
//
// Its methods take the account that acts, which is the zero Account for a stranger, and return only
// what that account may see. A refusal is an Error with a Kind. The API and the pages translate
// requests into these calls and kinds into statuses; the hub knows nothing of HTTP, and store does the SQL.
package hub

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
	"unicode"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/server/boards"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/store"
)

// Policy is what the operator decides.
type Policy struct {
	OpenSignUp    bool
	RequireSignIn bool
	// RateLimit is submissions a minute for each account; 0 turns all limits off.
	RateLimit int
	// DailyQuota is how many runs an account may have graded on a task each day; 0 is any number.
	DailyQuota int
}

// Hub is the leaderboard.
type Hub struct {
	Policy
	Memory *memory.Gate
	Boards *boards.Cache
	store  *store.Store
	repos  *repos.Fetcher

	limits   *limits
	contents *lru.Cache[string, *content]
	fetches  singleflight.Group
	// described has the version that a commit was found to count for.
	described *lru.Cache[string, int]
	// done has what needs doing only now and then, with when it last was.
	done *lru.Cache[string, time.Time]
}

const cachedVersions = 64

// New makes a hub on an open store.
func New(s *store.Store, fetcher *repos.Fetcher, policy Policy) *Hub {
	h := &Hub{
		Policy: policy, store: s, repos: fetcher, limits: newLimits(policy.RateLimit),
		Memory: memory.NewGate(),
	}
	h.Boards = boards.NewCache(boards.Source{RowsSince: s.RowsSince, Scores: h.scoresOf})
	h.contents, _ = lru.New[string, *content](cachedVersions)
	h.described, _ = lru.New[string, int](1000)
	h.done, _ = lru.New[string, time.Time](10_000)
	return h
}

// isDue reports whether a thing has not been due within the last interval.
func (h *Hub) isDue(thing string, interval time.Duration) bool {
	if last, known := h.done.Get(thing); known && time.Since(last) < interval {
		return false
	}
	h.done.Add(thing, time.Now())
	return true
}

func newID() string { return strings.ToLower(rand.Text()[:16]) }

// digest hashes values so that no two lists of them come to the same text.
func digest(values ...any) string {
	sum := sha256.Sum256(jsonval.Of(values))
	return hex.EncodeToString(sum[:])
}

// oneLine tidies a name or title that a user typed.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
