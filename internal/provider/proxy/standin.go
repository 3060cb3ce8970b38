package proxy

import (
	"net/http"
	"slices"
	"strings"

	"trapstreet/internal/provider"
)

// standIn is too short to be masked as a key.
const standIn = "tp-stand-in"

// standInForKeys has every session set the variables of the keys that the caller has. That holds for a
// provider that is not metered too, or a solution could get its key by naming an address of its own.
func (r *Routes) standInForKeys() {
	keysOf := map[string]map[string]string{}
	all := slices.Clone(provider.All)
	endpoints, _ := provider.OwnEndpoints() // the prices have been read from that file, so it is sound
	for _, each := range endpoints {
		all = append(all, each.Provider)
	}
	for _, known := range all {
		keys := map[string]string{}
		for i, name := range known.KeyVars {
			key := provider.First(r.caller.Getenv, name)
			if key == "" || slices.Contains(r.caller.RealKeys, name) {
				continue
			}
			own := standIn + strings.Repeat("-", i)
			keys[own] = key
			if !slices.Contains(r.StandIns, name) {
				r.StandIns = append(r.StandIns, name)
				r.fixed = append(r.fixed, name+"="+own)
			}
		}
		keysOf[known.Name] = keys
	}
	for _, u := range r.upstreams {
		u.keys = keysOf[u.Name]
	}
	slices.Sort(r.StandIns)
}

// putKey puts a key only where providers look for one. From anywhere else, a reply might repeat it.
func (u *upstream) putKey(r *http.Request) {
	if len(u.keys) == 0 {
		return
	}
	for _, name := range []string{"Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key"} {
		value := r.Header.Get(name)
		given := strings.TrimPrefix(value, "Bearer ")
		if key := u.keys[given]; key != "" {
			r.Header.Set(name, strings.TrimSuffix(value, given)+key)
		}
	}
	query := r.URL.Query()
	if key := u.keys[query.Get("key")]; key != "" && u.KeyInQuery {
		query.Del("key")
		r.URL.RawQuery = query.Encode()
		r.Header.Set("X-Goog-Api-Key", key)
	}
}
