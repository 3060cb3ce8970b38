package runner

import (
	"maps"
	"os"
	"slices"
	"strings"

	"trapstreet/internal/config"
)

// Environ is an environment in which each name occurs once.
type Environ []string

// manifestVars must come from this run alone, even when tp was started by another run.
var manifestVars = []string{
	config.SolutionManifestVar, repeatVar, config.TaskManifestVar, payloadVar, manifestFileVar, largeVarsVar,
}

// Inherit returns this process's environment, and the variables of a dotenv file that it lacks.
func Inherit(envFile string) (Environ, error) {
	env := Environ(os.Environ())
	if envFile != "" {
		variables, err := config.LoadEnvFile(envFile)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			if _, set := os.LookupEnv(name); !set {
				env = append(env, name+"="+variables[name])
			}
		}
	}
	return env.Without(manifestVars...), nil
}

// Get returns a variable's value, or "".
func (e Environ) Get(name string) string {
	for _, entry := range e {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// Without returns a copy that lacks these variables.
func (e Environ) Without(names ...string) Environ {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// With returns a copy in which a variable has this value.
func (e Environ) With(name, value string) Environ { return append(e.Without(name), name+"="+value) }

// In returns the environment of a process that starts in dir.
func (e Environ) In(dir string) Environ { return e.With("PWD", dir) }

// prepend puts an item first in a variable that holds a list.
func (e Environ) prepend(name, item, separator string) Environ {
	if rest := e.Get(name); rest != "" {
		item += separator + rest
	}
	return e.With(name, item)
}
