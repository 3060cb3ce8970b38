package proxy

import (
	"net/http"
	"slices"
	"strings"

	"trapstreet/internal/provider"
)

// standIn is too short to be masked as a key.
const standIn = "tp-stand-in"

// standInForKeys has every session set the variables of the keys that the caller has. A provider that it
// reaches by an address of its own keeps its key, as no call there would get the real one put in.
func (r *Routes) standInForKeys() {
	for _, u := range r.upstreams {
		if slices.Contains(r.Unmetered, u.Name) {
			continue
		}
		u.keys = map[string]string{}
		for i, name := range u.KeyVars {
			key := provider.First(r.caller.Getenv, name)
			if key == "" || slices.Contains(r.caller.RealKeys, name) {
				continue
			}
			own := standIn + strings.Repeat("-", i)
			u.keys[own] = key
			if !slices.Contains(r.StandIns, name) {
				r.StandIns = append(r.StandIns, name)
				r.fixed = append(r.fixed, name+"="+own)
			}
		}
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
	if key := u.keys[query.Get("key")]; key != "" && u.Name == "gemini" {
		query.Del("key")
		r.URL.RawQuery = query.Encode()
		r.Header.Set("X-Goog-Api-Key", key)
	}
}
