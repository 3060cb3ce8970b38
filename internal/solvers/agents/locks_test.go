package agents

import (
	"encoding/json"
	"testing"

	"trapstreet/internal/testkit"
)

func TestEachAgentIsLockedAtItsVersion(t *testing.T) {
	for _, id := range IDs() {
		a, err := Named(id)
		testkit.Must(t, err)
		text, err := locks.ReadFile("locks/" + id + "/package-lock.json")
		testkit.Must(t, err)
		var lock struct {
			Packages map[string]struct{ Version, Integrity, Resolved string }
		}
		testkit.Must(t, json.Unmarshal(text, &lock))
		if got := lock.Packages["node_modules/"+a.Package].Version; got != a.Version {
			t.Errorf("%s is locked at %q", a, got)
		}
		for name, p := range lock.Packages {
			if name != "" && (p.Integrity == "" || p.Resolved != "") {
				t.Errorf("%s: %s has no hash, or names a registry", id, name)
			}
		}
	}
}
