package transcript

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/atif"
)

const (
	// worthReferring is the size from which a message that another conversation has is referred to, not repeated.
	worthReferring = 1 << 10
	// mostBytes of text are kept for one step of a run.
	mostBytes = 64 << 20
)

// conversation is a trajectory that is still growing.
type conversation struct {
	atif.Trajectory
	// keys are those of its messages but for the system's, which programs change as they go.
	keys []key
	has  map[key]bool
	// answered counts the keys up to the model's last message.
	answered int
	// busy is set while a call is under way, so that another which starts alike is a conversation of its own.
	busy    bool
	replies int
	// These are set once a call's tokens, or its cost, were not known in full.
	tokensUnknown, costUnknown bool
	// beforeCut is set while its last reply is one that broke off.
	beforeCut *mark
}

// mark is how far a conversation had come.
type mark struct{ keys, answered, steps int }

// conversations are all those of one step of a run.
type conversations struct {
	all []*conversation
	// byID finds one that the provider keeps the history of.
	byID map[string]*conversation
	// firstAt says where a long message, or a list of tools, was first stored.
	firstAt map[key]string
	// items are those of OpenAI's responses, by the ids that a later request may send in their place.
	items map[string]string
	bytes int
}

func (cs *conversations) open(r request) *conversation {
	c := &conversation{has: map[key]bool{}}
	c.SchemaVersion = atif.Version
	c.ID = fmt.Sprint("conversation-", len(cs.all)+1)
	c.Totals = &atif.Totals{CostUSD: new(0.0)}
	c.Agent.Tools = r.tools()
	if listed := (message{text: string(jsonval.Of(c.Agent.Tools))}); len(listed.text) >= worthReferring {
		if first, stored := cs.firstAt[listed.key()]; stored {
			c.Agent.Tools, c.Notes = nil, "Its tools are those of "+first+"."
		} else {
			cs.firstAt[listed.key()] = c.ID
		}
	}
	cs.all = append(cs.all, c)
	return c
}

// add stores one message. Supplied is set for one that came in a request.
func (cs *conversations) add(c *conversation, m message, k key, at time.Time, supplied bool) {
	c.has[k] = true
	if m.role != atif.System {
		c.keys = append(c.keys, k)
	}
	first, stored := cs.firstAt[k]
	switch {
	case stored && supplied:
		m.text = words.Short(m.text, 100) + " [the same as in " + first + "]"
		m.reasoning = ""
	case cs.bytes > mostBytes:
		m.text = "[not recorded: the transcript has reached its limit of 64 MiB]"
		m.reasoning = ""
	case len(m.text) >= worthReferring && !stored:
		defer func() { cs.firstAt[k] = fmt.Sprintf("step %d of %s", len(c.Steps), c.ID) }()
	}
	// A copy, or each message would keep the whole request that it came in.
	m.text, cs.bytes = strings.Clone(m.text), cs.bytes+m.size()
	if m.role == tool && c.attach(m) {
		return
	}
	step := atif.Step{ID: len(c.Steps) + 1, Time: at.UTC(), Source: m.role, Message: m.text}
	switch m.role {
	case tool:
		step.Source = atif.User
	case atif.Agent:
		step.Reasoning = m.reasoning
		step.ToolCalls = withIDs(m.calls, step.ID)
		step.Copied = supplied
		c.answered = len(c.keys)
	}
	c.Steps = append(c.Steps, step)
}

// withIDs gives each call an id of its own, where the provider did not.
func withIDs(calls []atif.ToolCall, step int) []atif.ToolCall {
	taken := map[string]bool{"": true}
	for i := range calls {
		for taken[calls[i].ID] {
			calls[i].ID = fmt.Sprintf("%s_%d_%d", cmp.Or(calls[i].ID, "call"), step, i+1)
		}
		taken[calls[i].ID] = true
	}
	return calls
}

