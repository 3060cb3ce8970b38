package provider

import (
	"net/http"
	"net/url"
	"sync"

	"golang.org/x/net/http/httpproxy"
)

// ProxySettings reads HTTPS_PROXY and its like from a step's variables, which may come from an env file and not from this process.
func ProxySettings(getenv func(string) string) httpproxy.Config {
	return httpproxy.Config{
		HTTPProxy:  First(getenv, "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"),
		HTTPSProxy: First(getenv, "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"),
		NoProxy:    First(getenv, "no_proxy", "NO_PROXY"),
	}
}

// NewTransport reaches providers under those settings, and keeps a connection for each of many calls at once.
func NewTransport(settings httpproxy.Config) *http.Transport {
	proxyFor := settings.ProxyFunc()
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }
	transport.MaxIdleConns = 0
	transport.MaxIdleConnsPerHost = 256
	return transport
}

// clients has one for each httpproxy.Config, so that steps share their connections.
var clients sync.Map

// Client returns the client for a step with these variables.
func Client(getenv func(string) string) *http.Client {
	settings := ProxySettings(getenv)
	client, exists := clients.Load(settings)
	if !exists {
		client, _ = clients.LoadOrStore(settings, &http.Client{Transport: NewTransport(settings), CheckRedirect: NoRedirect})
	}
	return client.(*http.Client)
}

// NoRedirect is a client's CheckRedirect. Following one would take the keys in the headers along, and past the proxy.
func NoRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
