package client

import (
	"path"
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
	for _, expected := range []string{"expected", "."} {
		dir := t.TempDir()
		ofTheCase := path.Join(expected, "a/.env")
		testkit.Write(t, dir, map[string]string{
			"traptask.yaml": "cases: [a]\njudge: {cmd: tp judge files}\ndirs: {expected: " + expected + "}",
			ofTheCase:       "PORT=1", ".env.local": "KEY=1", "judge/.envrc": "KEY=1", ".env/production": "KEY=1",
			"prod.env": "KEY=1", "judge/PROD.ENV": "KEY=1",
		})
		overlay, err := ReadOverlay(dir)
		testkit.Must(t, err)
		if len(overlay.Files) != 2 || overlay.Files[ofTheCase] == nil {
			t.Errorf("with the answers in %s, it has %q", expected, overlay.Files)
		}
	}
}