// attach puts a tool's result with the model's last step, under the call that has its id, or else its name.
func (c *conversation) attach(m message) bool {
	for i := range slices.Backward(c.Steps) {
		step := &c.Steps[i]
		if step.Source != atif.Agent {
			continue
		}
		result := atif.Result{Content: m.text}
		for _, call := range step.ToolCalls {
			isAnswered := slices.ContainsFunc(step.Results(), func(r atif.Result) bool { return r.CallID == call.ID })
			if call.ID == m.callID && isAnswered { // that of a provider's own tool comes back in the history
				return true
			}
			if call.ID == m.callID || result.CallID == "" && call.Name == m.name && !isAnswered {
				result.CallID = call.ID
			}
		}
		step.Observation = &atif.Observation{Results: append(step.Results(), result)}
		return true
	}
	return false
}

// end adds the reply to a call, or notes why there was none.
func (cs *conversations) end(c *conversation, reply *Reply, call Call) {
	c.busy = false
	messages := reply.messages()
	trouble := call.Error
	if reply.tooLong {
		trouble = "the reply is longer than the limit of 8 MiB, and was not recorded whole"
	}
	c.costUnknown = c.costUnknown || call.CostUSD == nil
	if len(messages) == 0 || messages[0].role != atif.Agent {
		if call.Error != "" && len(c.Steps) > 0 {
			c.Steps[len(c.Steps)-1].Extra.Trouble = "the next call failed: " + call.Error
			return
		}
		messages = append([]message{{role: atif.Agent}}, messages...)
	}
	if call.Error != "" {
		c.beforeCut = &mark{len(c.keys), c.answered, len(c.Steps)}
	}
	if cs.bytes <= mostBytes {
		maps.Copy(cs.items, reply.draft.items)
	}
	for _, m := range messages {
		cs.add(c, m, m.key(), call.Start.Add(time.Duration((call.Waiting+call.Duration)*float64(time.Second))), false)
	}
	step := &c.Steps[len(c.Steps)-1]
	step.Model = call.Model
	c.Agent.Model = cmp.Or(c.Agent.Model, call.Model)
	step.Extra = (atif.Extra{Replayed: call.Replayed, Trouble: trouble})
	if !call.Replayed {
		step.Extra.Duration = call.Duration
	}
	c.replies++
	if reply.draft.id != "" {
		cs.byID[reply.draft.id] = c
	}
	c.tokensUnknown = c.tokensUnknown || call.Tokens == nil || call.Error != ""
	if call.Tokens == nil {
		return
	}
	used := call.Tokens
	step.Metrics = &atif.Metrics{
		PromptTokens: used.Prompt + used.CacheRead + used.CacheWrite, CompletionTokens: used.Completion, CachedTokens: used.CacheRead, CostUSD: call.CostUSD,
		Extra: atif.Counts{CacheWrites: used.CacheWrite},
	}
	c.Totals.PromptTokens += step.Metrics.PromptTokens
	c.Totals.CompletionTokens += used.Completion
	c.Totals.CachedTokens += used.CacheRead
	*c.Totals.CostUSD = report.AddDollars(*c.Totals.CostUSD, *cmp.Or(call.CostUSD, new(0.0)))
}

// trajectory returns the conversation in which the model said the most, with the others inside it, or nil.
func (cs *conversations) trajectory(program, session string) *atif.Trajectory {
	var root *atif.Trajectory
	var all []*atif.Trajectory
	most := -1
	for _, c := range cs.all {
		t, totals := c.Trajectory, *c.Totals
		if c.tokensUnknown || c.busy {
			totals = atif.Totals{CostUSD: totals.CostUSD}
		}
		totals.Steps = len(t.Steps)
		if c.costUnknown || c.busy {
			totals.CostUSD = nil
		}
		t.Totals = &totals
		t.SessionID = session
		t.Agent.Name = program
		t.Agent.Version = "unknown"
		all = append(all, &t)
		if c.replies > most {
			root, most = &t, c.replies
		}
	}
	if root != nil {
		root.Others = slices.DeleteFunc(all, func(t *atif.Trajectory) bool { return t == root })
	}
	return root
}
