package redact

import (
	"os"
	"strings"
	"testing"

	"trapstreet/internal/testkit"
)

const key = "sk-0123456789abcdefghijklmnopqrstuvwxyz"

func TestAKeyIsMaskedWhereverAFileIsSplit(t *testing.T) {
	var keys Keys
	keys.AddVars([]string{"A_API_KEY=" + key, "OTHER=" + strings.Repeat("x", 30), "PIN_PASSWORD=1234567890123"})
	for _, at := range []int{0, 24<<10 - 5, 24 << 10, 32<<10 - 5, 100_000} {
		dir, before := t.TempDir(), strings.Repeat("x", at)
		testkit.Write(t, dir, map[string]string{"out/file": before + key + " 1234567890123 " + key[:30] + "…"})
		testkit.Must(t, os.Link(dir+"/out/file", dir+"/linked"))
		testkit.Must(t, keys.Folder(dir+"/out"))
		text, _ := os.ReadFile(dir + "/out/file")
		if got := strings.ReplaceAll(string(text), "*", ""); got != before+Mask+" 1234567890123 "+Mask+"…" {
			t.Errorf("at %d: got %s", at, got[at:])
		}
		if held, _ := keys.InFolder(dir); !held {
			t.Error("a file of the user's own was changed through a link")
		}
	}
}

func TestWhichVariablesHoldKeys(t *testing.T) {
	const random = "Zq81Lm04Xc77Tb29Rk"
	for entry, secret := range map[string]string{
		"OPENAI_API_KEYS=sk-a" + random + ",sk-b" + random: "sk-b" + random,
		"AWS_BEARER_TOKEN_BEDROCK=" + random:               random,
		"GITHUB_PAT=" + random:                             random,
		"MINE=ghp_" + random:                               "ghp_" + random,
		"DATABASE_URL=postgres://u:" + random + "@db/name": random,
		`X_API_KEY=q"` + random:                            random,
		"TOKEN_MODEL=claude-sonnet-4-5-20250929":           "",
		"AUTH_URL=https://example.com/" + random:           "",
		"BUILD=" + random:                                  "",
	} {
		var keys Keys
		keys.AddVars([]string{entry})
		got := string(keys.Bytes([]byte(entry)))
		if secret == "" && got != entry || secret != "" && strings.Contains(got, secret) {
			t.Errorf("%s became %s", entry, got)
		}
	}
}
