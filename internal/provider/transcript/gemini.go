package transcript

import (
	"cmp"

	"github.com/tidwall/gjson"

	"trapstreet/internal/report/atif"
)

func geminiHistory(request fields) []message {
	var system draft
	geminiParts(&system, request["systemInstruction"])
	geminiParts(&system, request["system_instruction"])
	history := system.appendTo(nil, atif.System, "\n")
	for _, turn := range request["contents"].Array() {
		var d draft
		geminiParts(&d, turn)
		role := roleOf(turn.Get("role").Str)
		joint := "\n"
		if role == atif.Agent { // a client keeps the pieces of a stream as they came
			joint = ""
		}
		history = d.appendTo(history, role, joint)
	}
	return history
}

func geminiEvent(d *draft, event gjson.Result) {
	if candidate := event.Get("candidates.0"); candidate.Get("index").Int() == 0 {
		geminiParts(d, candidate.Get("content"))
	}
}

// geminiParts reads both spellings of its keys, as the API takes both.
func geminiParts(d *draft, content gjson.Result) {
	for _, each := range content.Get("parts").Array() {
		for name, value := range each.ForEach {
			switch name.Str {
			case "text":
				if each.Get("thought").Bool() {
					d.add(reasoningPart, "", "", value.Str)
				} else {
					d.add(textPart, "", "", value.Str)
				}
			case "functionCall", "function_call":
				d.add(callPart, value.Get("id").Str, value.Get("name").Str, value.Get("args").Raw)
			case "functionResponse", "function_response":
				d.add(resultPart, value.Get("id").Str, value.Get("name").Str, value.Get("response").Raw)
			case "executableCode", "executable_code":
				d.add(callPart, "", "code_execution", value.Raw)
			case "codeExecutionResult", "code_execution_result":
				d.add(resultPart, "", "code_execution", value.Get("output").Str)
			case "inlineData", "inline_data", "fileData", "file_data":
				d.add(textPart, "", "", attachment(cmp.Or(either(value, "mimeType", "mime_type").Str, "file"), len(value.Raw)))
			}
		}
	}
}
