package proxy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/words"
)

// reading is what has been read so far of one reply, or of a request.
type reading struct {
	replyReader
	reported
	model string
	// failure is the value of an "error" key.
	failure []byte
}

func newReading() *reading {
	r := &reading{}
	r.found = func(key string, value []byte) {
		switch key {
		case "model", "modelVersion":
			var model string
			_ = json.Unmarshal(value, &model)
			r.model = cmp.Or(model, r.model)
		case "service_tier":
			_ = json.Unmarshal(value, &r.ServiceTier)
		case "speed":
			_ = json.Unmarshal(value, &r.Speed)
		case "error":
			if found := gjson.ParseBytes(value); found.IsObject() && len(found.Map()) > 0 || found.Str != "" {
				r.failure = bytes.Clone(value)
			}
		case "usageMetadata":
			if fresh := (reported{}); json.Unmarshal(value, &fresh) == nil && fresh.PromptTokenCount != nil {
				r.reported, r.awaitsEnd = fresh, r.isStream
			}
		default:
			input := r.InputTokens
			_ = json.Unmarshal(value, &r.reported) // a field of another type costs only that field
			r.InputTokens = cmp.Or(r.InputTokens, input)
		}
	}
	return r
}

// wasCut reports whether the reply stopped before its usage was final. A gateway may end one
// that its own upstream dropped as if it were whole.
func (r *reading) wasCut(connectionEndedWell bool) bool {
	switch _, seen := r.usage(); {
	case r.isJSON:
		return r.depth > 0
	case r.stopped && seen:
		return false
	case !connectionEndedWell:
		return true
	default:
		return r.isStream && !r.stopped && (r.awaitsEnd || !seen && r.textPieces > 0)
	}
}

// tier names what makes a call's rates other than the standard ones, or returns "".
// The reply's word goes before the request's.
func (r *reading) tier(request *reading) string {
	for _, tier := range []string{
		cmp.Or(r.Speed, request.Speed), cmp.Or(r.ServiceTier, r.GeminiTier, r.TrafficType, request.ServiceTier), r.InferenceGeo,
	} {
		tier = strings.TrimPrefix(strings.ToLower(tier), "on_demand_")
		standard := "auto default standard standard_only on_demand global not_available unspecified service_tier_unspecified"
		if tier != "" && !slices.Contains(strings.Fields(standard), tier) {
			return words.Short(tier, 40)
		}
	}
	return ""
}
