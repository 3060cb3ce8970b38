package client

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"
)

// AwaitBrowser gets a token by way of the user's browser, which open is to send to an address.
func (c *Client) AwaitBrowser(ctx context.Context, open func(address string)) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	state := rand.Text()
	tokens := make(chan string, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Without the state, any page could log the user in to an account of its choosing.
		if r.FormValue("state") != state || r.FormValue("api_key") == "" {
			http.Error(w, "This is not the login that tp is waiting for.", http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, "tp is logged in. You can close this tab.\n")
		select {
		case tokens <- r.FormValue("api_key"):
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }()
	defer func() {
		brief, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(brief)
	}()

	callback := fmt.Sprintf("http://localhost:%d/callback?state=%s", listener.Addr().(*net.TCPAddr).Port, state)
	open(c.Server + "/cli/authorize?return=" + url.QueryEscape(callback))
	select {
	case token := <-tokens:
		return token, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
