package llm

import (
	"cmp"
	"net/url"
	"strings"
)

type object = map[string]any

// dialect writes a request for one family of APIs.
type dialect func(m Model, key string, q question) (path string, headers map[string]string, body object)

func dialectOf(name string) dialect {
	switch name {
	case "anthropic":
		return messagesRequest
	case "gemini":
		return geminiRequest
	default:
		return chatRequest
	}
}

// anthropicMaxTokens is a default for an API that requires one.
const anthropicMaxTokens = 16000

func messagesRequest(m Model, key string, q question) (string, map[string]string, object) {
	body := object{
		"model": m.ID, "max_tokens": cmp.Or(m.MaxTokens, anthropicMaxTokens),
		"messages": []object{{"role": "user", "content": q.content(Attachment.anthropicBlock)}},
	}
	if q.system != "" {
		body["system"] = q.system
	}
	if m.Temperature != nil {
		body["temperature"] = *m.Temperature
	}
	output := object{}
	if m.Schema != nil {
		output["format"] = object{"type": "json_schema", "schema": m.Schema}
	}
	if m.Effort != "" {
		output["effort"] = m.Effort
	}
	if len(output) > 0 {
		body["output_config"] = output
	}
	if q.streamed {
		body["stream"] = true
	}
	return "/v1/messages", map[string]string{"X-Api-Key": key, "Anthropic-Version": "2023-06-01"}, body
}

func geminiRequest(m Model, key string, q question) (string, map[string]string, object) {
	parts := append(q.attached(Attachment.geminiPart), object{"text": q.prompt})
	body := object{"contents": []object{{"role": "user", "parts": parts}}}
	if q.system != "" {
		body["systemInstruction"] = object{"parts": []object{{"text": q.system}}}
	}
	generation := object{}
	if m.Temperature != nil {
		generation["temperature"] = *m.Temperature
	}
	if m.Effort != "" {
		generation["thinkingConfig"] = object{"thinkingLevel": strings.ToUpper(m.Effort)}
	}
	if m.MaxTokens > 0 {
		generation["maxOutputTokens"] = m.MaxTokens
	}
	if m.Schema != nil {
		generation["responseMimeType"], generation["responseJsonSchema"] = "application/json", m.Schema
	}
	if len(generation) > 0 {
		body["generationConfig"] = generation
	}
	method := ":generateContent"
	if q.streamed {
		method = ":streamGenerateContent?alt=sse"
	}
	return "/v1beta/models/" + url.PathEscape(m.ID) + method, map[string]string{"X-Goog-Api-Key": key}, body
}

func chatRequest(m Model, key string, q question) (string, map[string]string, object) {
	messages := []object{{"role": "system", "content": q.system}, {"role": "user", "content": q.content(Attachment.chatPart)}}
	if q.system == "" {
		messages = messages[1:]
	}
	headers := map[string]string{}
	body := object{"model": m.ID, "messages": messages}
	if key != "" {
		headers["Authorization"] = "Bearer " + key
	}
	if m.Temperature != nil {
		body["temperature"] = *m.Temperature
	}
	switch {
	case m.Effort == "":
	case m.Provider == "openrouter":
		body["reasoning"] = object{"effort": m.Effort}
	default:
		body["reasoning_effort"] = m.Effort
	}
	switch {
	case m.MaxTokens == 0:
	case MakerOf(m.ID) == "openai":
		body["max_completion_tokens"] = m.MaxTokens
	default:
		body["max_tokens"] = m.MaxTokens
	}
	switch {
	case m.Schema == nil:
	case m.Provider == "deepseek" || m.Provider == "moonshot": // they promise JSON, but take no schema
		body["response_format"] = object{"type": "json_object"}
	default:
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "answer", "strict": true, "schema": m.Schema}}
	}
	if q.streamed {
		body["stream"] = true
	}
	if q.streamed && m.Provider != "mistral" { // which always reports usage, and refuses the option
		body["stream_options"] = object{"include_usage": true}
	}
	return "/chat/completions", headers, body
}
