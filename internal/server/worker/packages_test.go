package worker

import (
	"strings"
	"testing"
)

func TestOnlyPinnedRequirementsAreFetched(t *testing.T) {
	const pinned = "six==1.17.0 ; python_full_version < '3.15' \\\n    --hash=sha256:ab \\\n    --hash=sha256:cd\n"
	if list, err := pinnedRequirements(pinned); err != nil || strings.Count(list, "\n") != 1 {
		t.Errorf("got %q, %v", list, err)
	}
	for _, line := range []string{
		"six==1.17.0", "-e ./lib", "--index-url https://a.test", "six @ https://a.test/six.whl --hash=sha256:ab",
		"six==1 ; os_name == 'posix' --no-binary six --hash=sha256:ab", "six==${HOME} --hash=sha256:ab",
	} {
		if _, err := pinnedRequirements(pinned + line); !is[broken](err) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestOnlyPinnedPackagesAreFetched(t *testing.T) {
	list, err := pinnedPackages([]byte(`{"packages": {"": {}, "node_modules/a/node_modules/@s/b": {"version": "1.2.3-rc.1"},
		"node_modules/alias": {"name": "real", "version": "2.0.0", "os": ["!aix"]}, "node_modules/other": {"version": "1.0.0", "os": ["aix"]}}}`))
	if err != nil || list != "@s/b@1.2.3-rc.1\nreal@2.0.0" {
		t.Errorf("got %q, %v", list, err)
	}
	for _, fields := range []string{
		`"version": "https://a.test/a.tgz"`, `"version": "1.0.0-x.tgz"`, `"version": "1.0.0", "name": "--registry=x"`,
		`"version": "1.0.0", "name": "user/repo"`, `"version": "1.0.0", "resolved": "git+ssh://a.test/a"`,
	} {
		if _, err := pinnedPackages([]byte(`{"packages": {"node_modules/a": {` + fields + `}}}`)); !is[broken](err) {
			t.Errorf("%s: got %v", fields, err)
		}
	}
}

func FuzzLocks(f *testing.F) {
	f.Add("six==1 --hash=sha256:ab\n")
	f.Add(`{"packages": {"node_modules/a": {"version": "1.0.0"}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		requirements, _ := pinnedRequirements(text)
		packages, _ := pinnedPackages([]byte(text))
		for word := range strings.FieldsSeq(requirements + packages) {
			if strings.Contains(word, "://") || word[0] == '-' && !strings.HasPrefix(word, "--hash=") {
				t.Errorf("%q gives the word %q", text, word)
			}
		}
	})
}
