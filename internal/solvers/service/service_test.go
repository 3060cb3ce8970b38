package service

import (
	"io"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"unicode/utf8"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/vars"
	"trapstreet/internal/config"
	"trapstreet/internal/testkit"
)

func ask(t *testing.T, e Endpoint, text string) (*http.Request, string) {
	t.Helper()
	q := Question{Messages: []config.Message{{Role: config.User, Content: text}}, Vars: vars.Vars(`{"n":1}`), SessionID: "s"}
	request, err := e.Request(t.Context(), q, func(string) string { return "{n}&" })
	testkit.Must(t, err)
	body, _ := io.ReadAll(request.Body)
	return request, string(body)
}

func FuzzAQuestionStaysText(f *testing.F) {
	f.Add(`a "b" \ {n} ${X} &c=d #e` + "\n")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip()
		}
		request, body := ask(t, Endpoint{url: "http://h/?q={prompt}&k=$K", body: `{"a": "\"{prompt}", "b": {prompt}, "m": "{messages}", "$ref": "${K}"}`}, text)
		sent := jsonval.Value(body)
		query := request.URL.Query()
		got := []string{query.Get("q"), query.Get("k"), sent.At("a").Text(), sent.At("b").Text(), sent.At("m[0].content").Text(), sent.At("$.$ref").Text()}
		if want := []string{text, "{n}&", `"` + text, text, text, "{n}&"}; !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
		_, body = ask(t, Endpoint{url: "http://h/", body: "q={prompt}&n={n}"}, text)
		if form, _ := url.ParseQuery(body); form.Get("q") != text || len(form) != 2 {
			t.Errorf("got %q", body)
		}
	})
}

func TestTheAnswerIsFound(t *testing.T) {
	for _, c := range []struct{ path, kind, body, want string }{
		{"", "text/plain", "hello", "hello"},
		{"", "", "42", "42"},
		{"", "", `"quoted"`, "quoted"},
		{"", "", `{"id": 1, "reply": "hi"}`, "hi"},
		{"", "", `{"choices": [{"message": {"content": "hi"}}]}`, "hi"},
		{"", "", `{"message": "ok", "answer": "hi"}`, "an error"},
		{"a[1].b", "", `{"a": [0, {"b": "hi"}]}`, "hi"},
		{"$.a", "", `{"a": {"b": 1}}`, `{"b":1}`},
		{"a", "", `{"a": null}`, "an error"},
		{"a", "text/html", `<html>`, "an error"},
		{"", "text/event-stream", "data: one\n\ndata:  two\n\ndata: [DONE]\n\n", "one two"},
		{"t", "text/event-stream", "event: x\r\ndata: {\"t\": \"a\"}\r\n\r\ndata: {\"t\": \"b\"}\r\n\r\ndata: {\"done\": true}\r\n", "ab"},
		{"", "text/event-stream", "data: one\ndata: two\ndata:\n\ndata: three\n\n", "one\ntwo\nthree"},
		{"", "text/event-stream", "data: {\ndata:  \"text\": \"a\"\ndata: }\n\n", "a"},
		{"", "text/event-stream", "data: {\"text\": \"a\"}\ndata: {\"text\": \"b\"}\ndata: [DONE]\n", "ab"},
		{"", "application/x-ndjson", `{"text": "4"}` + "\n" + `{"text": "2"}` + "\n" + `{"answer": "42"}`, "42"},
		{"", "application/x-ndjson", `{"text": "4"}` + "\n" + `{"text": "2"}` + "\n" + `{"text": "42"}`, "42"},
		{"", "application/x-ndjson", `{"text": "It"}` + "\n" + `{"text": "It is"}` + "\n" + `{"text": "It is 4"}`, "It is 4"},
		{"", "application/x-ndjson", `{"text": "1"}` + "\n" + `{"text": "1"}` + "\n" + `{"text": "1"}`, "111"},
		{"", "application/x-ndjson", `{"text": "1", "index": 0}` + "\n" + `{"text": "1", "index": 1}`, "11"},
		{"", "application/x-ndjson", `{"text": "B"}` + "\n" + `{"text": "B", "done": true}`, "B"},
		{"", "application/x-ndjson", `{"text": "B", "done": false}` + "\n" + `{"text": "B", "done": true}`, "B"},
		{"", "application/x-ndjson", `{"type": "token", "text": "B"}` + "\n" + `{"type": "final", "text": "B"}`, "B"},
		{"", "text/event-stream", "data: 4\n\nevent: done\ndata: 4\n", "4"},
		{"", "text/event-stream", "data: 4\nevent: token\n\ndata: 4\nevent: token\n\n", "44"},
		{"", "application/x-ndjson", `{"message": "Searching"}` + "\n" + `{"text": "4"}`, "an error"},
		{"", "application/x-ndjson", `{"text": "4", "error": false}`, "4"},
		{"", "", `{"error": "upstream timeout", "message": "Try again"}`, "an error"},
		{"", "", `{"error": "", "message": "Hello"}`, "Hello"},
		{"error.kind", "", `{"error": {"kind": "TypeError"}}`, "TypeError"},
		{"t", "application/x-ndjson", `{"t": "a"}` + "\n" + `{"error": "overloaded"}`, "an error"},
	} {
		reply, err := (&Endpoint{answer: c.path}).read(c.kind, []byte(c.body))
		if err != nil {
			reply.Answer = "an error"
		}
		if reply.Answer != c.want {
			t.Errorf("%q in %s: %q, %v", c.path, c.body, reply.Answer, err)
		}
	}
}

func TestASecretThatIsWrittenOutIsRefused(t *testing.T) {
	for _, e := range []Endpoint{
		{url: "http://me:pw@h/"}, {url: "http://h/?api_key=abc"}, {url: "http://h/", body: `{"token": "abc"}`}, {url: "http://h/", headers: []string{"X-Api-Key: abc"}},
	} {
		if e.Validate() == nil {
			t.Errorf("%+v is taken", e)
		}
	}
	testkit.Must(t, (&Endpoint{url: "http://h/?api_key=$K&max_tokens=5&author=me", body: `{"max_tokens": "5"}`, headers: []string{"Authorization: Bearer $K"}}).Validate())
}

func FuzzAnyTextComesThroughAStream(f *testing.F) {
	f.Add("one\n\n two\n", "data: {}")
	f.Fuzz(func(t *testing.T, first, second string) {
		if !utf8.ValidString(first) || !utf8.ValidString(second) {
			return
		}
		event := func(piece string) string {
			return "data: " + string(jsonval.Of(map[string]string{"text": piece})) + "\n\n"
		}
		body := event(first) + event(second)
		if reply, err := new(Endpoint).read("text/event-stream", []byte(body)); err != nil || reply.Answer != first+second {
			t.Errorf("%q gave %q, %v", body, reply.Answer, err)
		}
		_, _ = new(Endpoint).read("text/event-stream", []byte(first+second)) // which must not panic
	})
}
