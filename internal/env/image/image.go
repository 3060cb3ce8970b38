// Package image pulls container images with no daemon, and keeps each one unpacked, once, in the user's cache.
package image

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"trapstreet/internal/base/atomicfile"
	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/filelock"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
)

// Image is one that is ready to be started.
type Image struct {
	// Digest identifies it, and Root is how its engine knows it: for bubblewrap a folder, and otherwise an id.
	Digest, Root string
	Config       Config
}

// Config is what an image says about the commands that run in it.
type Config struct {
	Env, Entrypoint  []string
	WorkingDir, User string
}

// CheckPlatform refuses an image that this machine could only emulate.
func CheckPlatform(system, architecture string) error {
	if architecture != runtime.GOARCH || system != "linux" {
		return fmt.Errorf("it is for %s/%s, and this machine is linux/%s\nuse an image for this machine, or a machine for this image",
			system, architecture, runtime.GOARCH)
	}
	return nil
}

// Pull returns an image, which it fetches unless it has before. As with Docker, a tag that it has is not looked up again.
func Pull(ctx context.Context, reference string, note func(string)) (found *Image, err error) {
	parsed, err := name.ParseReference(reference)
	if err != nil {
		return nil, err
	}
	caches, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(caches, "trapstreet", "images")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	record := filepath.Join(dir, filehash.Bytes([]byte(parsed.Name()))+".json")
	if found = recorded(record); found != nil {
		return found, nil
	}
	err = filelock.With(ctx, dir, func() (err error) {
		if found, err = fetch(ctx, parsed, dir, note); err != nil {
			return err
		}
		return atomicfile.Write(record, dir, 0o600, func(w io.Writer) error { return jsonval.Write(w, found) })
	})
	return found, err
}

func recorded(path string) (found *Image) {
	if text, _ := os.ReadFile(path); json.Unmarshal(text, &found) != nil || found == nil || !paths.IsDir(found.Root) {
		return nil
	}
	return found
}

func fetch(ctx context.Context, reference name.Reference, dir string, note func(string)) (*Image, error) {
	note("pulling " + reference.String())
	pulled, err := remote.Image(reference, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain),
		remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	if err != nil {
		return nil, fmt.Errorf("%w\ncheck its name, and for a private one log in with docker login", err)
	}
	config, errConfig := pulled.ConfigFile()
	digest, errDigest := pulled.Digest()
	layers, errLayers := pulled.Layers()
	if err := errors.Join(errConfig, errDigest, errLayers); err != nil {
		return nil, err
	}
	if err := CheckPlatform(config.OS, config.Architecture); err != nil {
		return nil, err
	}
	c := config.Config
	found := &Image{digest.String(), filepath.Join(dir, digest.Hex), Config{c.Env, c.Entrypoint, c.WorkingDir, c.User}}
	if paths.IsDir(found.Root) { // under another name
		return found, nil
	}
	partial := filepath.Join(dir, "partial") // which a tp that was killed may have left
	defer func() { _ = filecopy.RemoveTree(partial) }()
	if err := cmp.Or(filecopy.RemoveTree(partial), os.Mkdir(partial, 0o755)); err != nil {
		return nil, err
	}
	if err := unpack(layers, partial, &progress{note: note, layers: len(layers)}); err != nil {
		return nil, err
	}
	return found, os.Rename(partial, found.Root)
}

// progress tells of each layer as it begins, and then every few seconds.
type progress struct {
	note          func(string)
	layer, layers int
	size, written int64
	told          time.Time
}

func (p *progress) begin(layer v1.Layer) {
	p.size, _ = layer.Size()
	p.layer++
	p.tell()
}

func (p *progress) Write(data []byte) (int, error) {
	p.written += int64(len(data))
	if time.Since(p.told) > 3*time.Second {
		p.tell()
	}
	return len(data), nil
}

func (p *progress) tell() {
	p.told = time.Now()
	p.note(fmt.Sprintf("  layer %d of %d (%s); %s unpacked", p.layer, p.layers, humanize.IBytes(uint64(p.size)), humanize.IBytes(uint64(p.written))))
}
