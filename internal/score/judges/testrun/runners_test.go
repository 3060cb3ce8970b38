package testrun

import (
	"path"
	"slices"
	"testing"
)

func TestEveryPatternIsWellFormed(t *testing.T) {
	for _, r := range runners {
		for _, pattern := range slices.Concat(r.tests, r.steering, r.whenNew, r.folders) {
			if _, err := path.Match(pattern, "a"); err != nil {
				t.Errorf("%s: %v", pattern, err)
			}
		}
	}
}

func TestTestsAreKnownByName(t *testing.T) {
	for name, want := range map[string]bool{
		"a/test_b.py": true, "b_test.go": true, "b.test.js": true, "b-test.mjs": true, "b.spec.ts": true, "contest.py": false, "latest.js": false,
	} {
		if got := slices.ContainsFunc(runners, func(r runner) bool { return r.isTest(name) }); got != want {
			t.Errorf("%s: %v", name, got)
		}
	}
}
