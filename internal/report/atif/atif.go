// Package atif is the part of the Agent Trajectory Interchange Format that tp writes. ATIF allows no
// keys of one's own, so all that tp adds is under "extra".
//
// A case's longest conversation is the trajectory itself, and its others are the subagents'.
package atif

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/base/jsonval"
)

// Version is the one that tp writes.
const Version = "ATIF-v1.8"

// The sources of a step.
const (
	System = "system"
	User   = "user"
	Agent  = "agent"
)

// Trajectory is one conversation.
type Trajectory struct {
	SchemaVersion string        `json:"schema_version"`
	SessionID     string        `json:"session_id,omitempty"`
	ID            string        `json:"trajectory_id,omitempty"`
	Agent         Program       `json:"agent"`
	Steps         []Step        `json:"steps"`
	Notes         string        `json:"notes,omitempty"`
	Totals        *Totals       `json:"final_metrics,omitempty"`
	Others        []*Trajectory `json:"subagent_trajectories,omitempty"`
}

// Program is what held a conversation.
type Program struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Model   string `json:"model_name,omitempty"`
	// Tools are in the form of OpenAI's chat API.
	Tools []jsonval.Value `json:"tool_definitions,omitempty"`
}

// Step is one message. A model's has the tools that it called, and what they gave.
type Step struct {
	ID          int          `json:"step_id"`
	Time        time.Time    `json:"timestamp,omitzero"`
	Source      string       `json:"source"`
	Model       string       `json:"model_name,omitempty"`
	Message     string       `json:"message"`
	Reasoning   string       `json:"reasoning_content,omitempty"`
	ToolCalls   []ToolCall   `json:"tool_calls,omitempty"`
	Observation *Observation `json:"observation,omitempty"`
	Metrics     *Metrics     `json:"metrics,omitempty"`
	// Copied is set for a model's message that the program supplied, as an example or from another conversation.
	Copied bool  `json:"is_copied_context,omitempty"`
	Extra  Extra `json:"extra,omitzero"`
}

// Extra is what tp knows of a step besides.
type Extra struct {
	// Duration is the seconds that the call took. A replayed call has none.
	Duration float64 `json:"duration,omitempty"`
	Replayed bool    `json:"replayed,omitempty"`
	// Trouble says what became of the call that this step ends or answers, if it did not go well.
	Trouble string `json:"trouble,omitempty"`
	// Discarded is set for a reply that broke off, and that the program asked for again.
	Discarded bool `json:"discarded,omitempty"`
}

// ToolCall is a model's request to run a tool.
type ToolCall struct {
	ID   string `json:"tool_call_id"`
	Name string `json:"function_name"`
	// Arguments is always an object.
	Arguments jsonval.Value `json:"arguments"`
}

// Observation is what a step's tools gave.
type Observation struct {
	Results []Result `json:"results"`
}

// Result is what one tool gave.
type Result struct {
	CallID  string `json:"source_call_id,omitempty"`
	Content string `json:"content"`
}

// Metrics is what one call used. Unlike in a report, PromptTokens includes the cached ones.
type Metrics struct {
	PromptTokens     int64    `json:"prompt_tokens"`
	CompletionTokens int64    `json:"completion_tokens"`
	CachedTokens     int64    `json:"cached_tokens,omitempty"`
	CostUSD          *float64 `json:"cost_usd,omitempty"`
	Extra            Counts   `json:"extra,omitzero"`
}

// Counts are those for which ATIF has no field, under the names that Harbor gives them.
type Counts struct {
	CacheWrites int64 `json:"cache_creation_input_tokens"`
}

// Totals adds up the steps' metrics. It has no tokens, or no cost, unless every call's are known in full.
type Totals struct {
	PromptTokens     int64    `json:"total_prompt_tokens,omitempty"`
	CompletionTokens int64    `json:"total_completion_tokens,omitempty"`
	CachedTokens     int64    `json:"total_cached_tokens,omitempty"`
	CostUSD          *float64 `json:"total_cost_usd,omitempty"`
	Steps            int      `json:"total_steps"`
}

