// Package image pulls container images with no daemon, and keeps each one unpacked, once, in the user's cache.
package image

import (
	"context"
	"crypto/rand"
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
	// Platform is set for one that has to be emulated.
	Platform string
}

// Config is what an image says about the commands that run in it.
type Config struct {
	Env, Entrypoint  []string
	WorkingDir, User string
	Healthcheck      *v1.HealthConfig
}

// CheckPlatform refuses an image that is not for this machine.
func CheckPlatform(system, architecture string) error {
	if architecture != runtime.GOARCH || system != "linux" {
		return fmt.Errorf("it is for %s/%s, and this machine is linux/%s\nDocker and podman can emulate another processor, or --build a case's Dockerfile",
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
	record := filepath.Join(dir, filehash.Bytes([]byte(parsed.Name()))+".image")
	if found = recorded(record); found != nil {
		return found, nil
	}
	if found, err = fetch(ctx, parsed, dir, note); err != nil {
		return nil, err
	}
	return found, atomicfile.Write(record, dir, 0o600, func(w io.Writer) error { return jsonval.Write(w, found) })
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
	found := &Image{Digest: digest.String(), Root: filepath.Join(dir, digest.Hex), Config: Config{c.Env, c.Entrypoint, c.WorkingDir, c.User, c.Healthcheck}}
	return found, unpackOnce(ctx, layers, found.Root, &progress{note: note, name: reference.String(), layers: len(layers), told: time.Now()})
}

// unpackOnce fills a folder beside root and renames it. Its lock keeps out only those who want the same image.
func unpackOnce(ctx context.Context, layers []v1.Layer, root string, p *progress) error {
	partial := root + ".partial"
	if err := os.MkdirAll(partial, 0o700); err != nil {
		return err
	}
	err := filelock.With(ctx, partial, func() error {
		defer func() { _ = filecopy.RemoveTree(partial) }() // with what a tp that was killed has left
		if paths.IsDir(root) {                              // under another name, or by the last to hold the lock
			return nil
		}
		own := filepath.Join(partial, rand.Text())
		if err := os.MkdirAll(own, 0o755); err != nil {
			return err
		}
		if err := unpack(layers, own, p); err != nil {
			return err
		}
		return os.Rename(own, root)
	})
	if paths.IsDir(root) {
		return nil
	}
	return err
}

// progress tells of the layers every few seconds.
type progress struct {
	note          func(string)
	name          string
	layer, layers int
	size, written int64
	told          time.Time
}

func (p *progress) begin(layer v1.Layer) {
	p.size, _ = layer.Size()
	p.layer++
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
	p.note(fmt.Sprintf("%s: layer %d of %d (%s); %s unpacked", p.name, p.layer, p.layers, humanize.IBytes(uint64(p.size)), humanize.IBytes(uint64(p.written))))
}
