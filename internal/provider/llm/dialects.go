package llm

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/provider"
)

type object = map[string]any

// dialects write a request for each family of APIs.
var dialects = map[provider.API]func(target, question) (path string, body object){
	provider.Chat: chatRequest, provider.Responses: responsesRequest, provider.Messages: messagesRequest, provider.Gemini: geminiRequest,
}

func (t target) write(q question) (path string, body jsonval.Value) {
	api := cmp.Or(t.API, provider.Chat)
	// The chat API also lacks the highest effort.
	if api == provider.Chat && (t.facts.needsResponses || t.model.Effort == "max" && provider.MakerOf(t.id) == provider.Fallback) {
		api = provider.Responses
	}
	path, fields := dialects[api](t, q)
	body = jsonval.Of(fields)
	for _, param := range t.model.Params {
		body = param.in(api).setIn(body)
	}
	return path, body
}

// setIf leaves out a field that has no value.
func setIf[T comparable](body object, key string, value T) {
	var zero T
	if value != zero {
		body[key] = value
	}
}

func messagesRequest(t target, q question) (string, object) {
	m := t.model
	body := object{
		"max_tokens": cmp.Or(m.MaxTokens, MostOutput(t.id)),
		"messages":   q.after(q.content(Attachment.anthropicBlock)),
	}
	setIf(body, "system", q.system)
	setIf(body, "temperature", m.Temperature)
	setIf(body, "stream", q.streamed)
	output := object{}
	if m.Schema != nil {
		output["format"] = object{"type": "json_schema", "schema": rewrite(m.Schema, unbounded)}
	}
	switch {
	case m.Effort == "":
	case m.Effort == "none":
		body["thinking"] = object{"type": "disabled"}
	case t.facts.thinksByBudget:
		body["thinking"] = object{"type": "enabled", "budget_tokens": thinkingBudgets[m.Effort]}
	default:
		body["thinking"] = object{"type": "adaptive"}
		output["effort"] = m.Effort
	}
	if len(output) > 0 {
		body["output_config"] = output
	}
	if !t.PublishesModels {
		body["model"] = t.id
		return "/v1/messages", body
	}
	body["anthropic_version"] = "vertex-2023-10-16"
	if q.streamed {
		return t.published("anthropic") + ":streamRawPredict", body
	}
	return t.published("anthropic") + ":rawPredict", body
}

func (t target) published(maker string) string {
	return t.Version + t.Scope + "/publishers/" + maker + "/models/" + url.PathEscape(t.id)
}

func geminiRequest(t target, q question) (string, object) {
	m := t.model
	parts := append(q.attached(Attachment.geminiPart), object{"text": q.prompt})
	var contents []object
	for _, said := range q.history {
		role := map[string]string{config.User: "user", config.Assistant: "model"}[said.Role]
		contents = append(contents, object{"role": role, "parts": []object{{"text": said.Content}}})
	}
	body := object{"contents": append(contents, object{"role": "user", "parts": parts})}
	if q.system != "" {
		body["systemInstruction"] = object{"parts": []object{{"text": q.system}}}
	}
	generation := object{}
	setIf(generation, "temperature", m.Temperature)
	setIf(generation, "maxOutputTokens", m.MaxTokens)
	switch {
	case m.Effort == "":
	case t.facts.thinksByBudget:
		generation["thinkingConfig"] = object{"thinkingBudget": thinkingBudgets[m.Effort]}
	default:
		generation["thinkingConfig"] = object{"thinkingLevel": strings.ToUpper(m.Effort)}
	}
	if m.Schema != nil {
		generation["responseMimeType"] = "application/json"
		generation["responseJsonSchema"] = m.Schema
	}
	if len(generation) > 0 {
		body["generationConfig"] = generation
	}
	path := "/v1beta/models/" + url.PathEscape(t.id)
	if t.PublishesModels {
		path = t.published("google")
	}
	if q.streamed {
		return path + ":streamGenerateContent?alt=sse", body
	}
	return path + ":generateContent", body
}

func chatRequest(t target, q question) (string, object) {
	m := t.model
	body := object{"model": t.id}
	setIf(body, "temperature", m.Temperature)
	setIf(body, "stream", q.streamed)
	if q.streamed && !t.RefusesStreamOptions {
		body["stream_options"] = object{"include_usage": true}
	}
	if t.NestsEffort && m.Effort != "" {
		body["reasoning"] = object{"effort": m.Effort}
	} else {
		setIf(body, "reasoning_effort", m.Effort)
	}
	if provider.MakerOf(t.id) == provider.Fallback || slices.Contains(t.PricedAs, provider.Fallback) {
		setIf(body, "max_completion_tokens", m.MaxTokens)
	} else {
		setIf(body, "max_tokens", m.MaxTokens)
	}
	switch {
	case m.Schema == nil:
	case t.TakesNoSchema:
		body["response_format"] = object{"type": "json_object"}
		q.system = strings.TrimSpace(q.system + "\n\nReply with one JSON object that follows this JSON Schema:\n" + string(m.Schema))
	default:
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "answer", "strict": true, "schema": rewrite(m.Schema, strict)}}
	}
	part := Attachment.chatPart
	if t.PDFAsDocument {
		part = Attachment.documentPart
	}
	messages := append([]object{{"role": "system", "content": q.system}}, q.after(q.content(part))...)
	if q.system == "" {
		messages = messages[1:]
	}
	body["messages"] = messages
	return t.route("/chat/completions"), body
}

func responsesRequest(t target, q question) (string, object) {
	m := t.model
	content := append(q.attached(Attachment.responsesPart), object{"type": "input_text", "text": q.prompt})
	body := object{"model": t.id, "input": q.after(content), "store": false}
	setIf(body, "instructions", q.system)
	setIf(body, "temperature", m.Temperature)
	setIf(body, "max_output_tokens", m.MaxTokens)
	setIf(body, "stream", q.streamed)
	if m.Effort != "" {
		body["reasoning"] = object{"effort": m.Effort}
	}
	if m.Schema != nil {
		body["text"] = object{"format": object{"type": "json_schema", "name": "answer", "strict": true, "schema": rewrite(m.Schema, strict)}}
	}
	return t.route("/responses"), body
}
