package replies

import (
	"cmp"
	"slices"
	"strconv"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// reported holds every provider's names for usage. A stream's counts are cumulative, so
// each event is read over the one before.
type reported struct {
	anthropicCounts
	Iterations []struct {
		Type, Model string
		anthropicCounts
	}
	ServerToolUse struct {
		WebSearches count `json:"web_search_requests"`
	} `json:"server_tool_use"`

	PromptTokens      *count       `json:"prompt_tokens"`
	CompletionTokens  count        `json:"completion_tokens"`
	PromptDetails     tokenDetails `json:"prompt_tokens_details"`
	InputDetails      tokenDetails `json:"input_tokens_details"`
	TotalTokens       count        `json:"total_tokens"`
	CompletionDetails tokenDetails `json:"completion_tokens_details"`
	OutputDetails     tokenDetails `json:"output_tokens_details"`
	// The routes for audio spell it so.
	AudioInputDetails tokenDetails `json:"input_token_details"`
	CacheHits         count        `json:"prompt_cache_hit_tokens"`
	CacheMisses       count        `json:"prompt_cache_miss_tokens"`
	CachedTokens      count        `json:"cached_tokens"`
	NumCachedTokens   count        `json:"num_cached_tokens"`

	Cost        *float64
	IsBYOK      bool `json:"is_byok"`
	CostDetails struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`

	PromptTokenCount                                                                             *count
	CandidatesTokenCount, CachedContentTokenCount, ToolUsePromptTokenCount, ThoughtsTokenCount   count
	PromptTokensDetails, CacheTokensDetails, CandidatesTokensDetails, ToolUsePromptTokensDetails modalities

	ServiceTier        string `json:"service_tier"`
	GeminiTier         string `json:"serviceTier"`
	InferenceGeo       string `json:"inference_geo"`
	TrafficType, Speed string
}

// modalities is how Gemini says what tokens were of.
type modalities []struct {
	Modality   string
	TokenCount count
}

func (list modalities) media() (m report.Media) {
	for _, part := range list {
		// A document's pages are charged as images.
		if into := map[string]*int64{"AUDIO": &m.Audio, "IMAGE": &m.Image, "DOCUMENT": &m.Image, "VIDEO": &m.Video}[part.Modality]; into != nil {
			*into += int64(part.TokenCount)
		}
	}
	return m
}

func (d tokenDetails) media() report.Media {
	return report.Media{Audio: int64(d.Audio), Image: int64(d.Image), Video: int64(d.Video)}
}

// within keeps media to what a count has room for, once the cached part is taken from it.
func within(all int64, media, cached report.Media) report.Media {
	take := func(part int64) int64 {
		part = min(max(part, 0), all)
		all -= part
		return part
	}
	return report.Media{Audio: take(media.Audio - cached.Audio), Image: take(media.Image - cached.Image), Video: take(media.Video - cached.Video)}
}

type tokenDetails struct {
	Cached  count `json:"cached_tokens"`
	Written count `json:"cache_write_tokens"`
	Audio   count `json:"audio_tokens"`
	Image   count `json:"image_tokens"`
	Video   count `json:"video_tokens"`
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

// Usage returns the counts without their overlaps, and whether any were reported.
func (r *reported) Usage() (u report.Usage, seen bool) {
	input := cmp.Or(r.PromptTokenCount, r.PromptTokens, r.InputTokens, new(count))
	switch {
	case min(*input, r.CandidatesTokenCount, r.CompletionTokens, r.OutputTokens) < 0:
		return u, false
	case r.PromptTokenCount != nil:
		u.CacheRead = int64(r.CachedContentTokenCount)
		u.Output = int64(r.CandidatesTokenCount + r.ThoughtsTokenCount)
		u.Input = int64(*input+r.ToolUsePromptTokenCount) - u.CacheRead
		u.InputMedia = slices.Concat(r.PromptTokensDetails, r.ToolUsePromptTokensDetails).media()
		u.OutputMedia = r.CandidatesTokensDetails.media()
		u.CacheReadMedia = r.CacheTokensDetails.media()
	case r.PromptTokens != nil || r.CacheHits+r.CacheMisses > 0:
		u.CacheRead = int64(max(r.PromptDetails.Cached, r.CacheHits, r.CachedTokens, r.NumCachedTokens))
		u.CacheWrite = int64(r.PromptDetails.Written)
		u.Output = int64(r.CompletionTokens)
		u.Input = int64(*cmp.Or(r.PromptTokens, new(r.CacheHits+r.CacheMisses))) - u.CacheRead - u.CacheWrite
		u.InputMedia = r.PromptDetails.media()
		u.OutputMedia = r.CompletionDetails.media()
		// Gemini's form of this API counts thinking in the total alone.
		if r.PromptTokens != nil {
			u.Output = max(u.Output, int64(r.TotalTokens-*r.PromptTokens-r.CacheRead-r.CacheCreation))
		}
	case r.InputTokens != nil:
		u.CacheRead = int64(r.InputDetails.Cached)
		u.CacheWrite = int64(r.InputDetails.Written)
		u.Input = -u.CacheRead - u.CacheWrite
		u.WebSearches = int64(r.ServerToolUse.WebSearches)
		u.InputMedia = cmp.Or(r.InputDetails, r.AudioInputDetails).media()
		u.OutputMedia = r.OutputDetails.media()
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
	u.CacheReadMedia = within(u.CacheRead, u.CacheReadMedia, report.Media{})
	u.InputMedia = within(u.Input, u.InputMedia, u.CacheReadMedia)
	u.OutputMedia = within(u.Output, u.OutputMedia, report.Media{})
	return u, true
}

// Advisors returns the calls that the model made to another, which its own counts leave out.
func (r *reported) Advisors() (calls []report.Call) {
	for _, iteration := range r.Iterations {
		if iteration.Type == "advisor_message" {
			call := report.Call{Model: words.Short(iteration.Model, 200)}
			var seen bool
			call.Usage, seen = (&reported{anthropicCounts: iteration.anthropicCounts}).Usage()
			call.Unmetered = !seen
			calls = append(calls, call)
		}
	}
	return calls
}

// Charged is what OpenRouter says that it cost, if it does.
func (r *reported) Charged() *float64 {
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
