package site

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"net/http"
	"os"

	"trapstreet/internal/server/hub"
	"trapstreet/internal/server/memory"
)

// mostUploads bounds the disk that large bodies take while they arrive, or wait.
const mostUploads = 64

// spool keeps what is written to it in a temporary file, once that is more than a little.
type spool struct {
	start bytes.Buffer
	rest  *os.File
}

func (s *spool) Write(data []byte) (n int, err error) {
	if s.rest == nil && s.start.Len()+len(data) <= memory.SmallBytes {
		return s.start.Write(data)
	}
	if s.rest == nil {
		if s.rest, err = os.CreateTemp("", "tp-spool-"); err != nil {
			return 0, err
		}
		_ = os.Remove(s.rest.Name()) // so that nothing is left, however the server ends
	}
	return s.rest.Write(data)
}

func (s *spool) content() io.Reader {
	if s.rest == nil {
		return &s.start
	}
	return io.MultiReader(&s.start, io.NewSectionReader(s.rest, 0, math.MaxInt64))
}

func (s *spool) close() { _ = s.rest.Close() }

// ReadBody reads up to most bytes of a body, whose size is 0 if it is not known. A large one
// waits on disk for its turn, so a slow sender keeps nobody waiting.
func (s *Site) ReadBody(ctx context.Context, body io.Reader, size, most int64) ([]byte, error) {
	tooLarge := hub.Refuse(hub.TooLarge, "the request is larger than the limit of %d MiB", most>>20)
	if size > most {
		return nil, tooLarge
	}
	if size <= 0 || size > memory.SmallBytes {
		defer s.uploads.Add(-1)
		if s.uploads.Add(1) > mostUploads {
			return nil, memory.ErrBusy
		}
	}
	var waiting spool
	defer waiting.close()
	size, err := io.Copy(&waiting, io.LimitReader(body, most+1))
	switch _, isOfDisk := errors.AsType[*fs.PathError](err); {
	case isOfDisk:
		return nil, err
	case err != nil:
		return nil, hub.Refuse(hub.Invalid, "the request did not arrive whole; send it again")
	case size > most:
		return nil, tooLarge
	}
	if err := memory.Reserve(ctx, size); err != nil {
		return nil, err
	}
	text := make([]byte, size)
	_, err = io.ReadFull(waiting.content(), text)
	return text, err
}

// heldReply puts off the reply of a request that others wait for, so that a slow reader keeps nobody waiting.
type heldReply struct {
	http.ResponseWriter
	request context.Context
	later   spool
}

func (r *heldReply) Write(data []byte) (int, error) {
	if memory.KeepsOthersWaiting(r.request) {
		return r.later.Write(data)
	}
	return r.ResponseWriter.Write(data)
}

// Unwrap lets http.ResponseController reach the connection.
func (r *heldReply) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// holding counts the memory of a handler's requests.
func (s *Site) holding(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, hold := s.Hub.Memory.Hold(r.Context())
		reply := &heldReply{ResponseWriter: w, request: ctx}
		defer reply.later.close()
		defer hold.Release() // also after a panic
		handler(reply, r.WithContext(ctx))
		if memory.KeepsOthersWaiting(ctx) {
			hold.Release()
			_, _ = io.Copy(w, reply.later.content()) // it fails only when the reader has gone
		}
	}
}
