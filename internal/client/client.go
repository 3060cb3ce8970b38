// Package client talks to a leaderboard server, keeps the user's logins, and decides what may be
// submitted. Publishing has two steps, so that the user can be asked in between: PrepareUpload
// reads all that would be sent and refuses what must not be, and Publish sends it.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/wire"
)

const maxReplyBytes = 128 << 20

// Client is a server, and the token for it if there is one.
type Client struct {
	Server, Token string
	// Version is that of this tp, which a server may refuse.
	Version string
	// Retrying, if set, is told before a request is sent again.
	Retrying func(cause error, wait time.Duration)

	// silence is set for a client that works beside a run. It tries each request once, and briefly.
	silence *silence
}

// Refusal is an error that the server answered with.
type Refusal struct {
	Status int
	wire.Problem
}

func (r *Refusal) Error() string { return r.Message }

// HasStatus reports whether the server refused with this status.
func HasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.Status == status
}

// Redirects are not followed: they would drop a report's body, or carry the token elsewhere.
var httpClient = &http.Client{
	Timeout:       5 * time.Minute,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// call sends a request once: a POST if it has a body, and otherwise a GET.
func call[T any](ctx context.Context, c *Client, path string, body []byte) (T, error) {
	if body != nil {
		return send[T](ctx, c, http.MethodPost, path, body)
	}
	return send[T](ctx, c, http.MethodGet, path, nil)
}

func send[T any](ctx context.Context, c *Client, method, path string, body []byte) (result T, err error) {
	if c.silence != nil {
		brief, cancel := context.WithTimeout(ctx, besideARunWithin)
		defer cancel()
		ctx = brief
		c.silence.begin()
	}
	request, err := http.NewRequestWithContext(ctx, method, c.Server+path, bytes.NewReader(body))
	if err != nil {
		return result, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "tp/"+c.Version)
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	reply, err := httpClient.Do(request)
	if err != nil {
		return result, httpretry.Later(fmt.Errorf("cannot reach %s: %w\ncheck the address and your connection", c.Server,
			errors.Unwrap(err)))
	}
	defer reply.Body.Close()
	if c.silence != nil {
		c.silence.end()
	}
	text, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes))
	switch {
	case err != nil:
		return result, httpretry.Later(fmt.Errorf("the connection to %s was lost: %w", c.Server, err))
	case reply.StatusCode >= http.StatusMultipleChoices:
		refusal := c.refusal(reply, text)
		if refusal.Code == "QUOTA_EXCEEDED" { // which lasts until tomorrow
			return result, refusal
		}
		return result, httpretry.ByStatus(refusal, reply)
	case json.Unmarshal(text, &result) != nil:
		return result, fmt.Errorf("%s did not answer as a trapstreet server does\ncheck --server or %s", c.Server, ServerVar)
	}
	return result, nil
}

func (c *Client) refusal(reply *http.Response, text []byte) *Refusal {
	refusal := &Refusal{Status: reply.StatusCode}
	_ = json.Unmarshal(text, &refusal.Problem) // a proxy's error page is not JSON
	switch location := reply.Header.Get("Location"); {
	case reply.StatusCode == http.StatusUnauthorized && refusal.Code != "ACCOUNT_DISABLED":
		refusal.Message = fmt.Sprintf("%s wants a valid login\nrun: tp auth login --server %s", c.Server, c.Server)
	case location != "":
		refusal.Message = fmt.Sprintf("%s redirects to %s\nuse that server's address", c.Server, location)
	default:
		refusal.Message = cmp.Or(refusal.Message, c.Server+" answered "+reply.Status)
	}
	return refusal
}

// persist is call for a request that does no harm when it arrives twice.
func persist[T any](ctx context.Context, c *Client, path string, body []byte) (T, error) {
	if c.silence != nil {
		return call[T](ctx, c, path, body)
	}
	return httpretry.Do(ctx, c.Retrying, func() (T, error) { return call[T](ctx, c, path, body) })
}

// Me returns the holder of the token.
func (c *Client) Me(ctx context.Context) (wire.User, error) {
	me, err := call[wire.Me](ctx, c, "/api/me", nil)
	return me.User, err
}

// capabilities are all false for a server that has no such route.
func (c *Client) capabilities(ctx context.Context) (wire.Capabilities, error) {
	all, err := persist[wire.Capabilities](ctx, c, "/api/v2/capabilities", nil)
	if err != nil && !httpretry.MayPass(err) && ctx.Err() == nil {
		return wire.Capabilities{}, nil
	}
	return all, err
}

func (c *Client) runtime() wire.Runtime {
	return wire.Runtime{Orchestrator: "tp", Executor: "tp", TrapVersion: c.Version}
}

func runPath(id, rest string) string { return "/api/v2/runs/" + url.PathEscape(id) + rest }
