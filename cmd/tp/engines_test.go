package main

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/rogpeppe/go-internal/testscript"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/testkit"
	"trapstreet/internal/testkit/images"
)

// TestEngines runs the scripts in testdata/engines/all under each engine, and those in its own folder.
// A script finds the engine in ENGINE, and its files have the word REGISTRY replaced.
func TestEngines(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("environments need Linux")
	}
	testkit.Need(t, "busybox")
	registry := serveImages(t)
	for _, engine := range []string{"bwrap", "podman"} {
		t.Run(engine, func(t *testing.T) {
			testkit.Need(t, engine)
			setUp := func(env *testscript.Env) error {
				state, err := os.MkdirTemp("", "tp-")
				if err != nil {
					return err
				}
				env.Defer(func() { _ = filecopy.RemoveTree(state) })
				vars, err := images.PodmanVars(state, env.Getenv("HOME"))
				env.Vars = append(append(env.Vars, vars...), "ENGINE="+engine, "REGISTRY="+registry)
				return cmp.Or(err, fillIn(env.WorkDir, "REGISTRY/", registry+"/"))
			}
			runScripts(t, "testdata/engines/all/*.txtar", setUp)
			runScripts(t, "testdata/engines/"+engine+"/*.txtar", setUp)
		})
	}
}

func serveImages(t *testing.T) (host string) {
	registry := images.NewRegistry()
	t.Cleanup(registry.Close)
	system, err := images.Busybox()
	testkit.Must(t, err)
	inApp := v1.Config{WorkingDir: "/app", Env: []string{"FROM_IMAGE=yes"}}
	for name, image := range map[string]struct {
		v1.ConfigFile
		top []images.Entry
	}{
		"box":      {ConfigFile: v1.ConfigFile{Config: inApp}},
		"foreign":  {v1.ConfigFile{Architecture: "s390x"}, []images.Entry{images.File("bin/sh", "\x7fELF")}},
		"as-guest": {ConfigFile: v1.ConfigFile{Config: v1.Config{User: "guest", WorkingDir: "/app"}}},
		"serving": {
			v1.ConfigFile{Config: v1.Config{Entrypoint: []string{"/enter"}, WorkingDir: "/app"}},
			[]images.Entry{images.File("enter", "#!/bin/sh\nsleep 0.3; httpd -p 8080 -h /app; exec \"$@\"\n")},
		},
		"fixtures": {v1.ConfigFile{Config: inApp}, []images.Entry{images.Dir("tests"), images.File("tests/fixture", "original\n")}},
		"healthy": {
			v1.ConfigFile{Config: v1.Config{
				Entrypoint: []string{"/enter"}, WorkingDir: "/app", Healthcheck: &v1.HealthConfig{Test: []string{"CMD", "test", "-e", "/tmp/healthy"}},
			}},
			[]images.Entry{images.File("enter", "#!/bin/sh\n(sleep 1; touch /tmp/healthy) & exec \"$@\"\n")},
		},
		"verifier": {top: []images.Entry{images.Dir("tests"), images.File("tests/test.sh", "#!/bin/sh\ncp /app/answer /logs/verifier/reward.txt\n")}},
	} {
		_, err := registry.Push(name, image.ConfigFile, system, image.top)
		testkit.Must(t, err)
	}
	return registry.Host
}

func fillIn(dir, word, with string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); err == nil && strings.Contains(string(text), word) {
			return os.WriteFile(path, []byte(strings.ReplaceAll(string(text), word, with)), 0o666)
		}
		return err
	})
}
