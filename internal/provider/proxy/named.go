package proxy

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"trapstreet/internal/provider"
)

// named has the upstreams that tp's own client has asked for by name, as they are first used.
type named struct {
	mu        sync.Mutex
	upstreams map[string]*upstream
}

// describeNamed tells steps how to reach them.
func (r *Routes) describeNamed() {
	own, _ := provider.OwnEndpoints() // the prices have been read from that file, so it is sound
	var apis []string
	for _, each := range own {
		apis = append(apis, each.Name+"="+string(each.API))
	}
	if len(apis) > 0 {
		r.fixed = append(r.fixed, provider.APIsVar+"="+strings.Join(apis, " "))
	}
	r.vars = append(r.vars, route{provider.ProxyVar, ""})
}

// byName returns the upstream for a model at an endpoint. For a confined step, it must be the model that its command names, or the
// proxy would be a way to any address.
func (r *Routes) byName(endpoint, model string) (*upstream, error) {
	name := model + "@" + endpoint
	if r.caller.StandIn && !strings.EqualFold(name, r.caller.Model) {
		return nil, fmt.Errorf("in a sandbox or a container, only a cmd that is tp shape direct itself can reach %s", name)
	}
	r.named.mu.Lock()
	defer r.named.mu.Unlock()
	if known := r.named.upstreams[name]; known != nil {
		return known, nil
	}
	known, _, err := provider.Resolve(model, endpoint, r.caller.Getenv)
	if err != nil {
		return nil, err
	}
	base, _ := known.Endpoint(r.caller.Getenv)
	address := httpAddress(base)
	if address == nil || !known.GoesByName() {
		return nil, fmt.Errorf("%s has no http address here", endpoint)
	}
	u := r.newUpstream(known, address)
	u.isByName = true
	r.named.upstreams[name] = u
	return u, nil
}

// serveByName takes a call whose path is MODEL/ROUTE, below its endpoint.
func (s *Session) serveByName(w http.ResponseWriter, r *http.Request, escapedEndpoint, path string) {
	escapedModel, path, _ := strings.Cut(path, "/")
	endpoint, _ := url.PathUnescape(escapedEndpoint)
	model, _ := url.PathUnescape(escapedModel)
	to, err := s.routes.byName(endpoint, model)
	var key string
	if err == nil {
		key, err = to.Key(r.Context(), s.routes.caller.Getenv)
	}
	if err != nil {
		s.observer.Abort(err) // no other case would fare better
		refuse(w, http.StatusUnauthorized, err.Error())
		return
	}
	to.Authorize(r.Header, key)
	s.routes.proxy.noteKeys(r)
	(&exchange{session: s, upstream: to, path: to.Route(to.basePath(), "/"+path)}).forward(w, r)
}

// SellerOf says whose prices a call of tp's own client to a model would have, and whether that runs on this machine.
func SellerOf(model string, getenv func(string) string) (id, seller string, isLocal bool) {
	id, endpoint := provider.Split(model)
	known, _, _ := provider.Resolve(id, endpoint, getenv)
	base, _ := known.Endpoint(getenv)
	address := cmp.Or(httpAddress(base), &url.URL{})
	u := upstream{Provider: known, url: address, owner: provider.At(address), isByName: known.GoesByName()}
	return id, u.seller().Name, u.isLocal(id)
}
