// Package proxy stands on loopback between programs and providers, and sees every call that they make.
//
// Each step gets a Session, whose address has a secret in its path, so a call is counted for the case
// that made it. Replies pass through as they come, and are skimmed for their usage on the way; a reply
// of any size takes little memory, and one that cannot be read still arrives untouched.
package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"trapstreet/internal/provider"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/report"
)

// Proxy is one listener for all the cases of a solution.
type Proxy struct {
	book      *prices.Book
	budget    *Budget
	upstreams []upstream
	// fixed are the variables that are the same for every case.
	fixed     []string
	address   string
	server    *http.Server
	transport *http.Transport

	mu       sync.Mutex
	sessions map[string]*Session
}

type upstream struct {
	provider.Provider
	url *url.URL
	// owner is the provider whose host the address is on, if it is on one's.
	owner string
}

var quiet = log.New(io.Discard, "", 0)

// Start listens on loopback, and forwards to where the variables of an environment point.
func Start(getenv func(string) string, book *prices.Book, budget *Budget, warn func(string)) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot start the metering proxy: %w\nrun without it: --no-cost", err)
	}
	p := &Proxy{book: book, budget: budget, address: "http://" + listener.Addr().String(), sessions: map[string]*Session{}}
	var defaults []string
	for _, known := range provider.All {
		if !known.Always && provider.First(getenv, known.KeyVars...) == "" {
			continue
		}
		address, err := url.Parse(cmp.Or(provider.First(getenv, known.BaseVars...), known.Default))
		if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			warn(known.BaseVars[0] + " is not an http address, so calls to it are not metered")
			continue
		}
		p.upstreams = append(p.upstreams, upstream{known, address, provider.At(address)})
		if provider.At(address) == known.Name {
			defaults = append(defaults, known.Name)
		}
	}
	p.fixed = []string{provider.DefaultsVar + "=" + strings.Join(defaults, ",")}
	p.useProxySettings(getenv)
	p.server = &http.Server{Handler: p, ReadHeaderTimeout: time.Minute, ErrorLog: quiet}
	go func() { _ = p.server.Serve(listener) }()
	return p, nil
}

// useProxySettings follows the user's proxy upstream, and keeps the solution's calls from going to it.
func (p *Proxy) useProxySettings(getenv func(string) string) {
	settings := httpproxy.Config{
		HTTPProxy:  provider.First(getenv, "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"),
		HTTPSProxy: provider.First(getenv, "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"),
		NoProxy:    provider.First(getenv, "no_proxy", "NO_PROXY"),
	}
	choose := settings.ProxyFunc()
	p.transport = http.DefaultTransport.(*http.Transport).Clone()
	p.transport.Proxy = func(r *http.Request) (*url.URL, error) { return choose(r.URL) }
	p.transport.DisableCompression = true
	p.transport.MaxIdleConns = 0
	p.transport.MaxIdleConnsPerHost = 256
	if settings.HTTPProxy+settings.HTTPSProxy != "" && settings.NoProxy != "*" {
		direct := strings.TrimPrefix(settings.NoProxy+",127.0.0.1", ",")
		p.fixed = append(p.fixed, "no_proxy="+direct, "NO_PROXY="+direct)
	}
}

// Close stops listening.
func (p *Proxy) Close() {
	_ = p.server.Close()
	p.transport.CloseIdleConnections()
}

// Variables names what each Session's Env sets.
func (p *Proxy) Variables() []string {
	var names []string
	for _, entry := range p.env("") {
		name, _, _ := strings.Cut(entry, "=")
		names = append(names, name)
	}
	return names
}

// env keeps each upstream's own path at the end, as some programs look for /v1 there.
func (p *Proxy) env(secret string) []string {
	env := append(make([]string, 0, len(p.fixed)+len(p.upstreams)), p.fixed...)
	for _, u := range p.upstreams {
		for _, name := range u.BaseVars {
			env = append(env, name+"="+p.address+"/"+secret+"/"+u.Name+strings.TrimSuffix(u.url.EscapedPath(), "/"))
		}
	}
	return env
}

// Session is one case's way through the proxy.
type Session struct {
	// Env points a solution at it.
	Env []string

	proxy  *Proxy
	secret string
	record func(report.Call)
	// cutShort is called, with the reason, when the budget refuses a call.
	cutShort func(error)
	open     context.Context
	end      context.CancelFunc
	calls    sync.WaitGroup
}

// Open starts a session. Record gets each call before the solution has its whole reply.
func (p *Proxy) Open(record func(report.Call), cutShort func(error)) *Session {
	t := &Session{proxy: p, secret: rand.Text(), record: record, cutShort: cutShort}
	t.Env = p.env(t.secret)
	t.open, t.end = context.WithCancel(context.Background())
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sessions[t.secret] = t
	return t
}

// Close ends the session's calls, and returns once all that they used is recorded.
func (t *Session) Close() {
	t.proxy.mu.Lock()
	delete(t.proxy.sessions, t.secret)
	t.proxy.mu.Unlock()
	t.end()
	t.calls.Wait()
}

func (p *Proxy) enter(secret string) *Session {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.sessions[secret]
	if t != nil {
		t.calls.Add(1)
	}
	return t
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	parts := append(strings.SplitN(r.URL.EscapedPath(), "/", 4), "", "", "")
	t := p.enter(parts[1])
	if t == nil {
		refuse(w, http.StatusForbidden, "this address belongs to no case that is running")
		return
	}
	defer t.calls.Done()
	if err := p.budget.Check(); err != nil {
		t.cutShort(err)
		refuse(w, http.StatusPaymentRequired, err.Error())
		return
	}
	for _, u := range p.upstreams {
		if u.Name == parts[2] {
			(&exchange{session: t, upstream: u, path: "/" + parts[3]}).forward(w, r)
			return
		}
	}
	refuse(w, http.StatusNotFound, "this is not the address of a provider")
}
