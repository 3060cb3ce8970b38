package redact

import (
	"os"
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/testkit"
)

const key = "sk-0123456789abcdefghijklmnopqrstuvwxyz"

func TestAKeyIsMaskedWhereverAFileIsSplit(t *testing.T) {
	var keys Keys
	keys.AddVars([]string{"A_API_KEY=" + key, "OTHER=" + strings.Repeat("x", 30), "PIN_PASSWORD=1234567890123"})
	for _, at := range []int{0, 24<<10 - 262, 24<<10 - 257, 24<<10 - 5, 24 << 10, 32<<10 - 5, 100_000} {
		dir, before := t.TempDir(), strings.Repeat("x", at)
		testkit.Write(t, dir, map[string]string{"out/file": before + key + " 1234567890123 " + key[:30] + "…"})
		testkit.Must(t, os.Link(dir+"/out/file", dir+"/linked"))
		testkit.Must(t, keys.MaskFiles(Answer, dir+"/out"))
		text, _ := os.ReadFile(dir + "/out/file")
		if got := strings.ReplaceAll(string(text), "*", ""); got != before+Mask+" 1234567890123 "+Mask+"…" {
			t.Errorf("at %d: got %s", at, got[at:])
		}
		if held, _ := keys.InFolder(Answer, dir); !held {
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
		got := keys.Text(Answer, entry)
		if secret == "" && got != entry || secret != "" && strings.Contains(got, secret) {
			t.Errorf("%s became %s", entry, got)
		}
	}
}

func TestShortSecretsAreMaskedWhereThatSpoilsNoAnswer(t *testing.T) {
	const never = Log + 1
	for _, test := range []struct {
		entry, text string
		from        Place
	}{
		{"DB_PASSWORD=Tr0ub4dor-3", "as Tr0ub4dor-3.", Answer},
		{"OPENAI_API_KEY=sk-local123", "sk-local123", Answer},
		{"OPENAI_API_KEY=sk-local", "sk-local", Answer},
		{"DATABASE_URL=postgres://app:p%40ss#1@db/app", "p@ss#1", Answer},
		{"DSN=host=db password=hunter2 user=app", "hunter2", Answer},
		{`PGPASSWORD=a"b\c12`, `"a\"b\\c12"`, Answer},
		{"DB_PASSWORD=postgres", "I would take postgres.", Report},
		{"DB_PASSWORD=postgres", "postgresql", never},
		{"DB_PASS=123456", "123456", Report},
		{"DB_PASSWORD=abc", "abc", Report},
		{"DBPASS=Zx9-kk2", "Zx9-kk2", Answer},
		{"PGPASSWORD=swordfish", `'user\nswordfish'`, Report},
		{"DATABASE_URL=postgres://u:Xy7,k;Q@h/d", "Xy7,k;Q", Answer},
		{"DSN=Server=h;Password=my pass 9;", "my pass 9", Answer},
		{"MODEL_KEY=gpt-4o", "gpt-4o", Report},
		{"PROXY_BYPASS=localhost", "localhost", never},
		{"DB_PASSWORD=abc", "{'DB_PASSWORD': 'abc'}", Answer},
		{"REDIS_URL=redis://:abc@cache", "redis://:abc@cache", Answer},
		{"OPENAI_API_KEY=ollama", "ollama", Report},
		{"OPENAI_API_KEY=test", "test", Log},
		{"DB_PASSWORD=pw12", "pw12", Report},
		{"SORT_KEY=user_id", "user_id", Log},
		{"MAX_TOKEN=5", "MAX_TOKEN=5 on line 5", never},
		{"USE_TOKEN=true", "true", never},
		{"PWD=work", "work", never},
	} {
		var keys Keys
		keys.AddVars([]string{test.entry})
		for place := Answer; place <= Log; place++ {
			if got := keys.Text(place, test.text); (got != test.text) != (place >= test.from) {
				t.Errorf("with %s, in place %d: %s", test.entry, place, got)
			}
		}
	}
}

func TestMaskedJSONStaysValid(t *testing.T) {
	var keys Keys
	keys.AddVars([]string{"A_PASSWORD=1234", "B_PASSWORD=reason"})
	got := keys.JSON(Report, jsonval.Value(`{"score":1234,"A_PASSWORD":1234,"reason":["no\nreason",{},"\u0072eason",null]}`))
	if want := `{"score":1234,"A_PASSWORD":"****","reason":["no\n******",{},"******",null]}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestOnlyCredentialsAreNoSettings(t *testing.T) {
	for entry, want := range map[string]string{
		"MODEL=small": "small", "MAX_TOKEN=5": "5", "PARTITION_KEY=customer_id_hash": "customer_id_hash", "DB=pg://a:b@h/d": "pg@h/d",
		"OPENAI_API_KEY=x": "none", "HF_TOKEN=hf_1234567890": "none", "DB_PASSWORD=abc": "none",
		"SECOND_PASS=true": "true", "N_PASS=5": "5", "MODEL_KEY=gpt-4o": "gpt-4o", "SIGNING_KEY=Zx9-kk2": "none",
	} {
		name, value, _ := strings.Cut(entry, "=")
		got, isSetting := Setting(name, value)
		if !isSetting {
			got = "none"
		}
		if got != want {
			t.Errorf("%s: got %s", entry, got)
		}
	}
}
