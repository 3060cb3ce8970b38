package registry

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestANameLeadsToItsPinnedCases(t *testing.T) {
	const at = `"git_url": "https://example.invalid/o/r.git", "git_commit_id": "69671fb"`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `[
			{"name": "top", "version": "2.0", "tasks": [{%s, "path": "a"}, {%[1]s, "path": "b"}]},
			{"name": "deep", "version": "1", "tasks": [{%[1]s, "path": "sets/x/a"}, {%[1]s, "path": "sets/xy/b/"}]},
			{"name": "split", "version": "1", "tasks": [{%[1]s, "path": "a"}, {"git_url": "https://example.invalid/o/s", "path": "a"}]}]`, at)
	}))
	defer server.Close()
	t.Setenv(AddressVar, server.URL)
	for name, want := range map[string]string{
		"top@2.0": "{https://example.invalid/o/r.git@69671fb [a b]}",
		"deep@1":  "r.git@69671fb#subdirectory=sets [x/a xy/b]}",
		"split@1": "not all in one commit",
		"top@3":   "name one of top@2.0",
		"depe@1":  "deep@1",
	} {
		if got := fmt.Sprint(Find(t.Context(), name)); !strings.Contains(got, want) {
			t.Errorf("%s gives %s", name, got)
		}
	}
}
