package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
)

var (
	// openWeights are such that their maker's own API does not have, and Ollama's name:tag.
	openWeights  = lazyregexp.New(`^gpt-oss|^[^/]*:\w+$`)
	endpointName = lazyregexp.New(`^[a-zA-Z][a-zA-Z-]*$`)
)

// patterns has each of the table's, compiled when it is first used.
var patterns sync.Map

// Matches reports whether a text has one of the table's patterns in it. An empty one matches nothing.
func Matches(pattern, text string) bool {
	compiled, _ := patterns.LoadOrStore(pattern, lazyregexp.New(pattern))
	return pattern != "" && compiled.(lazyregexp.Regexp).MatchString(text)
}

// MakerOf names the provider that a model's id points to, or returns "".
func MakerOf(id string) string {
	if tuned, isTuned := strings.CutPrefix(id, "ft:"); isTuned { // ft:BASE:OWNER:…
		base, _, _ := strings.Cut(tuned, ":")
		return cmp.Or(MakerOf(base), Fallback)
	}
	id = strings.ToLower(id)
	// With a slash, the rest of an id may be anyone's.
	if strings.Contains(id, "/") {
		id = "/"
	}
	for _, p := range All {
		if Matches(p.Sells, id) && !openWeights.MatchString(id) {
			return p.Name
		}
	}
	return ""
}

// Split takes MODEL@ENDPOINT apart. An id may have an @ of its own, before a date or the like.
func Split(name string) (id, endpoint string) {
	for _, scheme := range []string{"@http://", "@https://"} {
		if i := strings.Index(strings.ToLower(name), scheme); i >= 0 {
			return name[:i], name[i+1:]
		}
	}
	i := strings.LastIndexByte(name, '@')
	if i <= 0 {
		return name, ""
	}
	after := name[i+1:]
	if _, err := Find(after); err == nil || endpointName.MatchString(after) || strings.Contains(after, ":") {
		return name[:i], after
	}
	return name, ""
}

// Find returns the endpoint with a name, which may be one of the user's own, or at a URL.
func Find(endpoint string) (Provider, error) {
	if strings.Contains(endpoint, "://") {
		return atURL(endpoint)
	}
	name := strings.ToLower(endpoint)
	if p, isBuiltIn := Named(name); isBuiltIn {
		return p, nil
	}
	own, err := OwnEndpoints()
	if err != nil {
		return Provider{}, err
	}
	if _, _, err := net.SplitHostPort(endpoint); err == nil {
		return Provider{}, fmt.Errorf("%q is neither a provider nor a URL\nwrite http://%[1]s", endpoint)
	}
	names := Names()
	for _, each := range own {
		if each.Name == name {
			return each.Provider, nil
		}
		names = append(names, each.Name)
	}
	return Provider{}, fmt.Errorf("%q is not a provider%s\nuse a URL that starts with http://, or one of %s; or add it to %s",
		endpoint, words.DidYouMean(name, names), strings.Join(names, ", "), paths.Short(EndpointsPath()))
}

// atURL is sent no key, as anyone may have written the URL.
func atURL(text string) (Provider, error) {
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return Provider{}, errors.New("what follows the model's @ is not an http address\nwrite it like my-model@http://localhost:8080/v1")
	case address.User != nil || address.RawQuery != "":
		return Provider{}, fmt.Errorf("the address after a model's @ goes into reports, so it can have no password and no query\n"+
			"give it a name in %s", paths.Short(EndpointsPath()))
	}
	return Provider{Name: address.Host, Default: text, Version: "/v1", Own: Own{Keyless: true}}, nil
}

// Choose returns the endpoint for a model that names none. It refuses an id that could mean two places.
func Choose(id string, getenv func(string) string) (string, error) {
	fallback, _ := Named(Fallback)
	maker, isKnown := Named(MakerOf(id))
	switch {
	case !isKnown && !fallback.IsMoved(getenv):
		return "", fmt.Errorf("the provider of %q is not known\nwrite it after the model, as in %[1]s@ollama or %[1]s@http://localhost:8080/v1", id)
	case !isKnown:
		return Fallback, nil
	case !fallback.IsMoved(getenv) || maker.SellsAlone == "" || Matches(maker.SellsAlone, strings.ToLower(id)):
		return maker.Name, nil
	case First(getenv, maker.KeyVars...) == "":
		return Fallback, nil
	default:
		return "", fmt.Errorf("%s could be at %s, or on the server of %s\nwrite %[1]s@%[2]s or %[1]s@%[4]s", id, maker.Name, fallback.BaseVars[0], Fallback)
	}
}

// For returns the provider as tp's own client is to reach it for a model.
func (p Provider) For(model string, getenv func(string) string) Provider {
	if p.settle != nil {
		p.settle(&p, model, getenv)
	}
	return p
}

// Resolve returns the provider for a model at an endpoint. Without one, the model's id decides.
func Resolve(id, endpoint string, getenv func(string) string) (_ Provider, chosen string, err error) {
	if endpoint == "" {
		if endpoint, err = Choose(id, getenv); err != nil {
			return Provider{}, "", err
		}
	}
	found, err := Find(endpoint)
	return found.For(id, getenv), endpoint, err
}
