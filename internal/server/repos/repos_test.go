package repos

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"sync/atomic"
	"testing"

	"trapstreet/internal/gitsrc"
	"trapstreet/internal/testkit"
)

func TestIsPublic(t *testing.T) {
	for address, want := range map[string]bool{
		"140.82.112.3": true, "2606:4700::1": true,
		"127.0.0.1": false, "10.1.2.3": false, "169.254.1.1": false, "100.64.0.1": false, "0.0.0.0": false,
		"::1": false, "::ffff:192.168.0.1": false, "fd00::1": false, "64:ff9b::a00:1": false,
	} {
		if isPublic(netip.AddrPortFrom(netip.MustParseAddr(address), 443)) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}

func TestPrefixesMatchWholeSegments(t *testing.T) {
	f, err := NewFetcher([]string{"file:///srv/git", "git@corp.example:team/"})
	testkit.Must(t, err)
	for repo, want := range map[string]string{
		"file:///srv/git/a/b":         "file:///srv/git/a/b",
		"https://corp.example/team/r": "git@corp.example:team/r",
		"file:///srv/gitter/a":        "", "file:///srv/git/../etc": "", "file:///srv/git/%2e%2e/etc": "",
		"https://corp.example/teams/r": "", "https://corp.example.net/team/r": "",
	} {
		if got, _ := f.allowedURL(repo); got != want {
			t.Errorf("%s is fetched at %q, want %q", repo, got, want)
		}
	}
}

// countingServer is an https server of the test's own that counts who connects.
func countingServer(t *testing.T, handler http.Handler) (*httptest.Server, *atomic.Int32) {
	server, connections := httptest.NewUnstartedServer(handler), new(atomic.Int32)
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.StartTLS()
	t.Cleanup(server.Close)
	return server, connections
}

func TestGitCannotReachALocalServer(t *testing.T) {
	testkit.Need(t, "git")
	local, connections := countingServer(t, http.NotFoundHandler())
	f, _ := NewFetcher(nil)
	_, err := f.Tree(t.Context(), gitsrc.Source{Repo: local.URL + "/o/r"})
	if !errors.Is(err, errNotPublic) || connections.Load() != 0 {
		t.Errorf("got %v after %d connections", err, connections.Load())
	}
}

func TestTheTunnelHoldsAfterARedirect(t *testing.T) {
	inner, connections := countingServer(t, http.NotFoundHandler())
	outer, reached := countingServer(t, http.RedirectHandler(inner.URL, http.StatusFound))
	ctx, refuse := context.WithCancelCause(t.Context())
	proxy, err := startTunnel(ctx, func(to netip.AddrPort) bool { return to.String() == outer.Listener.Addr().String() }, refuse)
	testkit.Must(t, err)
	client := outer.Client()
	client.Transport.(*http.Transport).Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy) }
	if reply, err := client.Get(outer.URL); err == nil {
		_ = reply.Body.Close()
	}
	if reached.Load() == 0 || connections.Load() != 0 || !errors.Is(context.Cause(ctx), errNotPublic) {
		t.Errorf("outer saw %d, inner saw %d, and the cause is %v", reached.Load(), connections.Load(), context.Cause(ctx))
	}
}
