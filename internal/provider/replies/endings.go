package replies

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/report"
)

// api is a family of routes whose replies say why the model stopped.
type api struct {
	route lazyregexp.Regexp
	// reasonAt has the paths at which they say so.
	reasonAt map[string]bool
	// omitsNull is set where a model that has not stopped has no reason at all, rather than a null.
	omitsNull bool
}

var apis = []*api{
	{route: lazyregexp.New(`/threads/[^/]+/messages$`)}, // not Anthropic's, and it stores a message
	{route: lazyregexp.New(`/count-tokens:rawPredict$`)},
	{route: lazyregexp.New(`/completions$`), reasonAt: setOf("choices.finish_reason")},
	{route: lazyregexp.New(`(/messages|:(streamR|r)awPredict)$`), reasonAt: setOf("stop_reason delta.stop_reason")},
	{route: lazyregexp.New(`/responses(/resp[^/]*)?$`), reasonAt: setOf("status incomplete_details.reason")},
	{route: lazyregexp.New(`(?i)generateContent$`), reasonAt: setOf("candidates.finishReason promptFeedback.blockReason"), omitsNull: true},
}

// apiAt returns nil for a route whose replies have no such reason, such as that for embeddings.
func apiAt(path string) *api {
	for _, each := range apis {
		if !each.route.MatchString(strings.TrimSuffix(path, "/")) {
			continue
		}
		if each.reasonAt == nil {
			return nil
		}
		return each
	}
	return nil
}

// ownEndings lists every reason for stopping that is known to be the model's own, by what it means for
// the answer. Any other is the provider's trouble, so that one which nobody has seen yet is never scored.
var ownEndings = map[report.Unanswered]map[string]bool{
	"": setOf(`stop eos eos_token end_turn stop_sequence completed
		tool_calls tool_call function_call tool_use pause_turn compaction
		malformed_function_call unexpected_tool_call too_many_tool_calls no_image`),
	report.CutOff: setOf(`length model_length max_tokens max_output_tokens max_messages model_context_window_exceeded repetition`),
	report.Refused: setOf(`refusal content_filter sensitive safety recitation language blocklist prohibited_content spii
		escalation model_armor image_safety image_prohibited_content image_recitation`),
}

// underWay are the statuses of a response that has not ended, or whose reason for ending is given apart.
var underWay = setOf("queued in_progress incomplete")

// lasting are the endings that asking again would only pay for again.
var lasting = setOf("pup_limited_disabled continuation")

// answerPaths hold text for the caller, a call of its tools, or a file. Reasoning is no answer.
var answerPaths = setOf(`choices.text
	choices.message.content choices.message.content.text choices.message.audio.data choices.message.images.type
	choices.message.tool_calls.id choices.message.tool_calls.function.name choices.message.function_call.name
	choices.delta.content choices.delta.content.text choices.delta.audio.data choices.delta.images.type
	choices.delta.tool_calls.id choices.delta.tool_calls.function.name choices.delta.function_call.name
	content.text content.name content_block.text content_block.name delta.text
	output.content.text output.call_id output.result item.content.text item.call_id item.result
	candidates.content.parts.text candidates.content.parts.functionCall.name
	candidates.content.parts.inlineData.data candidates.content.parts.executableCode.code`)

// ending is what a reply has said of how it ends.
type ending struct {
	hasAnswer bool
	// stopped is set once the model has given a reason, and unfinished once it has said that it has none yet.
	stopped, unfinished bool
	// deferred is set while the provider says that it is still at work.
	deferred   bool
	unanswered report.Unanswered
	// reason is the provider's word for that ending, and unknown its word for one that is not the model's own.
	reason, unknown string

	// failure is the value of an "error" key. An event whose type isError may have its code and message beside that type.
	failure       []byte
	isError       bool
	code, message gjson.Result
}

func (e *ending) found(of *api, path string, value gjson.Result) {
	switch {
	case path == "error" || path == "choices.error":
		if value.IsObject() && len(value.Map()) > 0 || value.Str != "" {
			e.failure = []byte(value.Raw)
		}
	case path == "code":
		e.code = value
	case path == "message":
		e.message = value
	case strings.HasSuffix(path, ".refusal") && value.Str != "":
		e.unanswered = report.Refused
	case of == nil || !of.reasonAt[path]:
	case value.Type == gjson.Null || underWay[value.Str]:
		e.unfinished = true
		e.deferred = value.Str == "queued" || value.Str == "in_progress"
	case path == "promptFeedback.blockReason":
		e.stop(report.Refused, value.Str)
	case value.String() != "":
		e.foundReason(value.String())
	}
}

// foundReason may be called for several choices, of which the worst counts.
func (e *ending) foundReason(reason string) {
	for unanswered, reasons := range ownEndings {
		if reasons[strings.ToLower(reason)] {
			e.stop(unanswered, reason)
			return
		}
	}
	e.stopped = true
	e.unknown = reason
}

func (e *ending) stop(unanswered report.Unanswered, reason string) {
	e.stopped = true
	if unanswered != "" {
		e.unanswered = unanswered
		e.reason = reason
	}
}

// reportedError returns the error that the reply holds, or nil.
func (e *ending) reportedError() []byte {
	if e.failure != nil || !e.isError {
		return e.failure
	}
	return jsonval.Of(map[string]any{"code": e.code.Value(), "message": cmp.Or(e.message.Str, "it gave no message")})
}
