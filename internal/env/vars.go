package env

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/provider"
)

// Vars are the variables of a process, as NAME=value. Each name occurs once.
type Vars []string

// The variables that tp sets for a step, besides its manifest.
const (
	RepeatVar       = "TRAP_REPEAT"
	VariantVar      = "TRAP_VARIANT"
	ManifestFileVar = "TRAPTASK_MANIFEST_FILE"
	// LargeVarsVar tells the hooks which file stands in for which variable.
	LargeVarsVar = "TRAP_LARGE_VARIABLES"
)

// manifestVars must come from this run alone, even when tp was started by another run.
var manifestVars = []string{
	config.SolutionManifestVar, RepeatVar, VariantVar, config.TaskManifestVar, ManifestFileVar, LargeVarsVar,
	provider.TimeoutVar,
}

// TimeoutEntry tells a step how long it may take.
func TimeoutEntry(timeout time.Duration) string {
	return provider.TimeoutVar + "=" + strconv.FormatFloat(timeout.Seconds(), 'f', -1, 64)
}

// Inherit returns this process's variables, and those of a dotenv file that it lacks.
func Inherit(envFile string) (Vars, error) {
	vars := Vars(os.Environ())
	if envFile != "" {
		variables, err := config.LoadEnvFile(envFile)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			if _, set := os.LookupEnv(name); !set {
				vars = append(vars, name+"="+variables[name])
			}
		}
	}
	return vars.Without(manifestVars...), nil
}

// Get returns a variable's value, or "".
func (v Vars) Get(name string) string {
	for _, entry := range v {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// Has reports whether a variable is set, if only to nothing.
func (v Vars) Has(name string) bool {
	return slices.ContainsFunc(v, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

// Merge joins lists of variables. Of two with one name, the later counts.
func Merge(lists ...Vars) Vars {
	all := slices.Concat(lists...)
	last := make(map[string]int, len(all))
	for i, entry := range all {
		last[nameOf(entry)] = i
	}
	merged := all[:0]
	for i, entry := range all {
		if last[nameOf(entry)] == i {
			merged = append(merged, entry)
		}
	}
	return merged
}

func nameOf(entry string) string {
	name, _, _ := strings.Cut(entry, "=")
	return name
}

// Without returns a copy that lacks these variables.
func (v Vars) Without(names ...string) Vars {
	return slices.DeleteFunc(slices.Clone(v), func(entry string) bool { return slices.Contains(names, nameOf(entry)) })
}

// With returns a copy in which a variable has this value.
func (v Vars) With(name, value string) Vars { return append(v.Without(name), name+"="+value) }

// In returns the variables of a process that starts in dir.
func (v Vars) In(dir string) Vars { return v.With("PWD", dir) }

// Prepend puts an item first in a variable that holds a list.
func (v Vars) Prepend(name, item, separator string) Vars {
	if rest := v.Get(name); rest != "" {
		item += separator + rest
	}
	return v.With(name, item)
}

// IsOn reports whether a variable of this process says yes.
func IsOn(name string) bool {
	switch strings.ToLower(strings.TrimSpace(os.Getenv(name))) {
	case "1", "true", "yes", "on":
		return true
	default:
		return false
	}
}

// Manifest is what a solution is told.
type Manifest struct {
	InputsDir  string        `json:"inputs_dir"`
	OutputsDir string        `json:"outputs_dir"`
	Vars       jsonval.Value `json:"vars,omitempty"`
	// These are set in a case's own environment.
	WorkDir     string `json:"work_dir,omitempty"`
	SolutionDir string `json:"solution_dir,omitempty"`
}
