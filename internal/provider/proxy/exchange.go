package proxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"syscall"
	"time"

	"trapstreet/internal/base/buffers"
	"trapstreet/internal/base/machine"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/provider"
	"trapstreet/internal/provider/replies"
	"trapstreet/internal/provider/transcript"
	"trapstreet/internal/report"
)

// largestHeld is the size up to which a request is kept in memory, so that it can be sent again.
const largestHeld = 64 << 20

// exchange is one request on its way through the proxy. The links of the chain find it in the request's context.
type exchange struct {
	session  *Session
	upstream *upstream
	// path is the one to ask upstream for, escaped.
	path string
	// body is a POST's as the caller sent it, or nil if it is too large to hold. Request is what was read of it.
	body    []byte
	request *replies.Reader
	// model is the one that the request names.
	model string
	paid  bool
	// worstCase is the most that the call of a caller on Terms can cost.
	worstCase float64
	// ownClient is set for a call of tp's own client, and lets it be sent interim statuses.
	ownClient http.ResponseWriter
	// addedUsage is set when the request was made to ask for usage.
	addedUsage bool
	// failure is that of the latest attempt, if the provider answered it with an error.
	failure replies.Failure
	// outcome is how the latest attempt ended, or nil while it has not.
	outcome *replies.Outcome

	// sent is when the latest attempt left, or else when the request came. lastByte is when the answer last grew.
	sent, lastByte        time.Time
	attempts, rateLimited int
	// flight is the latest attempt's place in its window.
	flight *flight
	// reply is what the meter has read of the answer.
	reply *replies.Reader
	// settled is what the call used: one record, and one more for each model that it consulted.
	settled []report.Call
	// replayed is set when the reply came from the cache.
	replayed bool
	// summary is set once the call has ended.
	summary transcript.Call
}

// record tells the session of a call, which has ended or is still growing.
func (e *exchange) record(call report.Call, ended bool) {
	e.session.observer.Record(call)
	if ended {
		e.settled = append(e.settled, call)
	}
	if err := e.session.used.count(call, ended); err != nil {
		e.session.observer.Abort(err)
	}
}

// ended notes how an attempt ended.
func (e *exchange) ended(outcome replies.Outcome) {
	e.outcome = &outcome
	if !outcome.Succeeded() {
		outcome.Words = e.session.routes.proxy.keys.Text(redact.Report, e.upstream.Name+" "+outcome.Words)
	}
	if !e.paid {
		e.session.ledger.addSideCall(outcome)
		return
	}
	// A caller can act on an error in a stream, or on its own impatience, before the proxy sees the call end.
	known := cmp.Or(e.lastByte, time.Now())
	if outcome.Abandoned {
		known = e.sent
	}
	e.session.ledger.addCall(attempt{outcome, e.model, e.sent, known})
}

func (e *exchange) succeeded() bool { return e.outcome != nil && e.outcome.Succeeded() }

// inform sends tp's own client an interim status. Other clients may not expect one.
func (e *exchange) inform(status int) {
	if e.ownClient != nil {
		e.ownClient.WriteHeader(status)
	}
}

type exchangeKey struct{}

func exchangeOf(r *http.Request) *exchange { return r.Context().Value(exchangeKey{}).(*exchange) }

func (e *exchange) forward(w http.ResponseWriter, r *http.Request) {
	if refusesSocket(w, r) {
		return
	}
	ctx, cancel := context.WithCancel(context.WithValue(r.Context(), exchangeKey{}, e))
	defer cancel()
	e.sent = time.Now()
	if r.UserAgent() == provider.UserAgent {
		e.ownClient = w
	}
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	defer e.endWithSession(cancel, control)()
	e.session.count(1, 0)
	defer e.session.count(-1, 0)
	proxy := httputil.ReverseProxy{
		Rewrite: e.rewrite, Transport: e.session.routes.chain, ErrorHandler: e.fail, BufferPool: buffers.Pool{}, ErrorLog: quiet,
	}
	w.Header()["Content-Type"] = nil // or a reply that has none would be given one
	proxy.ServeHTTP(w, r.WithContext(ctx))
	// In full duplex, net/http drops the connection's next request if this one's body is left for it to drain.
	if r.ContentLength != 0 {
		_, _ = control.Flush(), r.Body.Close()
	}
}

