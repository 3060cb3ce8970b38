package provider

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
)

// APIsVar tells a step which API each of the user's endpoints speaks, as NAME=API. A sandbox hides the file that has the rest.
const APIsVar = "TRAP_ENDPOINT_APIS"

// EndpointsPath is the user's own file of endpoints. Nothing in a task can name another.
func EndpointsPath() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".config", "trapstreet", "endpoints.yaml")
}

// OwnEndpoint is one that the user has added.
type OwnEndpoint struct {
	Provider
	// Prices are in the form of one provider's in prices.yaml.
	Prices map[string]any
}

type endpointEntry struct {
	Address    string         `yaml:"address"`
	API        API            `yaml:"api"`
	KeyVar     string         `yaml:"key_var"`
	KeyCommand string         `yaml:"key_command"`
	Prices     map[string]any `yaml:"prices"`
}

const endpointExample = "write, for example: gpu: {address: http://gpu:8000/v1, key_var: GPU_KEY}; the other keys are api, key_command and prices"

var (
	ownName      = lazyregexp.New(`^[a-z][a-z0-9_-]*$`)
	variableName = lazyregexp.New(`^([A-Z_][A-Z0-9_]*)?$`)
)

// OwnEndpoints reads the user's file, if there is one.
func OwnEndpoints() ([]OwnEndpoint, error) {
	text, err := textfile.Read(EndpointsPath(), 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return toldEndpoints(), nil
	}
	var entries map[string]endpointEntry
	if err == nil {
		err = textfile.DecodeYAML(text, &entries)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", paths.Short(EndpointsPath()), err, endpointExample)
	}
	var own []OwnEndpoint
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		endpoint, err := entries[name].endpoint(strings.ToLower(name))
		if slices.ContainsFunc(own, func(other OwnEndpoint) bool { return strings.EqualFold(other.Name, name) }) {
			err = errors.New("another endpoint has this name, in other letter case")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w\n%s", paths.Short(EndpointsPath()), name, err, endpointExample)
		}
		own = append(own, endpoint)
	}
	return own, nil
}

func (e endpointEntry) endpoint(name string) (OwnEndpoint, error) {
	address, err := url.Parse(e.Address)
	api := API(strings.ToLower(string(cmp.Or(e.API, Chat))))
	switch _, isBuiltIn := Named(name); {
	case isBuiltIn || !ownName.MatchString(name):
		return OwnEndpoint{}, errors.New("a name must be none of the built-in ones, and have only letters, digits, _ and -")
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return OwnEndpoint{}, errors.New("its address must start with http:// or https://")
	case !slices.Contains([]API{Chat, Responses, Messages, Gemini}, api):
		return OwnEndpoint{}, errors.New("its api must be chat, responses, messages or gemini")
	case !variableName.MatchString(e.KeyVar):
		return OwnEndpoint{}, errors.New("its key_var must be the name of a variable, in capitals, and not the key itself")
	}
	p := ownProvider(name, api)
	p.Default = e.Address
	p.KeyVars = strings.Fields(e.KeyVar)
	p.KeyCommand = e.KeyCommand
	p.Keyless = e.KeyVar == "" && e.KeyCommand == ""
	return OwnEndpoint{p, e.Prices}, nil
}

func ownProvider(name string, api API) Provider {
	p := Provider{Name: name, Dialect: Dialect{API: api}}
	if api != Gemini {
		p.Version = "/v1"
	}
	return p
}

// toldEndpoints have no address, and can be reached only through the proxy.
func toldEndpoints() (own []OwnEndpoint) {
	for entry := range strings.FieldsSeq(os.Getenv(APIsVar)) {
		name, api, _ := strings.Cut(entry, "=")
		own = append(own, OwnEndpoint{Provider: ownProvider(name, API(api))})
	}
	return own
}
