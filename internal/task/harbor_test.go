package task

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func harborWith(text string, files ...string) *harbor {
	files = append(files, instructionFile, "tests/test.sh", "environment", "environment/Dockerfile")
	return parseHarbor("case", []byte(text), func(name string) bool { return slices.Contains(files, name) })
}

func TestOlderAndLooserSpellingsMeanTheSame(t *testing.T) {
	want := harborWith("[agent]\ntimeout_sec = 90\n[environment]\nmemory_mb = 2048\nnetwork_mode = 'no-network'\n")
	for _, text := range []string{
		"version = '1.0'\n[agent]\ntimeout_sec = 90.0\n[environment]\nmemory = '2G'\nallow_internet = false\nunknown = 1\n",
		"\ufeff[agent]\r\ntimeout_sec = '90'\r\nnetwork_mode = 'no-network'\r\n[verifier]\r\nnetwork_mode = 'NO-NETWORK'\r\n[environment]\r\nmemory = '2048 MB'\r\n",
	} {
		if got := harborWith(text); fmt.Sprint(*got) != fmt.Sprint(*want) || want.Container.MemoryMB != 2048 || want.Container.Network {
			t.Errorf("%q gives %+v, want %+v", text, got, want)
		}
	}
}

func TestWhichImageASeparateVerifierHas(t *testing.T) {
	const separate = "[verifier]\nenvironment_mode = 'separate'\n"
	for want, h := range map[string]*harbor{
		"own tests true":     harborWith("[verifier.environment]\ndocker_image = 'own'", "tests/Dockerfile"),
		" tests true":        harborWith(separate+"[environment]\ndocker_image = 'agents'", "tests/Dockerfile"),
		" environment false": harborWith(separate),
	} {
		if got := fmt.Sprint(h.Verifier.Separate.Image, " ", h.Verifier.Separate.Context, " ", h.Verifier.Separate.HasTests); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatIsWrongOrUnsupported(t *testing.T) {
	for text, want := range map[string]string{
		"artifacts = ['../x']":                                              "artifacts.source must be a path below the root",
		"[environment]\nmemory = 'lots'":                                    "environment.memory must be a size",
		"[environment]\nnetwork_mode = 'some'":                              "one of public, no-network, allowlist",
		"[environment.healthcheck]\nretries = 1":                            "environment.healthcheck.command must be given",
		"[verifier]\nenvironment_mode = 'shared'\nenvironment = {cpus = 1}": `must be "separate"`,
		"[agent]\nnetwork_mode = 'no-network'":                              "a network that changes",
		"artifacts = [{source = '/x', service = 'db'}]":                     "Docker Compose",
	} {
		if h := harborWith(text); !strings.Contains(fmt.Sprint(h.Problem, h.Unsupported), want) {
			t.Errorf("%q gives %v and %v, want %s", text, h.Problem, h.Unsupported, want)
		}
	}
}

func FuzzHarbor(f *testing.F) {
	f.Add("artifacts = ['/a', {source = 'b', destination = 'c', exclude = ['*']}]\n[verifier]\nenv = {A = 1}\n[environment]\nmemory = '1G'")
	f.Fuzz(func(t *testing.T, text string) {
		h := harborWith(text)
		for _, a := range h.Artifacts {
			if h.Problem == nil && !filepath.IsLocal(a.Destination) {
				t.Errorf("an artifact would be kept at %q", a.Destination)
			}
		}
	})
}
