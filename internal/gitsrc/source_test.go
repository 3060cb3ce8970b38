package gitsrc

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"trapstreet/internal/testkit"
)

func TestMain(m *testing.M) {
	testkit.SeedProperties(500)
	m.Run()
}

func TestParse(t *testing.T) {
	for text, want := range map[string][3]string{
		"https://github.com/o/r":                        {"https://github.com/o/r"},
		"git@github.com:o/r.git@v1#subdirectory=a/b/":   {"https://github.com/o/r", "v1", "a/b"},
		"https://github.com/o/r/tree/main/tasks/sum":    {"https://github.com/o/r", "main", "tasks/sum"},
		"git+ssh://git@host.example:22/o/r@feature/new": {"https://host.example/o/r", "feature/new"},
		"git+file:///srv/git/r.git@1234567":             {"file:///srv/git/r", "1234567"},
	} {
		source, err := Parse(text)
		if got := [3]string{source.Repo, source.Rev, source.Subdir}; err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"https://", "https://h/r#subdirectory=../x", "https://h/r@--upload-pack=x", "git+ext::sh -c x"} {
		if source, err := Parse(text); err == nil {
			t.Errorf("%s was read as %+v", text, source)
		}
	}
}

func TestEveryFormNamesTheSameRepo(t *testing.T) {
	name := rapid.StringMatching(`[a-z][a-z0-9_-]{0,8}`)
	rapid.Check(t, func(t *rapid.T) {
		path := name.Draw(t, "owner") + "/" + name.Draw(t, "repo")
		text := rapid.SampledFrom([]string{"", "git+"}).Draw(t, "prefix") +
			rapid.SampledFrom([]string{"https://h.example/", "https://u:SECRET@h.example/", "https://SECRET@h.example/", "ssh://git@h.example/", "git@h.example:"}).Draw(t, "form") +
			path + rapid.SampledFrom([]string{"", ".git", "/"}).Draw(t, "suffix")
		rev := strings.Join(rapid.SliceOfN(name, 0, 2).Draw(t, "rev"), "/")
		subdir := strings.Join(rapid.SliceOfN(name, 0, 2).Draw(t, "subdir"), "/")
		if rev != "" {
			text = strings.TrimSuffix(text, "/") + "@" + rev
		}
		if subdir != "" {
			text += "#subdirectory=" + subdir
		}
		source, err := Parse(text)
		if err != nil || source.Repo != "https://h.example/"+path || source.Rev != rev || source.Subdir != subdir {
			t.Fatalf("%s: got %+v, %v", text, source, err)
		}
		if strings.Contains(source.String()+source.URL+Redact(text), "SECRET") {
			t.Fatalf("%s keeps its secret", text)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("git+https://u:p@github.com/o/r.git@a/b#subdirectory=c")
	f.Add("git@h:o/r")
	f.Add("https://github.com/o/r/tree/main/x")
	f.Fuzz(func(t *testing.T, text string) {
		source, err := Parse(text)
		if err != nil {
			return
		}
		if strings.HasPrefix(source.URL, "-") || strings.HasPrefix(source.Rev, "-") ||
			strings.Contains("/"+source.Subdir+"/", "/../") {
			t.Fatalf("%q gave %+v", text, source)
		}
		if name := source.RepoName(); name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
			t.Fatalf("%q would be cloned into %q", text, name)
		}
	})
}
