package strict

import (
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/provider"
)

// The reasons for a refusal.
const (
	reachesWeb = "it would have the provider reach the web"
	hosted     = "the provider would run it; only the program's own tools are allowed"
	notInline  = "only text and inline media are allowed; send the content itself, in base64"
	outlives   = "it uses what the provider keeps between calls; send the whole conversation with each"
	otherPrice = "it would change the price"
)

// reasons are for the fields that people are likely to try.
var reasons = func() map[string]string {
	all := map[string]string{}
	for why, names := range map[string]string{
		reachesWeb: "web_search_options search_parameters plugins mcp_servers googleSearch googleSearchRetrieval googleMaps urlContext",
		hosted:     "container codeExecution fileSearch computerUse",
		notInline:  "file_id file_url fileData",
		outlives:   "previous_response_id conversation background prompt cachedContent cache_control prompt_cache_key prompt_cache_retention",
		otherPrice: "speed inference_geo models provider prediction audio modalities responseModalities",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = why
		}
	}
	return all
}()

var requests = map[provider.API]rule{provider.Chat: chat(), provider.Responses: responses(), provider.Messages: messages(), provider.Gemini: gemini()}

var (
	notStored    = only("false", outlives)
	standardTier = only(`"auto" "default" "standard_only"`, otherPrice)
)

func chat() rule {
	part := byType(notInline, fields{
		"text":         object("type text", nil),
		"refusal":      object("type refusal", nil),
		"image_url":    object("type", fields{"image_url": object("detail", fields{"url": inlineURL(imageTokens)})}),
		"input_audio":  object("type", fields{"input_audio": object("format", fields{"data": inline(fileTokens)})}),
		"file":         object("type", fields{"file": object("filename", fields{"file_data": inline(fileTokens)})}),
		"document_url": object("type document_name", fields{"document_url": inlineURL(fileTokens)}),
	})
	message := object("role name refusal parsed annotations tool_calls tool_call_id reasoning reasoning_content", fields{"content": textOr(listOf(part))})
	return object("model temperature top_p top_k stop seed stream stream_options presence_penalty frequency_penalty logit_bias logprobs top_logprobs "+
		"response_format tool_choice parallel_tool_calls reasoning_effort verbosity user", fields{
		"messages":              listOf(message),
		"tools":                 tools(byType(hosted, fields{"function": object("type function", nil), "custom": object("type custom", nil)})),
		"reasoning":             object("effort exclude", nil),
		"thinking":              object("type", nil),
		"max_tokens":            outputLimit,
		"max_completion_tokens": outputLimit,
		"n":                     choices,
		"store":                 notStored,
		"service_tier":          standardTier,
	})
}

func responses() rule {
	content := textOr(listOf(byType(notInline, fields{
		"input_text":  object("type text", nil),
		"output_text": object("type text parsed annotations logprobs", nil),
		"refusal":     object("type refusal", nil),
		"input_image": object("type detail", fields{"image_url": inlineURL(imageTokens)}),
		"input_file":  object("type filename", fields{"file_data": inline(fileTokens)}),
	})))
	result := object("type id call_id status", fields{"output": content})
	item := byType(outlives, fields{
		"":                        object("role phase", fields{"content": content, "id": refused(outlives)}),
		"message":                 object("type id role status phase", fields{"content": content}),
		"reasoning":               object("type id status summary content encrypted_content", nil),
		"function_call":           object("type id call_id status name arguments parsed_arguments", nil),
		"custom_tool_call":        object("type id call_id status name input", nil),
		"function_call_output":    result,
		"custom_tool_call_output": result,
	})
	tool := byType(hosted, fields{
		"function": object("type name description parameters strict", nil),
		"custom":   object("type name description format", nil),
	})
	return object("model instructions temperature top_p top_logprobs stream stream_options text tool_choice parallel_tool_calls truncation user", fields{
		"input":             textOr(listOf(item)),
		"tools":             tools(tool),
		"reasoning":         object("effort summary", nil),
		"include":           listOf(only(`"reasoning.encrypted_content" "message.output_text.logprobs"`, hosted)),
		"max_output_tokens": outputLimit,
		"store":             notStored,
		"background":        notStored,
		"service_tier":      standardTier,
	})
}

func messages() rule {
	text := object("type text citations", nil)
	encoded := func(tokens int64) rule { return object("type media_type", fields{"data": inline(tokens)}) }
	image := object("type", fields{"source": byType(notInline, fields{"base64": encoded(imageTokens)})})
	document := object("type title context citations", fields{
		"source": byType(notInline, fields{"base64": encoded(fileTokens), "text": object("type media_type data", nil)}),
	})
	result := textOr(listOf(byType(notInline, fields{"text": text, "image": image, "document": document})))
	block := byType(notInline, fields{
		"text":              text,
		"image":             image,
		"document":          document,
		"tool_use":          object("type id name input caller", nil),
		"tool_result":       object("type tool_use_id is_error", fields{"content": result}),
		"thinking":          object("type thinking signature", nil),
		"redacted_thinking": object("type data", nil),
	})
	tool := object("type name description input_schema input_examples strict eager_input_streaming", nil)
	return object("model temperature top_p top_k stop_sequences stream tool_choice thinking metadata", fields{
		"system":        textOr(listOf(byType(notInline, fields{"text": text}))),
		"messages":      listOf(object("role", fields{"content": textOr(listOf(block))})),
		"tools":         tools(byType(hosted, fields{"": tool, "custom": tool})),
		"output_config": object("effort format", nil),
		"max_tokens":    outputLimit,
		"service_tier":  standardTier,
	})
}

func gemini() rule {
	media := func(r *Request, at string, value jsonval.Value) error {
		tokens := int64(fileTokens)
		if strings.HasPrefix(value.Get("mimeType").TextOrEmpty()+value.Get("mime_type").TextOrEmpty(), "image/") {
			tokens = imageTokens
		}
		return object("mimeType", fields{"data": inline(tokens)})(r, at, value)
	}
	part := object("text thought thoughtSignature functionCall", fields{"inlineData": media, "functionResponse": object("id name response", nil)})
	content := object("role", fields{"parts": listOf(part)})
	return object("safetySettings", fields{
		"contents":          listOf(content),
		"systemInstruction": content,
		"tools":             tools(object("functionDeclarations", nil)),
		"toolConfig":        object("functionCallingConfig", nil),
		"generationConfig": object("temperature topP topK seed stopSequences presencePenalty frequencyPenalty logprobs responseLogprobs "+
			"responseMimeType responseSchema responseJsonSchema thinkingConfig", fields{"maxOutputTokens": outputLimit, "candidateCount": choices}),
	})
}
