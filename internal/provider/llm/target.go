package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"trapstreet/internal/provider"
)

// target is a model, with all that has been worked out about asking it.
type target struct {
	provider.Provider
	model Model
	facts facts
	// id is without the endpoint, and endpoint is as it would be written after that.
	id, endpoint string
	base, key    string
	// isByName is set where base is the proxy's, which knows the rest.
	isByName bool
}

// Validate says what is wrong with the model's name and settings, whatever the variables are.
func (m Model) Validate() error {
	id, endpoint := provider.Split(m.ID)
	switch {
	case id == "":
		return errors.New("no model is named\nadd --model ID")
	case endpoint != "" && m.Provider != "":
		return fmt.Errorf("%s names its endpoint, and so does --provider\nleave one out", id)
	case cmp.Or(endpoint, m.Provider) != "":
		if _, err := provider.Find(cmp.Or(endpoint, m.Provider)); err != nil {
			return err
		}
	}
	return factsOf(id).check(id, m)
}

// Name is ID@ENDPOINT as far as that was given.
func (m Model) Name() string { return strings.TrimSuffix(m.ID+"@"+m.Provider, "@") }

// Check says why the model could not be asked at all.
func (m Model) Check() error {
	if _, err := m.target(context.Background()); err != nil {
		return fmt.Errorf("%w: %w", ErrSetup, err)
	}
	return nil
}

func (m Model) target(ctx context.Context) (t target, err error) {
	if err := m.Validate(); err != nil {
		return t, err
	}
	t.model = m
	t.id, t.endpoint = provider.Split(m.Name())
	t.facts = factsOf(t.id)
	if t.Provider, t.endpoint, err = provider.Resolve(t.id, t.endpoint, m.Getenv); err != nil {
		return t, err
	}
	if proxy := m.Getenv(provider.ProxyVar); proxy != "" && t.GoesByName() {
		t.base, t.isByName = proxy+"/@"+url.PathEscape(t.endpoint)+"/"+url.PathEscape(t.id), true
		return t, nil
	}
	t.base, _ = t.Endpoint(m.Getenv)
	if t.base == "" && len(t.BaseVars) > 0 {
		return t, fmt.Errorf("%s is not set\nset it, or give tp run an --env-file that does", t.BaseVars[0])
	}
	// A server that stands in for that provider mostly needs no key.
	t.Keyless = t.Keyless || t.Name == provider.Fallback && t.IsMoved(m.Getenv) && provider.MakerOf(t.id) != provider.Fallback
	t.key, err = t.Key(ctx, m.Getenv)
	return t, err
}

// url adds an API's path to the provider's address, with or without a version in that.
func (t target) url(path string) string {
	parsed, err := url.Parse(t.base)
	if err != nil || t.isByName {
		return t.base + path
	}
	path, query, _ := strings.Cut(path, "?")
	parsed.RawPath = t.Route(parsed.EscapedPath(), path)
	parsed.Path, _ = url.PathUnescape(parsed.RawPath)
	parsed.RawQuery = strings.Trim(parsed.RawQuery+"&"+query, "&")
	return parsed.String()
}

func (t target) header() http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {provider.UserAgent}}
	if t.API == provider.Messages {
		header.Set("Anthropic-Version", "2023-06-01")
	}
	t.Authorize(header, t.key)
	return header
}

// route gives the path of an API that is OpenAI's. Behind the proxy an address always has a path, so it is here that a provider's version goes in.
func (t target) route(path string) string {
	if t.GoesByName() {
		return path
	}
	return t.Version + path
}
