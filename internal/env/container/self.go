package container

import (
	"context"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"trapstreet/internal/env/guest"
)

// program is how tp gets into a container, and is started there.
type program struct {
	mounts  []Mount
	command []string
}

// self brings along the C library of a tp that was built with cgo, as the image may have another or none.
var self = sync.OnceValues(func() (program, error) {
	path, err := os.Executable()
	if err != nil {
		return program{}, err
	}
	const inside, libraries = guest.Dir + "/tp", guest.Dir + "/lib"
	p := program{[]Mount{{Source: path, At: inside}}, []string{inside}}
	loader := loaderOf(path)
	if loader == "" {
		return p, nil
	}
	listed, err := output(context.Background(), loader, "--list", path)
	if err != nil {
		return p, fmt.Errorf("cannot list tp's libraries: %w\nbuild it with CGO_ENABLED=0", err)
	}
	p.mounts = append(p.mounts, Mount{Source: loader, At: libraries + "/loader"})
	p.command = []string{libraries + "/loader", "--library-path", libraries, inside}
	for line := range strings.Lines(string(listed)) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[1] == "=>" && !strings.Contains(fields[0], "/") {
			p.mounts = append(p.mounts, Mount{Source: fields[2], At: libraries + "/" + fields[0]})
		}
	}
	return p, nil
})

// loaderOf is empty for a static program.
func loaderOf(path string) string {
	file, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			name, _ := io.ReadAll(segment.Open())
			return strings.TrimRight(string(name), "\x00")
		}
	}
	return ""
}
