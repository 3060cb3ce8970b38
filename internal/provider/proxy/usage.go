package proxy

import (
	"cmp"
	"encoding/json"
	"strconv"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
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
		WebSearches count `json:"web_search_requests"`
	} `json:"server_tool_use"`

	PromptTokens     *count       `json:"prompt_tokens"`
	CompletionTokens count        `json:"completion_tokens"`
	PromptDetails    cacheDetails `json:"prompt_tokens_details"`
	InputDetails     cacheDetails `json:"input_tokens_details"`
	CacheHits        count        `json:"prompt_cache_hit_tokens"`
	CacheMisses      count        `json:"prompt_cache_miss_tokens"`
	CachedTokens     count        `json:"cached_tokens"`
	NumCachedTokens  count        `json:"num_cached_tokens"`

	Cost        *float64
	IsBYOK      bool `json:"is_byok"`
	CostDetails struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`

	PromptTokenCount                                                                           *count
	CandidatesTokenCount, CachedContentTokenCount, ToolUsePromptTokenCount, ThoughtsTokenCount count
}

type cacheDetails struct {
	Cached  count `json:"cached_tokens"`
	Written count `json:"cache_write_tokens"`
}

// anthropicCounts shares its first two names with OpenAI's Responses.
type anthropicCounts struct {
	InputTokens   *count `json:"input_tokens"`
	OutputTokens  count  `json:"output_tokens"`
	CacheRead     count  `json:"cache_read_input_tokens"`
	CacheCreation count  `json:"cache_creation_input_tokens"`
	ByLifetime    struct {
		FiveMinutes count `json:"ephemeral_5m_input_tokens"`
		OneHour     count `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

// count is a number of tokens as a provider writes it, which may be 12.0 or "12". What is no count is negative.
type count int64

func (c *count) UnmarshalJSON(text []byte) error {
	if value := jsonval.Value(text); !value.IsNull() {
		*c = -1
		if number, err := strconv.ParseFloat(value.Text(), 64); err == nil && number >= 0 {
			*c = count(min(number, mostTokens))
		}
	}
	return nil
}

func (c anthropicCounts) addTo(u *report.Usage) {
	u.Input += int64(*cmp.Or(c.InputTokens, new(count)))
	u.Output += int64(c.OutputTokens)
	u.CacheRead += int64(c.CacheRead)
	u.CacheWrite += int64(max(c.CacheCreation-c.ByLifetime.OneHour, c.ByLifetime.FiveMinutes))
	u.CacheWrite1h += int64(c.ByLifetime.OneHour)
}

// mostTokens keeps a reply that makes no sense from overflowing a sum.
const mostTokens = 1 << 40

// usage returns the counts without their overlaps, and whether any were reported.
func (r *reported) usage() (u report.Usage, seen bool) {
	input := cmp.Or(r.PromptTokenCount, r.PromptTokens, r.InputTokens, new(count))
	switch {
	case min(*input, r.CandidatesTokenCount, r.CompletionTokens, r.OutputTokens) < 0:
		return u, false
	case r.PromptTokenCount != nil:
		u.CacheRead, u.Output = int64(r.CachedContentTokenCount), int64(r.CandidatesTokenCount+r.ThoughtsTokenCount)
		u.Input = int64(*input+r.ToolUsePromptTokenCount) - u.CacheRead
	case r.PromptTokens != nil || r.CacheHits+r.CacheMisses > 0:
		u.CacheRead = int64(max(r.PromptDetails.Cached, r.CacheHits, r.CachedTokens, r.NumCachedTokens))
		u.CacheWrite, u.Output = int64(r.PromptDetails.Written), int64(r.CompletionTokens)
		u.Input = int64(*cmp.Or(r.PromptTokens, new(r.CacheHits+r.CacheMisses))) - u.CacheRead - u.CacheWrite
	case r.InputTokens != nil:
		u.CacheRead, u.CacheWrite = int64(r.InputDetails.Cached), int64(r.InputDetails.Written)
		u.Input, u.WebSearches = -u.CacheRead-u.CacheWrite, int64(r.ServerToolUse.WebSearches)
		r.addTo(&u)
		for _, iteration := range r.Iterations {
			if iteration.Type == "compaction" {
				iteration.addTo(&u)
			}
		}
	default:
		return u, false
	}
	for _, part := range []*int64{&u.Input, &u.Output, &u.CacheRead, &u.CacheWrite, &u.CacheWrite1h, &u.WebSearches} {
		*part = min(max(*part, 0), mostTokens)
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
