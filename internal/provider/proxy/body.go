package proxy

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"trapstreet/internal/base/jsonval"
)

// tap passes a body on as it is, and shows it to a writer. Done is called once: at the end, before
// the last bytes are passed on, or when the reader gives up. It gets io.EOF if the body came whole.
type tap struct {
	io.ReadCloser
	copy  io.Writer
	flush func()
	done  func(error)
	once  sync.Once
}

func newTap(body io.ReadCloser, encoding string, into io.Writer, done func(error)) *tap {
	if encoding == "" || encoding == "identity" {
		return &tap{ReadCloser: body, copy: into, flush: func() {}, done: done}
	}
	packed, feed := io.Pipe()
	var unpacking sync.WaitGroup
	unpacking.Go(func() {
		if plain := unpack(packed, encoding); plain != nil {
			_, _ = io.Copy(into, plain) // as much as can be read
		}
		_ = packed.Close()
	})
	return &tap{ReadCloser: body, copy: feed, done: done, flush: func() {
		_ = feed.Close()
		unpacking.Wait()
	}}
}

func (t *tap) finish(err error) {
	t.once.Do(func() {
		t.flush()
		t.done(err)
	})
}

// unpack returns nil for a body that is not packed in a known way.
func unpack(packed io.Reader, encoding string) (plain io.Reader) {
	var err error
	switch strings.ToLower(encoding) {
	case "gzip":
		plain, err = gzip.NewReader(packed)
	case "deflate":
		plain, err = zlib.NewReader(packed)
	case "br":
		plain = brotli.NewReader(packed)
	case "zstd":
		plain, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20))
	}
	if err != nil {
		return nil
	}
	return plain
}

func (t *tap) Read(buffer []byte) (int, error) {
	n, err := t.ReadCloser.Read(buffer)
	_, _ = t.copy.Write(buffer[:n]) // what cannot be read must still pass
	if err != nil {
		t.finish(err)
	}
	return n, err
}

func (t *tap) Close() error {
	defer t.finish(context.Canceled) // after any tap inside it, as at the end of the body
	return t.ReadCloser.Close()
}

type readCloser struct {
	io.Reader
	io.Closer
}

// askForUsage makes a streamed chat request ask for usage, and reports whether it had not.
func askForUsage(body []byte) ([]byte, bool) {
	var request jsonval.Value
	if !bytes.Contains(body, []byte(`"stream"`)) || request.UnmarshalJSON(body) != nil {
		return body, false
	}
	options := request.Get("stream_options")
	if string(request.Get("stream")) != "true" || string(options.Get("include_usage")) == "true" {
		return body, false
	}
	return request.With("stream_options", options.With("include_usage", jsonval.Of(true))), true
}

// peek returns the start of an error's body, unpacked, and leaves the body to be read again.
func peek(reply *http.Response) []byte {
	const most = 64 << 10
	start, _ := io.ReadAll(io.LimitReader(reply.Body, most))
	reply.Body = readCloser{io.MultiReader(bytes.NewReader(start), reply.Body), reply.Body}
	if plain := unpack(bytes.NewReader(start), reply.Header.Get("Content-Encoding")); plain != nil {
		start, _ = io.ReadAll(io.LimitReader(plain, most))
	}
	return start
}

// withoutUsageChunk hides the chunk that askForUsage caused. Its choices are empty, which
// crashes a program that did not ask for it.
type withoutUsageChunk struct {
	lines            *bufio.Reader
	pending          []byte
	err              error
	midLine, dropped bool
}

func (w *withoutUsageChunk) Read(buffer []byte) (int, error) {
	for len(w.pending) == 0 && w.err == nil {
		line, err := w.lines.ReadSlice('\n')
		whole := !w.midLine
		endsEvent := w.dropped && len(bytes.TrimSpace(line)) == 0
		w.midLine = err == bufio.ErrBufferFull //nolint:errorlint // bufio does not wrap it
		if !w.midLine {
			w.err = err
		}
		w.dropped = whole && isUsageChunk(line)
		if !w.dropped && !endsEvent {
			w.pending = line
		}
	}
	n := copy(buffer, w.pending)
	w.pending = w.pending[n:]
	if len(w.pending) > 0 {
		return n, nil
	}
	return n, w.err
}

func isUsageChunk(line []byte) bool {
	data, isData := bytes.CutPrefix(line, []byte("data:"))
	var chunk jsonval.Value
	return isData && bytes.Contains(data, []byte("[]")) && chunk.UnmarshalJSON(data) == nil &&
		string(chunk.Get("choices")) == "[]" && chunk.Get("usage").IsObject()
}
