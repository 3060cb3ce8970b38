package hub

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

// Limits on a part of a run's description, and on the whole.
const (
	MaxPatchBytes   = 64 << 10
	maxContextBytes = 256 << 10
)

// mostAttempts is how often a change is worked out again, when another has come first.
const mostAttempts = 3

var errOvertaken = &Error{Conflict, "the run has just been changed by another request; send this one again", 1}

var (
	contextGroups = []string{"identity", "model", "environment", "reproducibility", "skills", "tools", "timing", "usage"}
	envelopeKeys  = []string{"schema_version", "source", "collector", "observed_at"}
	resultKeys    = []string{"score", "passed", "verdict", "metrics", "exec_status"}
	// entryKeys tell an entry of a list from the others.
	entryKeys = []string{"name", "server", "model", "source"}
)

// patch is a part of a run's description.
type patch struct {
	groups  map[string]any
	ignored []string
}

func readPatch(text []byte) (patch, error) {
	p := patch{ignored: []string{}}
	value, err := jsonval.Clean(text, jsonval.MaxDepth)
	if len(text) > MaxPatchBytes || err != nil || !value.IsObject() || json.Unmarshal(value, &p.groups) != nil {
		return p, Refuse(Invalid, "a context is a JSON object of at most 64 KiB")
	}
	if version, _ := value.Get("schema_version").Number(); version != model.ContextVersion || !value.Get("source").IsString() {
		return p, Refuse(Invalid, "a context needs a schema_version of 1, and a source that says who is describing the run")
	}
	if key := resultKeyIn(p.groups); key != "" {
		return p, Refuse(Invalid, "a context describes a run, and cannot have %q at any depth", key)
	}
	for _, key := range slices.Sorted(maps.Keys(p.groups)) {
		if !slices.Contains(contextGroups, key) && !slices.Contains(envelopeKeys, key) {
			p.ignored = append(p.ignored, key)
		}
	}
	maps.DeleteFunc(p.groups, func(key string, group any) bool { return group == nil || !slices.Contains(contextGroups, key) })
	return p, nil
}

func resultKeyIn(value any) string {
	parts, _ := value.([]any)
	members, _ := value.(map[string]any)
	for key, member := range members {
		if slices.Contains(resultKeys, key) {
			return key
		}
		parts = append(parts, member)
	}
	for _, part := range parts {
		if key := resultKeyIn(part); key != "" {
			return key
		}
	}
	return ""
}

// onto returns a stored context with the patch in it.
func (p patch) onto(stored jsonval.Value) jsonval.Value {
	var old any
	_ = json.Unmarshal(stored, &old) // there is none at first
	return jsonval.Of(merged(old, p.groups))
}

// merged only adds and replaces, so that several programs can describe one run in any order.
func merged(old, news any) any {
	switch news := news.(type) {
	case nil:
		return old
	case map[string]any:
		members := map[string]any{}
		before, _ := old.(map[string]any)
		maps.Copy(members, before)
		for key, value := range news {
			if value != nil {
				members[key] = merged(members[key], value)
			}
		}
		return members
	case []any:
		before, _ := old.([]any)
		return mergedList(before, news)
	default:
		return news
	}
}

func mergedList(old, news []any) []any {
	list := []any{}
	places := map[string]int{}
	for _, entry := range slices.Concat(old, news) {
		key := keyOf(entry)
		if _, isKnown := places[key]; !isKnown {
			places[key] = len(list)
			list = append(list, nil)
		}
		list[places[key]] = entry
	}
	return list
}

func keyOf(entry any) string {
	members, _ := entry.(map[string]any)
	key := map[string]any{}
	for _, name := range entryKeys {
		if members[name] != nil {
			key[name] = members[name]
		}
	}
	if len(key) == 0 {
		return digest(entry)
	}
	return digest(key)
}

// Describe adds to the context of one of the actor's runs, on either channel.
func (h *Hub) Describe(ctx context.Context, actor model.Account, id string, text []byte) (receipt wire.ContextReceipt, _ error) {
	p, err := readPatch(text)
	if err != nil {
		return receipt, err
	}
	receipt.OK, receipt.Ignored = true, p.ignored
	receipt.Accepted.Groups = append([]string{}, slices.Sorted(maps.Keys(p.groups))...)
	for range mostAttempts {
		stored, err := h.contextOf(ctx, actor, id)
		if err != nil {
			return receipt, err
		}
		whole := p.onto(stored.text)
		if len(whole) > maxContextBytes {
			return receipt, Refuse(Invalid, "the run's context would be larger than the limit of 256 KiB")
		}
		receipt.Run.ID, receipt.Context = stored.runID, json.RawMessage(whole)
		err = h.store.WriteTogether(ctx, func(ctx context.Context, q store.Queries) error {
			return stored.replace(q, ctx, stored.runID, stored.text, whole)
		})
		if !errors.Is(err, store.ErrNotFound) {
			return receipt, err
		}
	}
	return receipt, errOvertaken
}

type storedContext struct {
	runID   string
	text    jsonval.Value
	replace func(q store.Queries, ctx context.Context, id string, old, merged jsonval.Value) error
}

func (h *Hub) contextOf(ctx context.Context, actor model.Account, id string) (storedContext, error) {
	live, err := h.findLive(ctx, actor, id)
	if !IsMissing(err) {
		return storedContext{live.ID, live.Context, store.Queries.SetLiveContext}, err
	}
	e, err := h.ownEvaluation(ctx, actor, id)
	return storedContext{e.ID, e.Context, store.Queries.SetContext}, err
}
