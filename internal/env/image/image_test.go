package image

import (
	"archive/tar"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/testkit"
	"trapstreet/internal/testkit/images"
)

type layer = []images.Entry

// pulled returns the image of some layers, and the folder that holds all images.
func pulled(t *testing.T, layers ...layer) (*Image, string, error) {
	home, registry := t.TempDir(), images.NewRegistry()
	defer registry.Close()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "DOCKER_CONFIG"} {
		t.Setenv(name, home)
	}
	reference, err := registry.Push("some", v1.ConfigFile{}, layers...)
	testkit.Must(t, err)
	found, err := Pull(t.Context(), reference, func(string) {})
	caches, _ := os.UserCacheDir()
	return found, caches + "/trapstreet/images", err
}

func TestLayersLieOverEachOther(t *testing.T) {
	hard := images.Entry{Header: tar.Header{Name: "same", Typeflag: tar.TypeLink, Linkname: "usr/lib/old"}}
	setuid := images.File("su", "x")
	setuid.Mode = 0o4755
	found, _, err := pulled(t,
		layer{images.File("gone", "x"), images.File("emptied/deep/lower", "x"), images.File("usr/lib/old", "1"), images.Link("lib", "usr/lib"), images.File("was-file", "x")},
		layer{images.File(".wh.gone", ""), images.File("emptied/deep/upper", "x"), images.File("emptied/.wh..wh..opq", ""), hard, images.Dir("was-file"), setuid},
		layer{images.File("lib/old", "22")})
	testkit.Must(t, err)
	var got []string
	for _, file := range filehash.List(found.Root).Files {
		got = append(got, fmt.Sprint(file.Name, ":", file.Size))
	}
	if want := "emptied/deep/upper:1 lib/old:2 same:1 su:1 usr/lib/old:2"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
	if info, _ := os.Stat(found.Root + "/su"); info.Mode() != 0o755 {
		t.Errorf("su has the mode %v", info.Mode())
	}
}

func TestAnAbsoluteLinkLeadsIntoTheImage(t *testing.T) {
	outside := t.TempDir()
	testkit.Write(t, outside, map[string]string{"mine": "untouched", "other": "untouched"})
	found, _, err := pulled(t,
		layer{images.Dir("run"), images.Link("var/run", "/run"), images.Link("out", outside)},
		layer{images.File("var/run/x", "x"), images.File("out/mine", "x"), images.File("out/.wh.other", "")})
	testkit.Must(t, err)
	for file, want := range map[string]string{
		found.Root + "/run/x": "x", found.Root + outside + "/mine": "x", outside + "/mine": "untouched", outside + "/other": "untouched",
	} {
		if got, _ := os.ReadFile(file); string(got) != want {
			t.Errorf("%s has %q", file, got)
		}
	}
}

func TestLayersThatAreRefusedLeaveNothing(t *testing.T) {
	outside := t.TempDir()
	testkit.Write(t, outside, map[string]string{"mine": "untouched"})
	huge := images.Entry{Header: tar.Header{Name: "huge", Typeflag: tar.TypeReg, Size: 33 << 30}}
	hard := images.Entry{Header: tar.Header{Name: "hard", Typeflag: tar.TypeLink, Linkname: "../../../../../../.." + outside + "/mine"}}
	for what, c := range map[string]struct {
		layer
		want string
	}{
		"a name with ..":     {layer{images.File("a/../../mine", "x")}, "leads out"},
		"a link that climbs": {layer{images.Link("a/up", "../../..")}, "leads out"},
		"a hard link":        {layer{hard}, "leads out"},
		"a whiteout of ..":   {layer{images.File(".wh...", "")}, "leads out"},
		"too much":           {layer{huge}, "the limit of 32 GiB"},
	} {
		_, dir, err := pulled(t, c.layer)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", what, err)
		}
		left, _ := filepath.Glob(dir + "/*")
		if mine, _ := os.ReadFile(outside + "/mine"); len(left) > 0 || string(mine) != "untouched" {
			t.Errorf("%s: left %v, and %q outside", what, left, mine)
		}
	}
}

func TestAPrivateImageIsPulledWithDockersLoginAndKeptOnce(t *testing.T) {
	_, dir, err := pulled(t, layer{images.File("a", "x")})
	testkit.Must(t, err)
	registry := images.NewRegistry()
	defer registry.Close()
	_, err = registry.Push("private", v1.ConfigFile{}, layer{images.File("a", "x")})
	testkit.Must(t, err)
	guarded := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user+":"+password == "me:secret" {
			registry.Config.Handler.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="images"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer guarded.Close()
	host := strings.TrimPrefix(guarded.URL, "http://")
	if _, err := Pull(t.Context(), host+"/private", func(string) {}); err == nil || !strings.Contains(err.Error(), "docker login") {
		t.Errorf("without a login: %v", err)
	}
	testkit.Write(t, os.Getenv("DOCKER_CONFIG"), map[string]string{"config.json": `{"auths": {"` + host + `": {"auth": "bWU6c2VjcmV0"}}}`})
	_, err = Pull(t.Context(), host+"/private", func(string) {})
	testkit.Must(t, err)
	if unpacked := paths.Folders(dir); len(unpacked) != 1 {
		t.Errorf("one image under two names is in %v", unpacked)
	}
}
