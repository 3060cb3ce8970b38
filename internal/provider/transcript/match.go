package transcript

import (
	"iter"
	"slices"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report/atif"
)

// A program sends its whole history with each call, and may hold several conversations at once.
// This file finds the conversation that a request goes on with, and what is new in it.

// mostCandidates are the latest conversations that a request is matched against.
const mostCandidates = 200

// request is what a call asks.
type request struct {
	history []message
	// continues is the provider's id for a history that is not sent again.
	continues string
	tools     func() []jsonval.Value
}

// awaits reports whether a request may go on from a call that is still under way. A client that has read
// a stream's last event can ask again, and even be answered, before that stream has ended here.
func (cs *conversations) awaits(r request) bool {
	var lastKeys []key
	for _, c := range cs.latest() {
		if c.busy && len(c.keys) > 0 {
			lastKeys = append(lastKeys, c.keys[len(c.keys)-1])
		}
	}
	if len(lastKeys) == 0 || len(r.history) == 0 {
		return false
	}
	return r.continues != "" && cs.byID[r.continues] == nil ||
		slices.ContainsFunc(r.history[:len(r.history)-1], func(m message) bool { return slices.Contains(lastKeys, m.key()) })
}

// begin adds what is new in a request to the conversation that it goes on with, or to a new one.
func (cs *conversations) begin(r request, at time.Time) *conversation {
	system := slices.DeleteFunc(slices.Clone(r.history), func(m message) bool { return m.role != atif.System })
	turns := slices.DeleteFunc(slices.Clone(r.history), func(m message) bool { return m.role == atif.System })
	keys := make([]key, len(turns))
	for i, m := range turns {
		keys[i] = m.key()
	}
	c := cs.retried(system, keys, r.continues != "")
	known := len(keys)
	if c == nil {
		c, known = cs.byID[r.continues], 0
	}
	if c == nil || c.busy {
		c, known = cs.match(system, turns, keys)
	}
	if c == nil {
		c = cs.open(r)
	}
	if r.continues != "" {
		cs.byID[r.continues] = c
	}
	c.busy, c.beforeCut = true, nil
	turn := 0
	for _, m := range r.history {
		switch {
		case m.role == atif.System:
			if k := m.key(); !c.has[k] {
				cs.add(c, m, k, at, true)
			}
		case turn >= known:
			cs.add(c, m, keys[turn], at, true)
			fallthrough
		default:
			turn++
		}
	}
	return c
}

// retried finds the conversation whose reply to this very request broke off, and takes that reply back.
// A request that continues a history at the provider has only its last turns.
func (cs *conversations) retried(system []message, keys []key, continues bool) *conversation {
	for _, c := range cs.latest() {
		at := c.beforeCut
		if at == nil || len(keys) > at.keys || !continues && len(keys) < at.keys ||
			!slices.Equal(keys, c.keys[at.keys-len(keys):at.keys]) || !c.hasAll(system) {
			continue
		}
		c.keys = c.keys[:at.keys]
		c.answered = at.answered
		c.replies--
		c.Steps[at.steps].Extra.Discarded = true
		return c
	}
	return nil
}

func (cs *conversations) latest() iter.Seq2[int, *conversation] {
	return slices.Backward(cs.all[max(len(cs.all)-mostCandidates, 0):])
}

func (c *conversation) hasAll(messages []message) bool {
	return !slices.ContainsFunc(messages, func(m message) bool { return !c.has[m.key()] })
}

// match finds the conversation that a history goes on with, and how many of its turns are known there.
func (cs *conversations) match(system, turns []message, keys []key) (best *conversation, known int) {
	answered := len(turns)
	for answered > 0 && turns[answered-1].role != atif.Agent {
		answered--
	}
	most := 0
	for _, c := range cs.latest() {
		shared := 0
		for _, k := range keys {
			if c.has[k] {
				shared++
			}
		}
		switch {
		case c.busy, answered == 0 && c.answered > 0, answered > 0 && c.answered == 0:
			continue
		case c.replies == 0: // only a call that failed is tried again
			if !slices.Equal(keys, c.keys) || !c.hasAll(system) {
				continue
			}
		// The history may have been shortened or edited, if it still ends in the model's last words.
		case answered > 0 && keys[answered-1] == c.keys[c.answered-1] && (shared > 1 || turns[answered-1].size() > 40):
		// Or those words may have been edited, if all before them is the same.
		case answered == c.answered && answered > 1 && slices.Equal(keys[:answered-1], c.keys[:answered-1]):
		default:
			continue
		}
		if shared > most {
			best, most = c, shared
		}
	}
	if best == nil {
		return nil, 0
	}
	known = answered
	for _, k := range best.keys[best.answered:] { // what a failed call has sent already
		if known < len(keys) && keys[known] == k {
			known++
		}
	}
	return best, known
}
