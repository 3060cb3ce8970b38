package provider

import (
	"testing"

	"trapstreet/internal/report"
)

func TestWhoseFaultAFailureIs(t *testing.T) {
	for want, failures := range map[report.CallErrorKind]map[string]int{
		report.Denied: {
			"invalid x-api-key": 401, "Insufficient Balance": 402, `{"code":"insufficient_quota"}`: 429,
			"Your credit balance is too low": 400, "API key not valid": 400, "model: claude-x": 404,
			"Invalid model: x": 400, "x is not a valid model ID": 400, "Project does not have access to model x": 403,
			"Key limit exceeded (total limit)": 403,
		},
		report.Outage: {
			"You exceeded your current quota, please check your plan and billing details": 429, "Overloaded": 529, "": 408,
		},
		"": {"prompt is too long for this model": 400, "no such route": 404, "flagged by moderation": 403},
	} {
		for body, status := range failures {
			if got := (Failure{Status: status, Body: []byte(body)}).Kind(); got != want {
				t.Errorf("%d %s: got %q, want %q", status, body, got, want)
			}
		}
	}
}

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
