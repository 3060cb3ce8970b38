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
	"strconv"
	"time"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
	"trapstreet/internal/wire"
)

const maxReplyBytes = 128 << 20

// Client is a server, and the token for it if there is one.
type Client struct {
	Server, Token string
	// Retrying, if set, is told before a request is sent again.
	Retrying func(cause error, wait time.Duration)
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

// call sends a request once, with a body if it is not a GET.
func call[T any](ctx context.Context, c *Client, path string, body []byte) (result T, err error) {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, c.Server+path, bytes.NewReader(body))
	if err != nil {
		return result, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	reply, err := httpClient.Do(request)
	if err != nil {
		return result, httpretry.Later(fmt.Errorf("cannot reach %s: %w\ncheck the address and your connection", c.Server,
			errors.Unwrap(err)))
	}
	defer reply.Body.Close()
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
	case reply.StatusCode == http.StatusUnauthorized:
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
	return httpretry.Do(ctx, c.Retrying, func() (T, error) { return call[T](ctx, c, path, body) })
}

// Me returns the holder of the token.
func (c *Client) Me(ctx context.Context) (wire.User, error) {
	me, err := call[wire.Me](ctx, c, "/api/me", nil)
	return me.User, err
}

// Resolve finds the version that a run of this task would count for.
func (c *Client) Resolve(ctx context.Context, task report.Origin) (wire.Resolution, error) {
	return call[wire.Resolution](ctx, c, resolvePath(task), nil)
}

// destination is Resolve for a run that is about to be sent. What the server refuses to say
// is left for the submission to hear.
func (c *Client) destination(ctx context.Context, task report.Origin) (found wire.Resolution, err error) {
	if task.Anchored() {
		found, err = persist[wire.Resolution](ctx, c, resolvePath(task), nil)
	}
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Status < http.StatusInternalServerError {
		err = nil
	}
	return found, err
}

func resolvePath(task report.Origin) string {
	query := url.Values{"repo": {string(task.Repo)}, "commit": {string(task.Commit)}, "path": {string(task.Subdirectory)}}
	return "/api/v2/evaluations/resolve?" + query.Encode()
}

// Register creates a task.
func (c *Client) Register(ctx context.Context, task wire.NewTask) (wire.OneTask, error) {
	return call[wire.OneTask](ctx, c, "/api/tasks", jsonval.Of(task))
}

// AddVersion registers another commit of a task.
func (c *Client) AddVersion(ctx context.Context, id string, version wire.NewVersion) (wire.OneTask, error) {
	return call[wire.OneTask](ctx, c, "/api/tasks/"+url.PathEscape(id)+"/versions", jsonval.Of(version))
}

// Task returns one task.
func (c *Client) Task(ctx context.Context, id string) (wire.Task, error) {
	reply, err := call[wire.OneTask](ctx, c, "/api/tasks/"+url.PathEscape(id), nil)
	return reply.Task, err
}

// Tasks returns all tasks that the user may see.
func (c *Client) Tasks(ctx context.Context) ([]wire.Task, error) {
	tasks := []wire.Task{}
	for offset := 0; ; {
		page, err := call[wire.Tasks](ctx, c, "/api/tasks?limit=1000&offset="+strconv.Itoa(offset), nil)
		if tasks = append(tasks, page.Tasks...); err != nil || page.Next == nil || *page.Next <= offset {
			return tasks, err
		}
		offset = *page.Next
	}
}

// Leaderboard returns a whole board. The commit and the kind of score may be empty.
func (c *Client) Leaderboard(ctx context.Context, id, commit, gradedBy string) (wire.Leaderboard, error) {
	entries, unranked := []wire.Entry{}, []wire.Entry{}
	for offset := 0; ; {
		query := url.Values{
			"task_id": {id}, "commit": {commit}, "graded_by": {gradedBy}, "limit": {"1000"}, "offset": {strconv.Itoa(offset)},
		}
		page, err := call[wire.Leaderboard](ctx, c, "/api/leaderboard?"+query.Encode(), nil)
		entries, unranked = append(entries, page.Entries...), append(unranked, page.Unranked...)
		if err != nil || page.Next == nil || *page.Next <= offset {
			page.Entries, page.Unranked = entries, unranked
			return page, err
		}
		offset = *page.Next
	}
}