// endWithSession stops the exchange when its session is closed, until the returned function is called.
// Deadlines then free a call whose client has neither gone nor gone on. They spoil the connection, which
// a judge inside tp would use for its next case, so a call that ends by itself is given a moment to.
func (e *exchange) endWithSession(cancel func(), control *http.ResponseController) (done func()) {
	ended := make(chan struct{})
	forced := make(chan bool, 1)
	stop := context.AfterFunc(e.session.open, func() {
		cancel()
		select {
		case <-ended:
			forced <- false
		case <-time.After(200 * time.Millisecond):
			_ = control.SetWriteDeadline(time.Now())
			_ = control.SetReadDeadline(time.Now())
			forced <- true
		}
	})
	return func() {
		close(ended)
		if !stop() && <-forced {
			panic(http.ErrAbortHandler) // which closes the connection
		}
	}
}

func (e *exchange) rewrite(r *httputil.ProxyRequest) {
	out, target := r.Out, e.upstream.url
	path, _ := url.PathUnescape(e.path)
	out.Host = ""
	out.URL = &url.URL{
		Scheme: target.Scheme, Host: e.upstream.host(path), Path: path, RawPath: e.path,
		RawQuery: strings.Trim(target.RawQuery+"&"+r.In.URL.RawQuery, "&"),
	}
	e.upstream.putKey(out)
	if password, _ := target.User.Password(); target.User != nil {
		out.SetBasicAuth(target.User.Username(), password)
	}
	e.paid = out.Method == http.MethodPost && !freePath.MatchString(path)
	e.request = replies.NewReader("")
	if out.Method != http.MethodPost || out.Body == nil {
		return
	}
	held := bytes.NewBuffer(make([]byte, 0, min(max(out.ContentLength, 0), largestHeld)+bytes.MinRead))
	_, err := held.ReadFrom(io.LimitReader(out.Body, largestHeld))
	body := held.Bytes()
	_, _ = e.request.Write(body)
	e.model = e.request.Model
	if match := modelInPath.FindStringSubmatch(path); match != nil {
		e.model = match[1]
	}
	if e.paid {
		e.session.ledger.beginCall()
	}
	if err != nil || len(body) == largestHeld {
		out.Body = readCloser{io.MultiReader(bytes.NewReader(body), out.Body), out.Body}
		return
	}
	e.body = body
	// Other servers of this API may refuse an option that they do not know.
	takesOption := e.upstream.owner != "" && e.upstream.seller().StreamsUsageIfAsked
	needsUsage := e.session.purse != nil && !e.upstream.RefusesStreamOptions
	if (takesOption || needsUsage) && strings.HasSuffix(path, "/chat/completions") {
		body, e.addedUsage = askForUsage(body)
		if e.addedUsage {
			out.Header.Set("Accept-Encoding", "identity") // so that the extra chunk can be taken out
		}
	}
	out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	out.Body, _ = out.GetBody()
	out.ContentLength = int64(len(body))
	out.TransferEncoding = nil
}

// fail answers a request that got no reply from the provider.
func (e *exchange) fail(w http.ResponseWriter, r *http.Request, err error) {
	message := fmt.Sprintf("cannot reach %s at %s: %v", e.upstream.Name, e.upstream.url.Host, err)
	_, missed := errors.AsType[Miss](err)
	switch _, exhausted := errors.AsType[Exhausted](err); {
	case missed:
		e.session.observer.Abort(err)
		refuse(w, http.StatusPreconditionFailed, err.Error())
		return
	case exhausted:
		e.session.observer.Abort(err)
		refuse(w, http.StatusPaymentRequired, err.Error())
		return
	case machine.IsOutOfFiles(err):
		e.session.observer.Abort(fmt.Errorf("%s\n%s", message, machine.FilesRemedy))
	case isNobodyThere(err) && !e.upstream.pacer.hasAnswered.Load():
		e.ended(replies.Outcome{Trouble: report.Denied, Words: fmt.Sprintf("could not be reached at %s: %v\n"+
			"check the address, and that its server is running", e.upstream.url.Host, err)})
		if e.ownClient != nil {
			w.Header().Set(replies.ShouldRetryHeader, "false")
		}
	case r.Context().Err() == nil:
		e.ended(replies.Outage(fmt.Sprintf("could not be reached at %s: %v", e.upstream.url.Host, err)))
	case e.outcome == nil:
		e.ended(replies.Abandoned)
	}
	refuse(w, http.StatusBadGateway, message)
}

// isNobodyThere recognises a wrong port or host, as against a server that is failing.
func isNobodyThere(err error) bool {
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	return errors.Is(err, syscall.ECONNREFUSED) || isLookup && lookup.IsNotFound
}
