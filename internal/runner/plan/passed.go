package plan

import (
	"fmt"
	"maps"
	"slices"

	"trapstreet/internal/base/redact"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/provider"
)

// passedVars are those that the user has named, or put in a dotenv file. The keys in that file stay outside.
func (p *Plan) passedVars(note func(string)) (passed env.Vars, err error) {
	var names []string
	if p.EnvFile != "" {
		inFile, err := config.LoadEnvFile(p.EnvFile)
		if err != nil {
			return nil, err
		}
		names = slices.DeleteFunc(slices.Sorted(maps.Keys(inFile)), func(name string) bool {
			return slices.ContainsFunc(provider.All, func(each provider.Provider) bool {
				return slices.Contains(each.KeyVars, name) || slices.Contains(each.BaseVars, name)
			})
		})
		var keys redact.Keys
		var secret []string
		keys.AddVars(p.Vars)
		names = slices.DeleteFunc(names, func(name string) bool {
			_, holdsKey := keys.Find(redact.Report, []byte(p.Vars.Get(name)))
			if holdsKey && !slices.Contains(p.Settings.PassEnv, name) {
				secret = append(secret, name)
			}
			return slices.Contains(secret, name)
		})
		if len(secret) > 0 {
			note("these look like keys, and stay outside the environments unless --pass-env names them: " + words.Some(secret))
		}
	}
	for _, name := range append(names, p.Settings.PassEnv...) {
		if !p.Vars.Has(name) && slices.Contains(p.Settings.PassEnv, name) {
			return nil, fmt.Errorf("--pass-env %s: that variable is not set\nset it before tp starts", name)
		}
		passed = passed.With(name, p.Vars.Get(name))
	}
	return passed, nil
}
