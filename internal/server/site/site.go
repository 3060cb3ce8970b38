// Package site is what the API and the pages share: the router, the hub, and reading a request.
package site

import (
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"

	"trapstreet/internal/server/hub"
)

// Site routes requests.
type Site struct {
	Hub *hub.Hub
	// BaseURL is the public address, without a slash at the end. It is empty unless the operator gave it.
	BaseURL string
	// Routes lists the patterns that were added.
	Routes []string

	mux     http.ServeMux
	uploads atomic.Int64
}

// HandleFunc adds a route.
func (s *Site) HandleFunc(pattern string, handler func(http.ResponseWriter, *http.Request)) {
	s.Routes = append(s.Routes, pattern)
	s.mux.HandleFunc(pattern, s.holding(handler))
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Base is the address under which the sender of a request knows the server.
func (s *Site) Base(r *http.Request) string {
	if s.BaseURL != "" {
		return s.BaseURL
	}
	return "http://" + r.Host
}

// From is the network that a request came from, for rate limits. A server with a public address
// believes what a proxy on its own network adds to X-Forwarded-For, and nothing before that.
func (s *Site) From(r *http.Request) string {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	ip := peer.Addr().Unmap()
	if s.BaseURL != "" && (ip.IsLoopback() || ip.IsPrivate()) {
		hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		if last, err := netip.ParseAddr(strings.TrimSpace(hops[strings.LastIndexByte(hops, ',')+1:])); err == nil {
			ip = last.Unmap()
		}
	}
	if ip.Is6() { // one subscriber has a whole /64
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return ip.String()
}

// BearerToken returns a request's API token, or "".
func BearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}
