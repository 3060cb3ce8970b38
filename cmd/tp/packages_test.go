package main

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trapstreet/internal/testkit"
)

// serveIndex has the package "greet" for both languages. It returns the hashes of its wheel and its tarball.
func serveIndex(t *testing.T) (address, wheelHash, tarballHash string) {
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{
		"greet.py":                     "word = 'from Python'",
		"greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
		"greet-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"greet-1.0.dist-info/RECORD":   "",
		"package/package.json":         `{"name": "greet", "version": "1.0.0", "scripts": {"install": "echo exports.word=0 > index.js"}}`,
		"package/index.js":             "exports.word = 'from Node'",
	})
	const wheel = "greet-1.0-py3-none-any.whl"
	testkit.Run(t, dir, "python3", "-m", "zipfile", "-c", wheel, "greet.py", "greet-1.0.dist-info")
	testkit.Run(t, dir, "tar", "czf", "greet.tgz", "package")
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(dir, name))
		testkit.Must(t, err)
		return content
	}
	sum := sha512.Sum512(read("greet.tgz"))
	wheelHash, tarballHash = fmt.Sprintf("sha256:%x", sha256.Sum256(read(wheel))), "sha512-"+base64.StdEncoding.EncodeToString(sum[:])
	index := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/simple/greet/":
			w.Header().Set("Content-Type", "text/html")
			_, _ = fmt.Fprintf(w, `<a href="/%s">%[1]s</a>`, wheel)
		case "/greet":
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"name": "greet", "versions": {"1.0.0": {"name": "greet", "version": "1.0.0", "dist": {"tarball": "http://%s/greet.tgz", "integrity": %q}}}}`, r.Host, tarballHash)
		default:
			http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
		}
	}))
	t.Cleanup(index.Close)
	return index.URL, wheelHash, tarballHash
}

func TestOnSiteAnEntrysPackagesComeFromTheOperatorsIndex(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "uv")
	testkit.Need(t, "npm")
	index, wheelHash, tarballHash := serveIndex(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the lock's own address was asked for %s", r.URL)
	}))
	defer elsewhere.Close()
	a := newArena(t, "", "budget_usd: 1", "--python-index", index+"/simple", "--npm-index", index)
	files := func(wheelHash string) map[string]string {
		return map[string]string{
			"trap.yaml":      "cmd: sh run.sh\n",
			"run.sh":         `uv run python -c 'import greet; print(greet.word)' && node -p 'require("greet").word'`,
			"pyproject.toml": "[project]\nname = 'entry'\nversion = '0'\ndependencies = ['greet']\n",
			"uv.lock": fmt.Sprintf(`version = 1
requires-python = ">=3.8"
[[package]]
name = "entry"
version = "0"
source = { virtual = "." }
dependencies = [{ name = "greet" }]
[[package]]
name = "greet"
version = "1.0"
source = { registry = "%s" }
wheels = [{ url = "%[1]s/greet-1.0-py3-none-any.whl", hash = %q }]
`, elsewhere.URL, wheelHash),
			".npmrc":       "ignore-scripts=false\nregistry=" + elsewhere.URL,
			"package.json": `{"dependencies": {"greet": "1.0.0"}}`,
			"package-lock.json": fmt.Sprintf(`{"lockfileVersion": 3, "packages": {"": {"dependencies": {"greet": "1.0.0"}},
				"node_modules/greet": {"version": "1.0.0", "resolved": "%s/greet.tgz", "integrity": %q, "hasInstallScript": true}}}`, elsewhere.URL, tarballHash),
		}
	}
	sound, forged := a.enterFiles("sound", files(wheelHash)), a.enterFiles("forged", files("sha256:"+strings.Repeat("0", 64)))
	a.expectEnding(sound, "graded 0")
	if printed := a.practice(sound, "p1").Get("stdout").Text(); printed != "from Python\nfrom Node\n" {
		t.Errorf("it printed %q", printed)
	}
	a.expectEnding(forged, "stopped")
	if why := a.asEntrant(http.MethodGet, "/api/v2/runs/"+forged, "").Get("stop_reason").Text(); !strings.Contains(strings.ToLower(why), "hash mismatch") {
		t.Errorf("with another hash: %s", why)
	}
}
