// Package images makes container images from this machine's busybox, and serves them on loopback.
package images

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// Entry is a file of a layer.
type Entry struct {
	tar.Header
	Content string
}

// File is a program or any other file.
func File(name, content string) Entry {
	return Entry{tar.Header{Name: name, Typeflag: tar.TypeReg, Mode: 0o755, Size: int64(len(content))}, content}
}

// Link is a symbolic one.
func Link(name, target string) Entry {
	return Entry{Header: tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}}
}

// Dir is a folder that all can write to.
func Dir(name string) Entry {
	return Entry{Header: tar.Header{Name: name + "/", Typeflag: tar.TypeDir, Mode: 0o777}}
}

// Busybox is the layer of a small system, with a user named guest. It needs a static busybox on PATH.
func Busybox() ([]Entry, error) {
	path, errPath := exec.LookPath("busybox")
	program, errRead := os.ReadFile(path)
	applets, errList := exec.Command(path, "--list").Output()
	entries := []Entry{
		Dir("bin"), Dir("tmp"), Dir("app"), Dir("etc"), File("bin/busybox", string(program)),
		File("etc/passwd", "root:x:0:0::/root:/bin/sh\nguest:x:1000:1000::/tmp:/bin/sh\n"), File("etc/group", "root:x:0:\nguest:x:1000:\n"),
	}
	for applet := range strings.FieldsSeq(string(applets)) {
		if applet != "busybox" {
			entries = append(entries, Link("bin/"+applet, "busybox"))
		}
	}
	return entries, errors.Join(errPath, errRead, errList)
}

// Registry is one on loopback.
type Registry struct {
	*httptest.Server
	// Host is the start of its images' references.
	Host string
}

// NewRegistry starts an empty one.
func NewRegistry() Registry {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	return Registry{server, strings.TrimPrefix(server.URL, "http://")}
}

// Push makes an image of some layers. It is for this machine unless the config says otherwise.
func (r Registry) Push(repository string, config v1.ConfigFile, layers ...[]Entry) (reference string, err error) {
	config.OS = "linux"
	config.Architecture = cmp.Or(config.Architecture, runtime.GOARCH)
	config.RootFS.Type = "layers"
	image, err := mutate.ConfigFile(empty.Image, &config)
	for i := 0; i < len(layers) && err == nil; i++ {
		var layer v1.Layer
		packed := pack(layers[i])
		if layer, err = tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed)), nil }); err == nil {
			image, err = mutate.AppendLayers(image, layer)
		}
	}
	reference = r.Host + "/" + repository
	parsed, errName := name.ParseReference(reference)
	if err := errors.Join(err, errName); err != nil {
		return "", err
	}
	return reference, remote.Write(parsed, image)
}

// pack lets an entry claim a size that it does not have.
func pack(entries []Entry) []byte {
	var packed bytes.Buffer
	out := tar.NewWriter(&packed)
	for _, entry := range entries {
		_ = out.WriteHeader(&entry.Header)
		_, _ = io.WriteString(out, entry.Content)
	}
	_ = out.Close()
	return packed.Bytes()
}

// PodmanVars keep podman's images and state in a folder, whose path must be short.
func PodmanVars(dir, home string) ([]string, error) {
	files := map[string]string{
		dir + "/storage.conf":                    "[storage]\ndriver = 'vfs'\ngraphroot = '" + dir + "/graph'\nrunroot = '" + dir + "/run'\n",
		dir + "/containers.conf":                 "[engine]\nruntime = 'runc'\nevents_logger = 'none'\nlock_type = 'file'\ntmp_dir = '" + dir + "/tmp'\n",
		dir + "/registries.conf":                 "",
		home + "/.config/containers/policy.json": `{"default": [{"type": "insecureAcceptAnything"}]}`,
	}
	for path, content := range files {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
			return nil, err
		}
	}
	return []string{
		"CONTAINERS_STORAGE_CONF=" + dir + "/storage.conf", "CONTAINERS_CONF=" + dir + "/containers.conf",
		"CONTAINERS_REGISTRIES_CONF=" + dir + "/registries.conf", "PODMAN_IGNORE_CGROUPSV1_WARNING=1",
	}, nil
}
