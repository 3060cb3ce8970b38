package transcript

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report/atif"
)

// dialect reads one API.
type dialect struct {
	history func(request fields) []message
	// event reads a whole reply, or one event of a stream.
	event func(*draft, gjson.Result)
	// joint stands between the text blocks of one message.
	joint string
}

// fields are a request's members, found in one pass, as the history can be long.
type fields = map[string]gjson.Result

// dialectAt returns nil for a path whose calls are no conversation.
func dialectAt(path string) *dialect {
	path = strings.ToLower(strings.TrimSuffix(path, "/"))
	switch {
	case strings.HasSuffix(path, "/messages"), strings.HasSuffix(path, "rawpredict"):
		return &dialect{anthropicHistory, anthropicEvent, "\n"}
	case strings.HasSuffix(path, "/completions"):
		return &dialect{chatHistory, chatEvent, "\n"}
	case strings.HasSuffix(path, "/responses"):
		return &dialect{responsesHistory, responsesEvent, "\n"}
	case strings.HasSuffix(path, "generatecontent"):
		return &dialect{geminiHistory, geminiEvent, ""}
	default:
		return nil
	}
}

func roleOf(name string) string {
	switch name {
	case "system", "developer":
		return atif.System
	case "assistant", "model":
		return atif.Agent
	default:
		return atif.User
	}
}

func said(role, text string) []message {
	if text == "" {
		return nil
	}
	return []message{{role: role, text: text}}
}

// toolsOf gives any API's tools the form that ATIF asks for.
func toolsOf(tools gjson.Result) (definitions []jsonval.Value) {
	for _, each := range tools.Array() {
		if declared := either(each, "functionDeclarations", "function_declarations"); declared.IsArray() {
			for _, function := range declared.Array() {
				definitions = append(definitions, definitionOf(function))
			}
		} else if each.IsObject() {
			definitions = append(definitions, definitionOf(either(each, "function", "@this")))
		}
	}
	return definitions
}

func definitionOf(function gjson.Result) jsonval.Value {
	definition := map[string]any{"name": cmp.Or(function.Get("name").Str, function.Get("type").Str)}
	if description := function.Get("description").Str; description != "" {
		definition["description"] = description
	}
	if schema := either(function, "parameters", "input_schema", "parametersJsonSchema", "parameters_json_schema"); schema.IsObject() {
		definition["parameters"] = argumentsOf(schema.Raw)
	}
	return jsonval.Of(map[string]any{"type": "function", "function": definition})
}

// either returns the first of these members that is there and not null.
func either(object gjson.Result, names ...string) (found gjson.Result) {
	for _, name := range names {
		if found = object.Get(name); found.Type != gjson.Null {
			break
		}
	}
	return found
}
