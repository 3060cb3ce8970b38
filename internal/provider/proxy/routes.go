package proxy

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/provider"
	"trapstreet/internal/provider/cache"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/report"
)

// Caller is a program whose calls are to be metered.
type Caller struct {
	// Getenv gives the variables that it would have without the proxy.
	Getenv func(string) string
	// Own are the providers' variables that it may set for itself where they are not set.
	Own map[string]OwnSetting
	// Signs has, for each provider that its code shows signs of, the file that does. It is nil unless the code is not tp's own.
	Signs map[string]string
	// Model is the one that it is known to ask, as it was named.
	Model string
	Book  *prices.Book
	// Judge is set for a judge or grader.
	Judge bool
	// AutoJobs has its calls wait for a place in their model's window.
	AutoJobs bool
	// Limits hold for each of its sessions.
	Limits report.Limits
	// Cache, if set, answers calls that were made before. With CacheOnly, no other call is made.
	Cache     *cache.Store
	CacheOnly bool
	// StandIn gives its steps a stand-in for each key, and has the proxy put the real one in their calls. RealKeys names
	// the variables that are spared.
	StandIn  bool
	RealKeys []string
}

// Routes lead one caller through the proxy to wherever it would go without it.
type Routes struct {
	// Unmetered names the providers that the caller may reach by an address of its own.
	Unmetered []string
	// StandIns names the variables in which its steps get a stand-in.
	StandIns []string

	proxy  *Proxy
	caller Caller
	chain  http.RoundTripper
	// upstreams are by their place in the proxy's paths.
	upstreams map[string]*upstream
	named     named
	// purse is set for a caller on Terms, whose upstreams are by their models.
	purse *Purse
	// vars lead to an upstream each, and fixed are NAME=value entries for every session.
	vars  []route
	fixed []string
}

type route struct{ variable, path string }

// Route works out where a caller's calls go. Warn hears of those that cannot be metered.
func (p *Proxy) Route(caller Caller, warn func(string)) *Routes {
	r := &Routes{proxy: p, caller: caller, upstreams: map[string]*upstream{}, named: named{upstreams: map[string]*upstream{}}}
	var defaults []string
	for _, known := range provider.All {
		hasKey := provider.First(caller.Getenv, known.KeyVars...) != "" ||
			slices.ContainsFunc(known.KeyVars, func(name string) bool { return caller.Own[name].Value != "" })
		r.noteStrays(known, warn)
		if !known.Always && !hasKey && !caller.uses(known) && (known.Default != "" || provider.First(caller.Getenv, known.BaseVars...) == "") {
			continue
		}
		before := len(r.vars)
		for _, variable := range known.BaseVars {
			if address := r.addressFor(known, variable, warn); address != nil {
				if len(r.vars) == before && provider.At(address) == known.Name {
					defaults = append(defaults, known.Name)
				}
				r.add(known, variable, address)
			}
		}
	}
	r.fixed = []string{provider.DefaultsVar + "=" + strings.Join(defaults, ",")}
	r.describeNamed()
	if caller.StandIn {
		r.standInForKeys()
	}
	r.chain = limiting{recording{timing{caching{budgeting{pacing{meter{r.newTransport()}}}}}}}
	return r
}

// addressFor returns where a variable is to lead, or nil where setting it could change where a call goes.
func (r *Routes) addressFor(known provider.Provider, variable string, warn func(string)) *url.URL {
	getenv := r.caller.Getenv
	if set := provider.First(getenv, variable); set != "" {
		address := httpAddress(set)
		if address == nil {
			warn(variable + " is not an http address, so calls to it are not metered")
			r.markUnmetered(known)
		}
		return address
	}
	if r.isDisplaced(known, variable, warn) {
		return nil
	}
	// Dotenv loaders leave a variable alone once it is set, and clients prefer one variable to another.
	for _, name := range known.BaseVars {
		own := r.caller.Own[name]
		if address := httpAddress(own.Value); own.Value == "" || provider.First(getenv, name) != "" ||
			address != nil && provider.At(address) == known.Name && name != variable {
			continue
		} else if address != nil && provider.At(address) == known.Name {
			return address
		}
		if name == variable {
			warn(fmt.Sprintf("%s gives %s a value of its own, so calls that use it are not metered\n"+
				"to meter them, set it before tp starts, or name a dotenv file that does with --env-file", paths.Short(own.File), name))
			r.markUnmetered(known)
		}
		return nil
	}
	other := httpAddress(cmp.Or(provider.First(getenv, known.BaseVars...), known.DefaultFor(variable)))
	if other != nil && known.OwnLibrary && variable == known.BaseVars[0] && provider.At(other) != known.Name {
		// Its library would go to the provider itself, and LiteLLM to the other address.
		warn(fmt.Sprintf("%s is not set, though another of %s's variables is, so calls that go by it alone are not metered\n"+
			"to meter them, set it too, or name a dotenv file that does with --env-file", variable, known.Name))
		return nil
	}
	return other
}

func (r *Routes) markUnmetered(known provider.Provider) {
	if !slices.Contains(r.Unmetered, known.Name) {
		r.Unmetered = append(r.Unmetered, known.Name)
	}
}

func httpAddress(text string) *url.URL {
	if address, err := url.Parse(text); err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https") {
		return address
	}
	return nil
}

// add keeps the upstream's own path at the end of the variable, as some programs look for /v1 there.
func (r *Routes) add(known provider.Provider, variable string, address *url.URL) {
	name := known.Name
	for r.upstreams[name] != nil && r.upstreams[name].url.String() != address.String() {
		name += "-"
	}
	r.upstreams[name] = r.newUpstream(known, address)
	r.vars = append(r.vars, route{variable, "/" + name + r.upstreams[name].basePath()})
}

func (r *Routes) newUpstream(known provider.Provider, address *url.URL) *upstream {
	return &upstream{Provider: known, url: address, owner: provider.At(address), pacer: r.proxy.pacerOf(known.Name + " at " + address.Host)}
}

// newTransport follows the user's proxy upstream, and keeps the caller's calls from going to it.
func (r *Routes) newTransport() *http.Transport {
	settings := provider.ProxySettings(r.caller.Getenv)
	transport := provider.NewTransport(settings)
	transport.DisableCompression = true
	if settings.HTTPProxy+settings.HTTPSProxy != "" && settings.NoProxy != "*" {
		direct := strings.TrimPrefix(settings.NoProxy+",127.0.0.1", ",")
		r.fixed = append(r.fixed, "no_proxy="+direct, "NO_PROXY="+direct)
	}
	r.proxy.transports = append(r.proxy.transports, transport)
	return transport
}

// Address is the host and port that the sessions' variables name.
func (r *Routes) Address() string { return strings.TrimPrefix(r.proxy.address, "http://") }

// Keys are those that calls have carried, and that steps were given.
func (r *Routes) Keys() *redact.Keys { return r.proxy.keys }

func (r *Routes) env(secret string) []string {
	env := append(make([]string, 0, len(r.fixed)+len(r.vars)), r.fixed...)
	for _, each := range r.vars {
		env = append(env, each.variable+"="+r.proxy.address+"/"+secret+each.path)
	}
	return env
}
