package repos

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"syscall"
	"time"
)

const errNotPublic = Refusal("its address is not a public one; the server's operator can allow it with --allow-repo")

// startTunnel returns the address of a proxy for git, which lasts as long as ctx. Every
// connection is checked at the moment it is made, so neither a redirect nor a name that
// changes its answer gets past it.
func startTunnel(ctx context.Context, mayDial func(netip.AddrPort) bool, refuse context.CancelCauseFunc) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	dialer := net.Dialer{Timeout: 10 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(address); err != nil || !mayDial(target) {
			return errNotPublic
		}
		return nil
	}}
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			http.Error(w, "https only", http.StatusForbidden)
			return
		}
		remote, err := dialer.DialContext(ctx, "tcp", r.Host)
		if errors.Is(err, errNotPublic) {
			refuse(errNotPublic)
		}
		if err != nil {
			http.Error(w, "cannot connect", http.StatusBadGateway)
			return
		}
		defer remote.Close()
		splice(ctx, w, remote)
	})}
	go func() { _ = server.Serve(listener) }()
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return "http://" + listener.Addr().String(), nil
}

func splice(ctx context.Context, w http.ResponseWriter, remote net.Conn) {
	local, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer local.Close()
	defer context.AfterFunc(ctx, func() { _ = remote.Close() })()
	_, _ = io.WriteString(local, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(remote, buffered)
		_ = remote.Close()
	}()
	_, _ = io.Copy(local, remote)
}

// reserved are the ranges that netip counts as global although they are not on the internet,
// or that carry an IPv4 address inside an IPv6 one.
var reserved = []string{
	"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "198.18.0.0/15", "198.51.100.0/24",
	"203.0.113.0/24", "240.0.0.0/4", "::/96", "64:ff9b::/32", "100::/64", "2001::/23", "2001:db8::/32", "2002::/16", "fec0::/10",
}

func isPublic(target netip.AddrPort) bool {
	ip := target.Addr().Unmap().WithZone("")
	return ip.IsGlobalUnicast() && !ip.IsPrivate() &&
		!slices.ContainsFunc(reserved, func(block string) bool { return netip.MustParsePrefix(block).Contains(ip) })
}
