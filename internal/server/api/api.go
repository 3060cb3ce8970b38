// Package api is the JSON API. It only translates to and from the hub.
package api

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/server/site"
	"trapstreet/internal/wire"
)

type api struct {
	*site.Site
	huma huma.API
}

// caller is who sent a request, and under which address they know the server.
type caller struct {
	model.Account
	base string
}

type callerKey struct{}

// Register adds the API's routes.
func Register(s *site.Site, version string) {
	useOwnErrors()
	config := huma.DefaultConfig("trapstreet", version)
	config.OpenAPIPath = ""
	config.DocsPath = ""
	config.SchemasPath = ""
	config.CreateHooks = nil
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Formats = map[string]huma.Format{"application/json": {Marshal: marshal, Unmarshal: json.Unmarshal}}
	a := &api{Site: s}
	a.huma = humago.New(a, config)
	a.addTaskRoutes()
	a.addTeamRoutes()
	a.addRunRoutes()
	a.addGradingRoutes()
	a.addEntryRoutes()
	a.addLiveRoutes()
	a.addOpenRoutes()

	description := sync.OnceValue(func() []byte { return jsonval.Of(a.huma.OpenAPI()) })
	a.HandleFunc("GET /api/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(description())
	})
	s.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		WriteError(w, r, hub.Refuse(hub.NotFound, "there is no route %s %.100s; see /api/openapi.json", r.Method, r.URL.Path))
	})
}

// HandleFunc adds a route that knows its caller. A cookie never counts here, only a token.
func (a *api) HandleFunc(pattern string, handler func(http.ResponseWriter, *http.Request)) {
	a.Site.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		token := site.BearerToken(r)
		account, err := a.Hub.TokenHolder(r.Context(), token)
		if err == nil && !account.SignedIn() &&
			(token != "" || r.Method != http.MethodGet && r.Method != http.MethodHead || a.Hub.RequireSignIn && !slices.Contains(openPaths, r.URL.Path)) {
			err = hub.ErrSignIn
		}
		if err != nil {
			WriteError(w, r, err)
			return
		}
		// There is only JSON, whatever curl -d claims.
		r.Header.Set("Content-Type", "application/json")
		r.Header.Del("Accept")
		handler(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller{account, a.Base(r)})))
	})
}

// marshal lets a large reply write itself.
func marshal(w io.Writer, body any) error {
	if large, ok := body.(io.WriterTo); ok {
		_, err := large.WriteTo(w)
		return err
	}
	return huma.DefaultJSONFormat.Marshal(w, body)
}

type reply[T any] struct{ Body T }

// route adds an operation, given as "METHOD /path".
func route[In, Out any](
	a *api, pattern, summary string, handle func(context.Context, caller, *In) (Out, error),
) {
	method, path, _ := strings.Cut(pattern, " ")
	operation := huma.Operation{
		Method: method, Path: path, Summary: summary, OperationID: strings.ReplaceAll(strings.ToLower(summary), " ", "-"),
		Security: []map[string][]string{{"token": {}}},
	}
	if method == http.MethodGet {
		operation.Security = append(operation.Security, map[string][]string{})
	}
	huma.Register(a.huma, operation, func(ctx context.Context, input *In) (*reply[Out], error) {
		body, err := handle(ctx, ctx.Value(callerKey{}).(caller), input)
		if err != nil {
			return nil, problemOf(ctx, err)
		}
		return &reply[Out]{body}, nil
	})
}

// Paging is the part of a query that picks a page of a list.
type Paging struct {
	Offset int `query:"offset" minimum:"0" maximum:"1000000000"`
	Limit  int `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

func (p Paging) window() model.Window { return model.Window(p) }

// problem is an error as huma sends it.
type problem struct {
	wire.Problem
	status, retrySeconds int
}

func (p *problem) Error() string  { return p.Message }
func (p *problem) GetStatus() int { return p.status }

func (p *problem) GetHeaders() http.Header {
	headers := http.Header{}
	if p.retrySeconds > 0 {
		headers.Set("Retry-After", strconv.Itoa(p.retrySeconds))
	}
	if p.status == http.StatusUnauthorized {
		headers.Set("WWW-Authenticate", "Bearer")
	}
	return headers
}

func problemOf(ctx context.Context, err error) *problem {
	refusal := hub.Explain(ctx, err)
	return &problem{
		wire.Problem{Message: refusal.Message, Code: string(refusal.Kind)}, site.StatusOf(refusal.Kind), refusal.RetrySeconds,
	}
}

// WriteError answers a request with an error in the API's form.
func WriteError(w http.ResponseWriter, r *http.Request, err error) {
	p := problemOf(r.Context(), err)
	maps.Copy(w.Header(), p.GetHeaders())
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(p.status)
	_, _ = w.Write(append(jsonval.Of(p.Problem), '\n'))
}

// useOwnErrors gives huma's own refusals the same form as the hub's.
var useOwnErrors = sync.OnceFunc(func() {
	huma.NewError = func(status int, message string, details ...error) huma.StatusError {
		for _, detail := range details[:min(len(details), 3)] {
			if field, ok := detail.(*huma.ErrorDetail); ok { //nolint:errorlint // huma does not wrap these
				message += "; " + words.Short(field.Location+": "+field.Message, 200)
			}
		}
		kind := site.KindOf(status)
		return &problem{Problem: wire.Problem{Message: message, Code: string(kind)}, status: site.StatusOf(kind)}
	}
})

// publishedNames are the schemas that clients know by another name than their Go type's.
var publishedNames = map[string]string{"RunStatus": "Run", "AnswerBody": "Answer"}

func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	return cmp.Or(publishedNames[name], name)
}
