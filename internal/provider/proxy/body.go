package proxy

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"trapstreet/internal/base/jsonval"
)

// tap passes a body on as it is, and shows it to a writer. Done is called once: at the end,
// before the last bytes are passed on, or when the reader gives up.
type tap struct {
	io.ReadCloser
	copy io.Writer
	done func()
}

func newTap(body io.ReadCloser, encoding string, into io.Writer, done func()) *tap {
	if encoding == "" || encoding == "identity" {
		return &tap{body, into, sync.OnceFunc(done)}
	}
	packed, feed := io.Pipe()
	var unpacking sync.WaitGroup
	unpacking.Go(func() {
		unpack(into, packed, strings.ToLower(encoding))
		_ = packed.Close()
	})
	return &tap{body, feed, sync.OnceFunc(func() {
		_ = feed.Close()
		unpacking.Wait()
		done()
	})}
}

// unpack copies as much as can be read.
func unpack(into io.Writer, packed io.Reader, encoding string) {
	var plain io.Reader
	var err error
	switch encoding {
	case "gzip":
		plain, err = gzip.NewReader(packed)
	case "deflate":
		plain, err = zlib.NewReader(packed)
	case "br":
		plain = brotli.NewReader(packed)
	case "zstd":
		plain, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20))
	}
	if plain != nil && err == nil {
		_, _ = io.Copy(into, plain)
	}
}

func (t *tap) Read(buffer []byte) (int, error) {
	n, err := t.ReadCloser.Read(buffer)
	_, _ = t.copy.Write(buffer[:n]) // what cannot be read must still pass
	if err != nil {
		t.done()
	}
	return n, err
}

func (t *tap) Close() error {
	t.done()
	return t.ReadCloser.Close()
}

const largestEdited = 64 << 20

type readCloser struct {
	io.Reader
	io.Closer
}

// askForUsage makes a streamed chat request ask for usage, and reports whether it had not.
func askForUsage(r *http.Request) bool {
	if r.Body == nil || r.Header.Get("Content-Encoding") != "" {
		return false
	}
	text, err := io.ReadAll(io.LimitReader(r.Body, largestEdited))
	r.Body = readCloser{io.MultiReader(bytes.NewReader(text), r.Body), r.Body}
	var request jsonval.Value
	if err != nil || !bytes.Contains(text, []byte(`"stream"`)) || request.UnmarshalJSON(text) != nil {
		return false
	}
	options := request.Get("stream_options")
	if string(request.Get("stream")) != "true" || string(options.Get("include_usage")) == "true" {
		return false
	}
	text = request.With("stream_options", options.With("include_usage", jsonval.Of(true)))
	r.Body = io.NopCloser(bytes.NewReader(text))
	r.ContentLength = int64(len(text))
	r.TransferEncoding = nil
	r.Header.Set("Content-Length", strconv.Itoa(len(text)))
	r.Header.Set("Accept-Encoding", "identity") // so that the extra chunk can be taken out
	return true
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
		whole, endsEvent := !w.midLine, w.dropped && len(bytes.TrimSpace(line)) == 0
		if w.midLine = err == bufio.ErrBufferFull; !w.midLine { //nolint:errorlint // bufio does not wrap it
			w.err = err
		}
		if w.dropped = whole && isUsageChunk(line); !w.dropped && !endsEvent {
			w.pending = line
		}
	}
	n := copy(buffer, w.pending)
	if w.pending = w.pending[n:]; len(w.pending) > 0 {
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
