package proxy

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"trapstreet/internal/base/redact"
	"trapstreet/internal/provider"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/report"
)

// Terms are those of a caller that is not trusted, and that someone else pays for.
type Terms struct {
	// Models are written MODEL or MODEL@ENDPOINT.
	Models []string
	Purse  *Purse
	// Getenv gives the payer's addresses and keys, which the caller never sees.
	Getenv func(string) string
	Book   *prices.Book
}

// RouteStrictly is Route for a caller on terms. Whichever address it calls, the model decides where the call goes.
func (p *Proxy) RouteStrictly(ctx context.Context, terms Terms) (*Routes, error) {
	r := &Routes{proxy: p, caller: Caller{Getenv: terms.Getenv, Book: terms.Book}, purse: terms.Purse, upstreams: map[string]*upstream{}}
	r.chain = discreet{recording{timing{pacing{meter{r.newTransport()}}}}}
	r.fixed = nil
	inUse := map[string]bool{}
	for _, name := range terms.Models {
		id, to, err := r.upstreamOf(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		r.upstreams[id], inUse[to.Name] = to, true
	}
	for _, known := range provider.All {
		if known.GoesByName() || len(known.KeyVars) == 0 || !known.Always && !inUse[known.Name] {
			continue
		}
		r.fixed = append(r.fixed, known.KeyVars[0]+"="+standIn)
		home, _ := url.Parse(known.Default)
		for _, variable := range known.BaseVars {
			r.vars = append(r.vars, route{variable, "/" + known.Name + home.Path})
		}
	}
	r.describeNamed()
	return r, nil
}

// upstreamOf finds what would fail on every call to a model.
func (r *Routes) upstreamOf(ctx context.Context, name string) (id string, _ *upstream, err error) {
	getenv := r.caller.Getenv
	id, endpoint := provider.Split(name)
	known, endpoint, err := provider.Resolve(id, endpoint, getenv)
	if err != nil {
		return "", nil, err
	}
	base, _ := known.Endpoint(getenv)
	address := httpAddress(base)
	if address == nil || known.PublishesModels || strings.Contains(endpoint, "://") {
		return "", nil, fmt.Errorf("%s has no address that a run on site can use", endpoint)
	}
	to := r.newUpstream(known, address)
	to.isByName = known.GoesByName()
	if _, err := to.Key(ctx, getenv); err != nil && !to.isLocal(id) {
		return "", nil, errors.New("there is no key for it: " + strings.Split(err.Error(), "\n")[0])
	}
	if _, isKnown := r.priceOf(to, id, report.Usage{Input: 1, Output: 1}); !isKnown {
		return "", nil, fmt.Errorf("it has no known price, so no budget can be kept; run tp prices update, or add it to %s", prices.OwnPath())
	}
	return id, to, nil
}

func (r *Routes) priceOf(to *upstream, model string, usage report.Usage) (usd float64, isKnown bool) {
	call := report.Call{Seller: to.seller().Name, Model: model, At: time.Now(), Usage: usage}
	r.caller.Book.Price(&call)
	if call.USD == nil {
		return 0, to.isLocal(model)
	}
	return *call.USD, true
}

// CheckTerms finds what would fail on every call, without making one.
func CheckTerms(ctx context.Context, terms Terms) error {
	_, err := (&Proxy{keys: &redact.Keys{}, pacers: map[string]*pacer{}}).RouteStrictly(ctx, terms)
	return err
}
