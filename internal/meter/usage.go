package meter

import (
	"cmp"
	"encoding/json"

	"trapstreet/internal/prices"
)

// reported holds every provider's names for usage. A stream's counts are cumulative, so
// each event is read over the one before.
type reported struct {
	anthropicCounts
	Iterations []struct {
		Type string
		anthropicCounts
	}
	ServerToolUse struct {
		WebSearches int64 `json:"web_search_requests"`
	} `json:"server_tool_use"`

	PromptTokens     *int64       `json:"prompt_tokens"`
	CompletionTokens int64        `json:"completion_tokens"`
	PromptDetails    cacheDetails `json:"prompt_tokens_details"`
	InputDetails     cacheDetails `json:"input_tokens_details"`
	CacheHits        int64        `json:"prompt_cache_hit_tokens"`
	CacheMisses      int64        `json:"prompt_cache_miss_tokens"`
	CachedTokens     int64        `json:"cached_tokens"`
	NumCachedTokens  int64        `json:"num_cached_tokens"`

	Cost        *float64
	IsBYOK      bool `json:"is_byok"`
	CostDetails struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`

	PromptTokenCount                                                                           *int64
	CandidatesTokenCount, CachedContentTokenCount, ToolUsePromptTokenCount, ThoughtsTokenCount int64
}

type cacheDetails struct {
	Cached  int64 `json:"cached_tokens"`
	Written int64 `json:"cache_write_tokens"`
}

// anthropicCounts shares its first two names with OpenAI's Responses.
type anthropicCounts struct {
	InputTokens   *int64 `json:"input_tokens"`
	OutputTokens  int64  `json:"output_tokens"`
	CacheRead     int64  `json:"cache_read_input_tokens"`
	CacheCreation int64  `json:"cache_creation_input_tokens"`
	ByLifetime    struct {
		FiveMinutes int64 `json:"ephemeral_5m_input_tokens"`
		OneHour     int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

func (c anthropicCounts) addTo(u *prices.Usage) {
	u.Input += *cmp.Or(c.InputTokens, new(int64))
	u.Output += c.OutputTokens
	u.CacheRead += c.CacheRead
	u.CacheWrite += max(c.CacheCreation-c.ByLifetime.OneHour, c.ByLifetime.FiveMinutes)
	u.CacheWrite1h += c.ByLifetime.OneHour
}

// mostTokens keeps a reply that makes no sense from overflowing a sum.
const mostTokens = 1 << 40

// usage returns the counts without their overlaps, and whether any were reported.
func (r *reported) usage() (u prices.Usage, seen bool) {
	switch {
	case r.PromptTokenCount != nil:
		u.CacheRead, u.Output = r.CachedContentTokenCount, r.CandidatesTokenCount+r.ThoughtsTokenCount
		u.Input = *r.PromptTokenCount - u.CacheRead + r.ToolUsePromptTokenCount
	case r.PromptTokens != nil || r.CacheHits+r.CacheMisses > 0:
		u.CacheRead = max(r.PromptDetails.Cached, r.CacheHits, r.CachedTokens, r.NumCachedTokens)
		u.CacheWrite, u.Output = r.PromptDetails.Written, r.CompletionTokens
		u.Input = *cmp.Or(r.PromptTokens, new(r.CacheHits+r.CacheMisses)) - u.CacheRead - u.CacheWrite
	case r.InputTokens != nil:
		u = prices.Usage{
			CacheRead: r.InputDetails.Cached, CacheWrite: r.InputDetails.Written, WebSearches: r.ServerToolUse.WebSearches,
		}
		u.Input = -u.CacheRead - u.CacheWrite
		r.addTo(&u)
		for _, iteration := range r.Iterations {
			if iteration.Type == "compaction" {
				iteration.addTo(&u)
			}
		}
	default:
		return u, false
	}
	for _, count := range []*int64{&u.Input, &u.Output, &u.CacheRead, &u.CacheWrite, &u.CacheWrite1h, &u.WebSearches} {
		*count = min(max(*count, 0), mostTokens)
	}
	return u, true
}

// charged is what OpenRouter says that it cost, if it does.
func (r *reported) charged() *float64 {
	if r.Cost == nil {
		return nil
	}
	usd := *r.Cost
	if r.IsBYOK {
		usd += r.CostDetails.Upstream
	}
	if usd < 0 || usd > 1e6 {
		return nil
	}
	return &usd
}

// reading is what has been read of one reply so far.
type reading struct {
	replyReader
	model string
	reported
}

func newReading() *reading {
	r := &reading{}
	r.found = func(key string, value []byte) {
		switch key {
		case "model", "modelVersion":
			var model string
			_ = json.Unmarshal(value, &model)
			r.model = cmp.Or(model, r.model)
		case "usageMetadata":
			if fresh := (reported{}); json.Unmarshal(value, &fresh) == nil && fresh.PromptTokenCount != nil {
				r.reported = fresh
			}
		default:
			input := r.InputTokens
			_ = json.Unmarshal(value, &r.reported) // a field of another type costs only that field
			r.InputTokens = cmp.Or(r.InputTokens, input)
		}
	}
	return r
}
