package testkit

// Streams that report their usage, as each API does.
const (
	AnthropicStream = `event: message_start
data: {"type":"message_start","message":{"model":"m","content":[],"usage":{"input_tokens":10,"output_tokens":1,"cache_read_input_tokens":30,"cache_creation_input_tokens":12,"cache_creation":{"ephemeral_5m_input_tokens":7,"ephemeral_1h_input_tokens":5}}}}

event: message_delta
data:{"type":"message_delta","delta":{},"usage":{"input_tokens":null,"output_tokens":8}}

event: message_delta
data: {"type":"message_delta","delta":{},"usage":{"output_tokens":20,"server_tool_use":{"web_search_requests":2}}}

`
	chatUsageChunk = `data: {"model":"m","choices":[],"usage":{"prompt_tokens":45,"completion_tokens":20,"prompt_tokens_details":{"cached_tokens":30,"cache_write_tokens":5}}}` + "\n\n"
	ChatStream     = `data: {"model":"m","choices":[{"delta":{"content":"\"usage\": {\\"}}],"usage":null}` + "\n\n" + chatUsageChunk + "data: [DONE]\n\n"
	ResponseStream = `event: response.created
data: {"type":"response.created","response":{"model":"m","usage":null}}

event: response.incomplete
data: {"type":"response.incomplete","response":{"model":"m","usage":{"input_tokens":40,"output_tokens":20,"input_tokens_details":{"cached_tokens":30}}}}

`
)
