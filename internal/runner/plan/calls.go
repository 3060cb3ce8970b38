package plan

import (
	"cmp"
	"errors"
	"slices"

	"trapstreet/internal/config"
	"trapstreet/internal/provider"
	"trapstreet/internal/provider/cache"
)

// standInKey is too short to be masked as a key, and never leaves this machine.
const standInKey = "tp-replay"

func needsMetering(what string) error {
	return errors.New(what + " needs metering\nleave out --no-cost, or add --cost")
}

// settleCalls works out how the run's calls are treated.
func (p *Plan) settleCalls() error {
	p.Cache = cmp.Or(p.Settings.Cache, p.Sources.Solution.Cache)
	if p.Cache == config.CacheOff {
		p.Cache = ""
	}
	switch {
	case p.Settings.Budget > 0 && p.Settings.IsUnmetered():
		return needsMetering("a budget")
	case p.Cache != "" && p.Settings.IsUnmetered():
		return needsMetering("the cache")
	case p.Cache != config.CacheOnly:
		return nil
	}
	// Clients refuse to start without a key. Only the providers that were used get one, as a program may choose by which it has.
	used := (&cache.Store{Dir: p.Sources.Series.CacheDir()}).Providers()
	for _, each := range provider.All {
		if len(each.KeyVars) > 0 && provider.First(p.Vars.Get, each.KeyVars...) == "" && (len(used) == 0 || slices.Contains(used, each.Name)) {
			p.Vars = p.Vars.With(each.KeyVars[0], standInKey)
		}
	}
	return nil
}
