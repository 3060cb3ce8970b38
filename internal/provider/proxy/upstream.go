package proxy

import (
	"net/url"
	"strings"

	"trapstreet/internal/provider"
)

type upstream struct {
	provider.Provider
	url *url.URL
	// owner is the provider whose host the address is on, if it is on one's.
	owner string
	pacer *pacer
	// isByName is set where the proxy puts in the key.
	isByName bool
	// keys has the real one for each stand-in.
	keys map[string]string
}

func (u *upstream) basePath() string { return strings.TrimSuffix(u.url.EscapedPath(), "/") }

// seller is the provider whose prices and ways apply.
func (u *upstream) seller() provider.Provider {
	if owner, isKnown := provider.Named(u.owner); isKnown {
		return owner
	}
	return u.Provider
}

// host is the one that a path is asked for on.
func (u *upstream) host(path string) string {
	if u.HostFor != nil && u.owner == u.Name {
		return u.HostFor(path)
	}
	return u.url.Host
}

// isLocal reports whether a model runs on this machine. A gateway there may well pass on a provider's own.
func (u *upstream) isLocal(model string) bool {
	return model != "" && provider.IsLoopback(u.url) && (u.isByName && u.Keyless || u.Name == provider.Fallback && !isHosted(model))
}

// mayBeSmall reports whether a model may be on one machine, which could have a single slot.
func (u *upstream) mayBeSmall(model string) bool {
	return u.isLocal(model) || u.owner == "" && !isHosted(model)
}

func isHosted(model string) bool {
	return provider.MakerOf(model) != "" && !strings.Contains(model, "/")
}

// path is the escaped path to ask for, given the one that came after the proxy's own part.
func (u *upstream) path(asked string) string {
	if added, isBelow := strings.CutPrefix(asked, u.basePath()); isBelow {
		return u.Path(u.basePath(), added)
	}
	return asked
}
