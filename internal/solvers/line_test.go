package solvers

import (
	"slices"
	"strings"
	"testing"

	"trapstreet/internal/base/vars"
	"trapstreet/internal/config"
	"trapstreet/internal/testkit"
)

func FuzzAReplyIsFoundAfterAnyLog(f *testing.F) {
	f.Add(`{"half": `)
	f.Fuzz(func(t *testing.T, log string) {
		const want = `{"id":"the-id","answer":"a"}`
		if reply, err := replyIn([]byte(log), "the-id"); reply != nil && !strings.Contains(log, "the-id") {
			t.Errorf("%q was taken for a reply, %v", log, err)
		}
		if reply, _ := replyIn([]byte(log+want), "the-id"); strings.Count(log, "{") < 10 && string(reply) != want {
			t.Errorf("after %q came %s", log, reply)
		}
	})
}

func TestATemplateWrapsEachOfTheUsersMessages(t *testing.T) {
	template := []config.Message{{Role: "system", Content: "In {language}."}, {Role: "user", Content: "Q: {prompt}"}}
	asked := []config.Message{{Role: "user", Content: "{language}"}, {Role: "assistant", Content: "a"}, {Role: "user", Content: "b\n"}}
	got, err := fillTemplate(template, asked, vars.Vars(`{"language":"French"}`))
	testkit.Must(t, err)
	want := []config.Message{{Role: "system", Content: "In French."}, {Role: "user", Content: "Q: {language}"}, asked[1], {Role: "user", Content: "Q: b"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
