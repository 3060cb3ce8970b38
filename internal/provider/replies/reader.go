// Package replies reads a provider's reply as it passes, in pieces of any size and in little memory. It
// finds what the call used, and holds the one rule for whether the call succeeded: Reader.Outcome.
package replies

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/words"
)

// Reader is what has been read so far of one reply. It can also read a request, for its model and its size.
type Reader struct {
	body
	reported
	Model string
	// PaidTool is set when the model used one of the provider's own tools, which are charged apart.
	PaidTool bool

	api *api
	// textBytes is the length of all text, and textPieces counts the pieces that it came in.
	textBytes, textPieces int64
	// These describe the string that is being read.
	inText, inAnswer, atStart bool
	// awaitsUsage is set while the usage is only a start, and over by the last event of a stream.
	awaitsUsage, over bool

	ending
}

// NewReader reads the reply to a request for this path.
func NewReader(path string) *Reader {
	r := &Reader{api: apiAt(path)}
	r.visitor = r
	return r
}

// unwrapped drops the envelope in which an event holds the reply so far.
func unwrapped(path []byte) []byte {
	return bytes.TrimPrefix(bytes.TrimPrefix(path, []byte("response.")), []byte("message."))
}

// Keys count only at these paths, and so never in what a model wrote.
var wantedPaths = setOf(`model modelVersion service_tier speed usage usageMetadata choices.usage x_groq.usage
	type output.type item.type candidates.groundingMetadata.webSearchQueries
	error choices.error code message
	choices.finish_reason stop_reason delta.stop_reason candidates.finishReason promptFeedback.blockReason
	status incomplete_details.reason choices.message.refusal choices.delta.refusal output.content.refusal`)

// textKeys hold, at any depth, what a model reads or writes. Its length gives an estimate of its tokens.
var textKeys = setOf(`text content delta thinking reasoning reasoning_content partial_json arguments system input instructions`)

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

func (r *Reader) wants(path []byte, first byte) bool {
	isEnvelope := first == '{' && string(path) == "message"
	return wantedPaths[string(unwrapped(path))] && !isEnvelope
}

func (r *Reader) beginString(path, key []byte) {
	r.inText = textKeys[string(key)]
	r.inAnswer = !r.hasAnswer && answerPaths[string(unwrapped(path))]
	r.atStart = true
}

func (r *Reader) text(piece []byte, escaped bool) {
	if r.inText {
		r.textBytes += int64(len(piece))
	}
	if r.inText && r.atStart {
		r.textPieces++
	}
	r.atStart = false
	blanks := " "
	if escaped {
		blanks = "nrt"
	}
	if r.inAnswer && len(bytes.TrimLeft(piece, blanks)) > 0 {
		r.hasAnswer = true
	}
}

func (r *Reader) found(path string, text []byte) {
	value := gjson.ParseBytes(text)
	path = string(unwrapped([]byte(path)))
	switch path {
	case "model", "modelVersion":
		r.Model = cmp.Or(value.Str, r.Model)
	case "service_tier":
		r.ServiceTier = cmp.Or(value.Str, r.ServiceTier)
	case "speed":
		r.Speed = cmp.Or(value.Str, r.Speed)
	case "usage", "choices.usage", "x_groq.usage":
		input := r.InputTokens
		_ = json.Unmarshal(text, &r.reported) // a field of another type costs only that field
		r.InputTokens = cmp.Or(r.InputTokens, input)
	case "usageMetadata":
		var fresh reported
		if json.Unmarshal(text, &fresh) == nil && fresh.PromptTokenCount != nil {
			r.reported = fresh
			r.awaitsUsage = r.isStream
		}
	case "candidates.groundingMetadata.webSearchQueries":
		r.PaidTool = r.PaidTool || value.Get("0").Str != ""
	case "type", "output.type", "item.type":
		r.foundType(value.Str)
	default:
		r.ending.found(r.api, path, value)
	}
}

func (r *Reader) foundType(name string) {
	switch name {
	case "message_start":
		r.awaitsUsage = true
	case "message_delta":
		r.awaitsUsage = false
	case "response.completed":
		r.over = true
		r.stopped = true
	case "message_stop", "response.incomplete", "response.failed":
		r.over = true
	case "web_search_call", "file_search_call", "image_generation_call", "code_interpreter_call":
		r.PaidTool = true
	case "error":
		r.isError = true
	}
}

// TextTokens estimates the tokens of the text. A stream sends at least one in each piece.
func (r *Reader) TextTokens() int64 { return max(r.textBytes/4, r.textPieces) }

// TextBytes is the length of the text. A ping or a blank line, which only keeps a connection alive, adds nothing.
func (r *Reader) TextBytes() int64 { return r.textBytes }

// IsStream reports whether the reply is server-sent events.
func (r *Reader) IsStream() bool { return r.isStream }

// HasStopped reports whether the model has stopped writing.
func (r *Reader) HasStopped() bool { return r.over || r.stopped }

// IsOver reports whether nothing more is to come, so that a client need not wait for the connection to end.
func (r *Reader) IsOver() bool {
	return (r.isJSON || r.over || r.done || r.eventIsDone()) && r.isWellFormed()
}

// UsageIsFinal is false for a reply that stopped before it could say what it used in all. A gateway
// may end one that its own upstream dropped as if it were whole.
func (r *Reader) UsageIsFinal(end End) bool {
	_, seen := r.Usage()
	switch {
	case r.isJSON:
		return len(r.open) == 0
	case r.HasStopped() && seen:
		return true
	case end != Closed:
		return false
	case r.HasStopped() || !r.isStream:
		return true
	default:
		return !r.awaitsUsage && (seen || r.textPieces == 0)
	}
}

var standardTiers = strings.Fields("auto default standard standard_only on_demand global not_available unspecified service_tier_unspecified")

// Tier names what makes a call's rates other than the standard ones, or returns "".
// The reply's word goes before the request's.
func (r *Reader) Tier(request *Reader) string {
	speed := cmp.Or(r.Speed, request.Speed)
	service := cmp.Or(r.ServiceTier, r.GeminiTier, r.TrafficType, request.ServiceTier)
	for _, tier := range []string{speed, service, r.InferenceGeo} {
		tier = strings.TrimPrefix(strings.ToLower(tier), "on_demand_")
		if tier != "" && !slices.Contains(standardTiers, tier) {
			return words.Short(tier, 40)
		}
	}
	return ""
}
