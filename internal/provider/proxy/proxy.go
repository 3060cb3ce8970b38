// Package proxy stands on loopback between programs and providers, and sees every call that they make.
//
// Each step gets a Session, whose address has a secret in its path, so a call is counted for the case
// that made it. Replies pass through as they come, and are skimmed for their usage on the way; a reply
// of any size takes little memory, and one that cannot be read still arrives untouched.
//
// A call goes through a chain of RoundTrippers, each in a file of its own. Limiting stops a case that has
// had its share, recording keeps the transcript, timing sums the call up, and caching may answer it. Then
// the budget may hold or refuse it, pacing holds it until its provider can take it, and the meter records what it used.
package proxy

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/redact"
)

// Proxy is one listener for all the steps of a command, which share its budget and its providers' limits.
type Proxy struct {
	budget *Budget
	// keys is told of those that calls carry.
	keys *redact.Keys
	note func(string)

	address string
	server  *http.Server
	waiting atomic.Int64

	cacheFailed, cacheSkipped sync.Once

	mu         sync.Mutex
	sessions   map[string]*Session
	pacers     map[string]*pacer
	windows    map[windowUse]bool
	transports []*http.Transport
}

var quiet = log.New(io.Discard, "", 0)

// Start listens on loopback. Note hears when a provider first makes calls wait.
func Start(budget *Budget, keys *redact.Keys, note func(string)) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot start the metering proxy: %w\nrun without it: --no-cost", err)
	}
	p := &Proxy{
		budget: budget, keys: keys, note: note, address: "http://" + listener.Addr().String(),
		sessions: map[string]*Session{}, pacers: map[string]*pacer{}, windows: map[windowUse]bool{},
	}
	p.server = &http.Server{Handler: p, ReadHeaderTimeout: time.Minute, ErrorLog: quiet}
	go func() { _ = p.server.Serve(listener) }()
	return p, nil
}

// Close stops listening.
func (p *Proxy) Close() {
	_ = p.server.Close()
	for _, transport := range p.transports {
		transport.CloseIdleConnections()
	}
}

// Waiting counts the calls that are being held until their provider, or the budget, can take them.
func (p *Proxy) Waiting() int { return int(p.waiting.Load()) }

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	parts := append(strings.SplitN(r.URL.EscapedPath(), "/", 4), "", "", "")
	session := p.enter(parts[1])
	if session == nil {
		refuse(w, http.StatusForbidden, "this address belongs to no case that is running")
		return
	}
	defer session.calls.Done()
	if session.purse != nil {
		session.serveStrictly(w, r)
		return
	}
	if endpoint, isByName := strings.CutPrefix(parts[2], "@"); isByName {
		session.serveByName(w, r, endpoint, parts[3])
		return
	}
	to := session.routes.upstreams[parts[2]]
	if to == nil {
		refuse(w, http.StatusNotFound, "this is not the address of a provider")
		return
	}
	if intended, is := to.isMistaken(r); is {
		refuse(w, http.StatusBadRequest, fmt.Sprintf("this call is for %s, and its client has taken %s for the address; set %s before tp starts",
			intended.Name, intended.Displaces, intended.BaseVars[0]))
		return
	}
	p.noteKeys(r)
	(&exchange{session: session, upstream: to, path: to.path("/" + parts[3])}).forward(w, r)
}

func (p *Proxy) enter(secret string) *Session {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.sessions[secret]
	if s != nil {
		s.calls.Add(1)
	}
	return s
}

var keyHeader = lazyregexp.New(`(Authorization|Api-?[Kk]ey|-Auth|Auth-Token|Access-Token|Secret|Subscription-Key)$`)

func (p *Proxy) noteKeys(r *http.Request) {
	for name, values := range r.Header {
		if keyHeader.MatchString(name) {
			p.keys.Add(values[0][strings.LastIndexByte(values[0], ' ')+1:]) // after any "Bearer"
		}
	}
	p.keys.Add(r.URL.Query().Get("key"))
}

// refuse answers in the form that the providers' libraries show to their users.
func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(refusal(message))
}

func refusal(message string) []byte {
	return fmt.Appendf(nil, `{"type":"error","error":{"type":"tp_proxy_error","message":%s}}`, jsonval.Of("tp: "+message))
}
