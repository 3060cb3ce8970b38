package guest

import (
	"archive/tar"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"time"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/tarball"
)

// ErrGone means that the guest has ended, and the container with it.
var ErrGone = errors.New("the container has ended")

// stopWithin is how long a guest has to end a job, before it is given up.
const stopWithin = 10 * time.Second

// Client is the host's end. It takes one call at a time.
type Client struct {
	// Address is where programs inside reach the proxy.
	Address string

	requests *sender
	replies  *gob.Decoder
	from     io.Closer
}

// Connect waits until a guest has started.
func Connect(ctx context.Context, to io.Writer, from io.ReadCloser) (*Client, error) {
	c := &Client{requests: newSender(to), replies: gob.NewDecoder(from), from: from}
	defer context.AfterFunc(ctx, func() { _ = from.Close() })()
	var hello reply
	if c.replies.Decode(&hello) != nil {
		return nil, ErrGone
	}
	c.Address = hello.Address
	return c, nil
}

// Run returns a command's exit code. What it started goes on running, unless ctx has ended.
func (c *Client) Run(ctx context.Context, command Command, stdout, stderr io.Writer) (int, error) {
	if err := c.requests.send(request{Run: &command}); err != nil {
		return 0, ErrGone
	}
	return c.await(ctx, stdout, stderr)
}

// SetUp makes folders and files.
func (c *Client) SetUp(ctx context.Context, setup Setup) error {
	if err := c.requests.send(request{Setup: &setup}); err != nil {
		return ErrGone
	}
	_, err := c.await(ctx, io.Discard, io.Discard)
	return err
}

// Watch returns ErrMeddled if a process that is still running opens or changes a file in these folders. It takes a moment, if there is any.
func (c *Client) Watch(ctx context.Context, folders ...string) error {
	if err := c.requests.send(request{Watch: folders}); err != nil {
		return ErrGone
	}
	var touched strings.Builder
	if _, err := c.await(ctx, &touched, io.Discard); err != nil || touched.Len() == 0 {
		return err
	}
	return fmt.Errorf("%w: %s", ErrMeddled, touched.String())
}

// Put copies a file or folder of the host to a place inside, for all to read.
func (c *Client) Put(ctx context.Context, from, to string) error {
	return c.put(ctx, from, request{Put: to})
}

// PutBack is Put for what came out of a container, and keeps its modes.
func (c *Client) PutBack(ctx context.Context, from, to string) error {
	return c.put(ctx, from, request{Put: to, KeepModes: true})
}

func (c *Client) put(ctx context.Context, from string, r request) error {
	if err := c.requests.send(r); err != nil {
		return ErrGone
	}
	failure := tarball.Pack(writer{c.requests, func(data []byte) any { return request{Data: data} }}, from, nil)
	_ = c.requests.send(request{End: true})
	_, err := c.await(ctx, io.Discard, io.Discard)
	return errors.Join(failure, err)
}

// Get copies a file or folder from inside to the host. It leaves out the links that lead out of it, and names them.
func (c *Client) Get(ctx context.Context, from string, exclude []string, to string, limits tarball.Limits) (leftOut []string, _ error) {
	if err := c.requests.send(request{Get: from, Exclude: exclude}); err != nil {
		return nil, ErrGone
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	archive, feed := io.Pipe()
	unpacked := make(chan error)
	go func() {
		err := tarball.Unpack(archive, to, limits, func(header *tar.Header) bool {
			header.Mode |= 0o600
			if path.IsAbs(header.Linkname) && paths.Within(from, header.Linkname) {
				header.Linkname, _ = filepath.Rel(path.Dir(path.Join(from, header.Name)), header.Linkname)
			}
			if !tarball.StaysInside(header) {
				leftOut = append(leftOut, path.Join(from, header.Name))
				return false
			}
			return true
		})
		_ = archive.Close()
		if err != nil {
			stop()
		}
		unpacked <- err
	}()
	_, err := c.await(ctx, feed, io.Discard)
	_ = feed.CloseWithError(err)
	err = cmp.Or(<-unpacked, err)
	return leftOut, err
}

// await reads a job's replies up to its last.
func (c *Client) await(ctx context.Context, stdout, stderr io.Writer) (int, error) {
	done := make(chan struct{})
	watched := make(chan struct{})
	release := context.AfterFunc(ctx, func() {
		defer close(watched)
		_ = c.requests.send(request{Stop: true})
		select {
		case <-done:
		case <-time.After(stopWithin):
			_ = c.from.Close()
		}
	})
	defer func() {
		close(done)
		if !release() { // or its Stop could reach the next job
			<-watched
		}
	}()
	for {
		var r reply
		switch err := c.replies.Decode(&r); {
		case err != nil:
			return 0, ErrGone
		case r.NotFound:
			return 0, fs.ErrNotExist
		case r.Error != "":
			return 0, errors.New(r.Error)
		case r.Done:
			return r.Exit, nil
		case len(r.Stdout) > 0:
			_, _ = stdout.Write(r.Stdout) // whoever reads it notices what is missing
		default:
			_, _ = stderr.Write(r.Stderr)
		}
	}
}
