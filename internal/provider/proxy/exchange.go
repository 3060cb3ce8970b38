package proxy

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"trapstreet/internal/base/buffers"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

var (
	generationPath = regexp.MustCompile(`(/v1/messages|/completions|/responses|/embeddings|/generations|` +
		`/speech|/transcriptions|:(stream)?[gG]enerateContent)/?$`)
	modelInPath = regexp.MustCompile(`/models/([^/:]+):`)
)

// exchange is one request on its way through the proxy.
type exchange struct {
	session  *Session
	upstream upstream
	// path is the one to ask upstream for, escaped.
	path    string
	started time.Time
	// asked is the model that the request named, for a reply that names none.
	asked      atomic.Value
	addedUsage bool
}

func (e *exchange) forward(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	// The deadlines free a call whose client has neither gone nor gone on.
	defer context.AfterFunc(e.session.open, func() {
		cancel()
		_, _ = control.SetWriteDeadline(time.Now()), control.SetReadDeadline(time.Now())
	})()
	e.started = time.Now()
	proxy := httputil.ReverseProxy{
		Rewrite: e.rewrite, ModifyResponse: e.watch, Transport: e.session.proxy.transport,
		BufferPool: buffers.Pool{}, ErrorLog: quiet,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			refuse(w, http.StatusBadGateway, fmt.Sprintf("cannot reach %s at %s: %v", e.upstream.Name, e.upstream.url.Host, err))
		},
	}
	w.Header()["Content-Type"] = nil // or a reply that has none would be given one
	proxy.ServeHTTP(w, r.WithContext(ctx))
	// In full duplex, net/http drops the connection's next request if this one's body is left for it to drain.
	if r.ContentLength != 0 {
		_, _ = control.Flush(), r.Body.Close()
	}
}

func (e *exchange) rewrite(r *httputil.ProxyRequest) {
	out, target := r.Out, e.upstream.url
	path, _ := url.PathUnescape(e.path)
	out.Host, out.URL = "", &url.URL{
		Scheme: target.Scheme, Host: target.Host, Path: path, RawPath: e.path,
		RawQuery: strings.Trim(target.RawQuery+"&"+r.In.URL.RawQuery, "&"),
	}
	if password, _ := target.User.Password(); target.User != nil {
		out.SetBasicAuth(target.User.Username(), password)
	}
	if out.Method != http.MethodPost || out.Body == nil {
		return
	}
	// Other servers of this API may refuse an option that they do not know.
	e.addedUsage = e.upstream.owner == "openai" && strings.HasSuffix(path, "/chat/completions") && askForUsage(out)
	if match := modelInPath.FindStringSubmatch(path); match != nil {
		e.asked.Store(match[1])
	}
	out.Body = readCloser{io.TeeReader(out.Body, &skimmer{found: func(key string, value []byte) {
		if model := (jsonval.Value{}); key == "model" && model.UnmarshalJSON(value) == nil {
			e.asked.Store(model.Text())
		}
	}}), out.Body}
}

// watch reads the replies to POSTs alone: fetching a stored response repeats its usage.
func (e *exchange) watch(reply *http.Response) error {
	if reply.StatusCode == http.StatusSwitchingProtocols {
		e.settle(newReading(), true)
		return nil
	}
	if reply.Request.Method != http.MethodPost {
		return nil
	}
	read, encoding := newReading(), reply.Header.Get("Content-Encoding")
	generated := reply.StatusCode < http.StatusMultipleChoices && generationPath.MatchString(reply.Request.URL.Path)
	reply.Body = newTap(reply.Body, encoding, read, func() {
		e.settle(read, generated)
		if _, seen := read.usage(); generated && reply.Request.Context().Err() == nil {
			e.session.proxy.budget.countReply(seen)
		}
	})
	if e.addedUsage && generated && encoding == "" {
		reply.Body = readCloser{&withoutUsageChunk{lines: bufio.NewReaderSize(reply.Body, 16<<10)}, reply.Body}
		reply.ContentLength = -1
		reply.Header.Del("Content-Length")
	}
	return nil
}

func (e *exchange) settle(read *reading, generated bool) {
	usage, seen := read.usage()
	if !seen && !generated {
		return
	}
	asked, _ := e.asked.Load().(string)
	call := report.Call{
		Provider: e.upstream.Name, Seller: cmp.Or(e.upstream.owner, e.upstream.Name),
		Model: words.Short(cmp.Or(read.model, asked), 200), At: e.started, Usage: usage, Unmetered: !seen,
	}
	if usd := read.charged(); seen && call.Seller == "openrouter" && usd != nil {
		call.USD, call.List = usd, "reported by OpenRouter"
	}
	e.session.proxy.book.Price(&call)
	e.session.proxy.budget.Count(call)
	e.session.record(call)
}

// refuse answers in the form that the providers' libraries show to their users.
func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"type":"error","error":{"type":"tp_proxy_error","message":%s}}`, jsonval.Of("tp: "+message))
}
