package provider

import (
	"testing"
)

func TestAVersionIsInAPathOnce(t *testing.T) {
	for _, test := range [][4]string{
		{"anthropic", "", "/messages", "/v1/messages"}, {"anthropic", "", "/v1/messages", "/v1/messages"},
		{"anthropic", "/v1", "/v1/messages", "/v1/messages"}, {"anthropic", "", "/api/hello", "/api/hello"},
		{"anthropic", "/gateway", "/messages", "/gateway/messages"}, {"mistral", "", "/chat/completions", "/v1/chat/completions"},
		{"gemini", "", "/models/m:generateContent", "/v1beta/models/m:generateContent"},
		{"openai", "", "/chat/completions", "/chat/completions"}, {"openrouter", "/api/v1", "/v1/messages", "/api/v1/messages"},
	} {
		if p, _ := Named(test[0]); p.Path(test[1], test[2]) != test[3] {
			t.Errorf("%q gave %s", test, p.Path(test[1], test[2]))
		}
	}
}
