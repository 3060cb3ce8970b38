package proxy

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/provider"
)

// uses reports whether a caller's variables or code show that it may call a provider.
func (c Caller) uses(known provider.Provider) bool { return c.signOf(known) != "" }

// signOf names the file or the variable that does.
func (c Caller) signOf(known provider.Provider) string {
	if c.Signs == nil {
		return ""
	}
	if file := c.Signs[known.Name]; file != "" {
		return paths.Short(file)
	}
	for _, name := range known.SignVars {
		value := cmp.Or(provider.First(c.Getenv, name), c.Own[name].Value)
		if !slices.Contains([]string{"", "0", "false"}, strings.ToLower(value)) {
			return name
		}
	}
	return ""
}

// noteStrays keeps a cost from passing for whole where calls may go round the proxy.
func (r *Routes) noteStrays(known provider.Provider, warn func(string)) {
	sign := r.caller.signOf(known)
	lacksAddress := known.Default == "" && provider.First(r.caller.Getenv, known.BaseVars...) == ""
	if sign != "" && (known.Strays || lacksAddress) {
		warn(fmt.Sprintf("%s suggests calls to %s, which may go round the proxy, so the cost is a lower bound", sign, known.Name))
		r.markUnmetered(known)
	}
}

// isDisplaced reports whether a variable must stay unset, as a client of another provider would follow it.
func (r *Routes) isDisplaced(known provider.Provider, variable string, warn func(string)) bool {
	for _, other := range provider.All {
		if other.Displaces != variable || !r.caller.uses(other) {
			continue
		}
		if provider.First(r.caller.Getenv, known.KeyVars...) != "" {
			warn(fmt.Sprintf("%s is left unset, as a client for %s would follow it, so calls that go by it are not metered\n"+
				"if the program has no such client, set it to %s", variable, other.Name, known.Default))
			r.markUnmetered(known)
		}
		return true
	}
	return false
}

// isMistaken recognises such a client where no sign had shown it, before its prompt and key reach the wrong provider.
func (u *upstream) isMistaken(r *http.Request) (intended provider.Provider, is bool) {
	for _, other := range provider.All {
		if u.owner == u.Name && slices.Contains(u.BaseVars, other.Displaces) && r.URL.Query().Has("api-version") {
			return other, true
		}
	}
	return intended, false
}
