package client

import (
	"strings"
	"testing"

	"trapstreet/internal/testkit"
)

func TestATokenDoesNotStrayToThePublicServer(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv(ServerVar, "")
	t.Setenv(TokenVar, "private")
	testkit.Must(t, (&Client{Server: "http://127.0.0.1:1", Token: "stored"}).Remember(t.Context()))
	if c, err := Connect("", ""); err == nil || !strings.Contains(err.Error(), ServerVar) {
		t.Errorf("got %+v, %v", c, err)
	}
	if c, err := Connect("http://127.0.0.1:2", ""); err != nil || c.Token != "private" {
		t.Errorf("with its server named: %+v, %v", c, err)
	}
}

func TestHiddenAnswersGoWithoutDotenvFiles(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{
		"traptask.yaml": "cases: [a]\njudge: {cmd: tp judge files}", "expected/a/.env": "PORT=1", ".env.local": "KEY=1", "judge/.envrc": "KEY=1",
	})
	overlay, err := ReadOverlay(dir)
	testkit.Must(t, err)
	if len(overlay.Files) != 2 || overlay.Files["expected/a/.env"] == nil {
		t.Errorf("it has %q", overlay.Files)
	}
}