// Parse reads a trajectory as tp writes them, and holds it to ATIF's rules.
func Parse(text []byte) (*Trajectory, error) {
	var t Trajectory
	if err := json.Unmarshal(text, &t); err != nil {
		return nil, err
	}
	ids := map[string]bool{}
	for _, other := range t.Others {
		if other == nil || other.ID == "" || ids[other.ID] || len(other.Others) > 0 {
			return nil, errors.New("each of subagent_trajectories needs a trajectory_id of its own, and has no others inside it")
		}
		ids[other.ID] = true
	}
	for _, each := range t.Conversations() {
		if err := each.check(); err != nil {
			return nil, err
		}
	}
	return &t, nil
}

func (t *Trajectory) check() error {
	if !strings.HasPrefix(t.SchemaVersion, "ATIF-v1.") || t.Agent.Name == "" || t.Agent.Version == "" || len(t.Steps) == 0 {
		return errors.New("it is not ATIF with an agent and at least one step")
	}
	for i, step := range t.Steps {
		calls := map[string]bool{"": true}
		for _, call := range step.ToolCalls {
			if calls[call.ID] || !call.Arguments.IsObject() {
				return fmt.Errorf("a tool call of step %d has no id of its own, or arguments that are no object", i+1)
			}
			calls[call.ID] = true
		}
		switch {
		case step.ID != i+1:
			return fmt.Errorf("step %d has the step_id %d", i+1, step.ID)
		case step.Source != Agent && (step.Source != System && step.Source != User ||
			step.Model+step.Reasoning != "" || step.ToolCalls != nil || step.Metrics != nil):
			return fmt.Errorf("step %d has an unknown source, or keys that only an agent's step may have", i+1)
		case slices.ContainsFunc(step.Results(), func(result Result) bool { return !calls[result.CallID] }):
			return fmt.Errorf("step %d has the result of a call that it did not make", i+1)
		}
	}
	return nil
}

// Conversations returns the trajectory and its others, in the order in which they began.
func (t *Trajectory) Conversations() []*Trajectory {
	if t == nil {
		return nil
	}
	all := append([]*Trajectory{t}, t.Others...)
	slices.SortStableFunc(all, func(a, b *Trajectory) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
	return all
}

// Results returns what the step's tools gave.
func (s Step) Results() []Result {
	if s.Observation == nil {
		return nil
	}
	return s.Observation.Results
}

// ToolCalls returns those that models made in all conversations, in the order of time.
func (t *Trajectory) ToolCalls() (calls []ToolCall) {
	var steps []Step
	for _, each := range t.Conversations() {
		steps = append(steps, each.Steps...)
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return a.Time.Compare(b.Time) })
	for _, step := range steps {
		if !step.Copied && !step.Extra.Discarded {
			calls = append(calls, step.ToolCalls...)
		}
	}
	return calls
}

// HasCalls is false for a conversation that has only what a user and a solution said to each other.
func (t *Trajectory) HasCalls() bool {
	isOfACall := func(step Step) bool {
		return step.Model != "" || step.Metrics != nil || step.ToolCalls != nil || !step.Time.IsZero()
	}
	return slices.ContainsFunc(t.Conversations(), func(each *Trajectory) bool { return slices.ContainsFunc(each.Steps, isOfACall) })
}

// Question is the first thing that a user said, or "".
func (t *Trajectory) Question() string {
	if t != nil {
		if i := slices.IndexFunc(t.Steps, func(step Step) bool { return step.Source == User }); i >= 0 {
			return t.Steps[i].Message
		}
	}
	return ""
}

// Same reports whether two steps say and do the same. Ids and reasoning differ by chance, and do not count.
func Same(a, b Step) bool {
	return a.Source == b.Source && a.Message == b.Message &&
		slices.EqualFunc(a.ToolCalls, b.ToolCalls, func(a, b ToolCall) bool {
			return a.Name == b.Name && jsonval.Digest(a.Arguments) == jsonval.Digest(b.Arguments)
		}) &&
		slices.EqualFunc(a.Results(), b.Results(), func(a, b Result) bool { return a.Content == b.Content })
}
