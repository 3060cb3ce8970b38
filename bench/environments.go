package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/testkit/images"
)

// suite writes this number of cases in Harbor's format.
func (l *lab) suite(cases int, image, solution string) string {
	dir := must(os.MkdirTemp(l.dir, "suite-"))
	for n := range cases {
		for name, content := range map[string]string{
			"instruction.md": "Do it.\n", "solution/solve.sh": "#!/bin/sh\n" + solution + "\n",
			"tests/test.sh": "#!/bin/sh\necho 1 > /logs/verifier/reward.txt\n",
			"task.toml":     fmt.Sprintf("[environment]\ndocker_image = %q\nnetwork_mode = 'no-network'\n", image),
		} {
			write(fmt.Sprintf("%s/c%d/%s", dir, n, name), content)
		}
	}
	return dir
}

func measureEnvironments(l *lab) {
	registry := images.NewRegistry()
	defer registry.Close()
	image := must(registry.Push("box", v1.ConfigFile{}, must(images.Busybox())))
	state := must(os.MkdirTemp("", "tp-"))
	defer os.RemoveAll(state)
	vars := must(images.PodmanVars(state, l.dir))
	// Podman is measured on an overlay, as it is installed, and not on the slow storage that tests use.
	write(state+"/storage.conf", fmt.Sprintf("[storage]\ndriver = 'overlay'\ngraphroot = '%s/graph'\nrunroot = '%[1]s/run'\n", state))
	oracle := func(dir, engine string, flags ...string) float64 {
		args := slices.Concat(vars, []string{l.tp, "run", ".", "--agent", "oracle", "--engine", engine, "--min-score", "1"}, flags)
		return l.run(dir, "env", args...).seconds
	}
	const cases = 40
	quick := l.suite(cases, image, "true")
	plain := l.task(cases, "sh -c true", "sh -c 'echo {}'")
	oracle(quick, "bwrap", "--limit", "1") // which pulls the image
	stored := filehash.DiskUse(filepath.Join(l.dir, ".cache"))
	l.atMost("An environment under bwrap adds to a case, verifier included", medianOf(5, func() float64 {
		return 1000 * (oracle(quick, "bwrap") - l.run(plain, l.tp, "run").seconds) / cases
	}), 60, " ms")
	if _, err := exec.LookPath("podman"); err == nil {
		oracle(quick, "podman", "--limit", "1")
		ratio := oracle(quick, "podman") / oracle(quick, "bwrap")
		l.atLeast("The same cases under podman, against bwrap", ratio, 5, "×")
	}
	l.atMost("50 environments that sleep 5 s, all at once", oracle(l.suite(50, image, "sleep 5"), "bwrap", "-j", "50"), 10, " s")
	l.atMost("The disk that images take after those, against after the first", float64(filehash.DiskUse(filepath.Join(l.dir, ".cache")))/float64(stored), 1, "×")
}
