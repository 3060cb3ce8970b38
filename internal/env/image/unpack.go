package image

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	securejoin "github.com/cyphar/filepath-securejoin"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"trapstreet/internal/base/tarball"
)

// limits hold for all the layers of an image together.
var limits = tarball.Limits{Bytes: 32 << 30, Files: 2_000_000}

// A layer deletes a file of the layers below with an entry whose name has a prefix, and all that a folder held with a special one.
const (
	whiteout = ".wh."
	opaque   = ".wh..wh..opq"
)

// unpack lays the layers over each other in order, so that a hard link finds its file. The library's own
// flattening goes from the top down, and passes over entries that ought to be refused.
func unpack(layers []v1.Layer, dir string, p *progress) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	u := &tarball.Unpacker{Root: root, Limits: limits}
	for i, layer := range layers {
		p.begin(layer)
		content, err := layer.Uncompressed()
		if err == nil {
			err = cmp.Or(applyLayer(u, io.TeeReader(content, p)), content.Close())
		}
		if err != nil {
			return fmt.Errorf("layer %d: %w", i+1, err)
		}
	}
	return nil
}

func applyLayer(u *tarball.Unpacker, content io.Reader) error {
	in := tar.NewReader(content)
	own := map[string]bool{}
	for {
		header, err := in.Next()
		if errors.Is(err, io.EOF) {
			return checkDigest(content)
		}
		if err == nil {
			err = applyEntry(u, header, in, own)
		}
		if err != nil {
			return err
		}
	}
}

// checkDigest reads a layer's padding, as the library checks a download only at its end.
func checkDigest(content io.Reader) error {
	_, err := io.CopyN(io.Discard, content, 64<<20)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(err, errors.New("it goes on long after its last file"))
}

// applyEntry notes in own the paths that this layer has, which its whiteouts do not touch.
func applyEntry(u *tarball.Unpacker, header *tar.Header, content io.Reader, own map[string]bool) error {
	name := path.Clean(strings.TrimLeft(header.Name, "/"))
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%.200q leads out of the image", header.Name)
	}
	name, err := inImage(u.Root, name)
	if err == nil && header.Typeflag == tar.TypeLink && filepath.IsLocal(strings.TrimLeft(header.Linkname, "/")) {
		header.Linkname, err = inImage(u.Root, header.Linkname)
	}
	if err != nil {
		return err
	}
	header.Name = name
	dir, base := path.Dir(name), path.Base(name)
	// An image's links may be absolute or wind about, as they are followed only inside its container.
	climbs := header.Typeflag == tar.TypeSymlink && !path.IsAbs(header.Linkname) && !filepath.IsLocal(path.Join(dir, header.Linkname))
	switch {
	case climbs, !filepath.IsLocal(name), base == whiteout+"..", name == "." && header.Typeflag != tar.TypeDir:
		return fmt.Errorf("%.200q leads out of the image", header.Name)
	case base == opaque:
		return removeLower(u.Root, dir, own)
	case strings.HasPrefix(base, whiteout):
		if gone := path.Join(dir, base[len(whiteout):]); !own[gone] {
			return u.Root.RemoveAll(gone)
		}
		return nil
	}
	for above := name; !own[above]; above = path.Dir(above) {
		own[above] = true
	}
	return u.Add(header, content)
}

// inImage follows the links among a name's folders as the image's container would, in which /var/run may lead to /run.
func inImage(root *os.Root, name string) (string, error) {
	dir, err := securejoin.SecureJoin(root.Name(), path.Dir(name))
	if err != nil {
		return "", err
	}
	return filepath.Rel(root.Name(), filepath.Join(dir, path.Base(name)))
}

func removeLower(root *os.Root, dir string, own map[string]bool) error {
	return fs.WalkDir(root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || name == dir || own[name]:
			return err
		}
		if err := root.RemoveAll(name); err != nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	})
}
