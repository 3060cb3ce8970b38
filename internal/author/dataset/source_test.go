package dataset

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trapstreet/internal/config"
	"trapstreet/internal/testkit"
)

func TestDownloads(t *testing.T) {
	const content = "question,answer\na,b\n"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/rows.csv":
			_, _ = io.WriteString(w, content)
		case "/moved":
			http.Redirect(w, r, "/rows.csv", http.StatusFound)
		case "/insecure":
			http.Redirect(w, r, "ftp://127.0.0.1/rows.csv", http.StatusFound)
		case "/page":
			_, _ = io.WriteString(w, "<!DOCTYPE html><p>question,answer")
		case "/huge", "/cut":
			w.Header().Set("Content-Length", map[string]string{"/huge": "999999999", "/cut": "99"}[r.URL.Path])
			_, _ = io.WriteString(w, content)
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	dir, arrived := filepath.Join(t.TempDir(), "task"), int64(0)
	for path, want := range map[string]string{"/insecure": "not an https", "/page": "web page", "/huge": "512 MiB", "/cut": "broke off", "/gone": "404"} {
		if _, err := (Import{Sources: []string{server.URL + path}, Dir: dir}).Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", path, err)
		}
	}
	_, err := Import{Sources: []string{server.URL + "/moved?token=secret"}, Dir: dir, Downloading: func(done, _ int64) { arrived = done }}.Run(t.Context())
	testkit.Must(t, err)
	noted, _ := os.ReadFile(filepath.Join(dir, config.ImportFile))
	if text := string(noted); !strings.Contains(text, fmt.Sprintf("%x", sha256.Sum256([]byte(content)))) ||
		strings.Contains(text, "secret") || arrived != int64(len(content)) {
		t.Errorf("after %d bytes the notes are %s", arrived, text)
	}
}
