package api

import (
	"context"
	"encoding/json"
	"io"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/server/hub"
)

// A body of tiny values would take a hundred times its size once decoded.
const mostValues = 1_000_000

// Upload leaves a body unread, as huma would hold it in memory several times over.
type Upload struct {
	body io.Reader
	size int64
}

// Resolve implements huma.Resolver.
func (u *Upload) Resolve(ctx huma.Context) []error {
	u.body = ctx.BodyReader()
	u.size, _ = strconv.ParseInt(ctx.Header("Content-Length"), 10, 64)
	return nil
}

// describeBody is for a route that has been added, as huma would otherwise read the body itself.
func (a *api) describeBody(path string, schema *huma.Schema) {
	a.huma.OpenAPI().Paths[path].Post.RequestBody = &huma.RequestBody{
		Required: true, Content: map[string]*huma.MediaType{"application/json": {Schema: schema}},
	}
}

// largeRoute adds a POST to a path with an id, whose body may have up to most bytes.
func largeRoute[In, Out any](a *api, path, summary string, most int64, handle func(context.Context, caller, string, In) (Out, error)) {
	route(a, "POST "+path, summary, func(ctx context.Context, c caller, in *struct {
		ByID
		Upload
	}) (out Out, _ error) {
		body, err := decodeLarge[In](ctx, a, in.Upload, most)
		if err != nil {
			return out, err
		}
		return handle(ctx, c, in.ID, body)
	})
	describeLarge[In](a, path)
}

func describeLarge[In any](a *api, path string) {
	a.describeBody(path, a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[In](), true, ""))
}

func decodeLarge[In any](ctx context.Context, a *api, upload Upload, most int64) (body In, _ error) {
	text, err := a.ReadBody(ctx, upload.body, upload.size, most)
	if err != nil {
		return body, err
	}
	if values, _ := jsonval.Count(text); values > mostValues {
		return body, hub.Refuse(hub.TooLarge, "the request has more than the limit of 1,000,000 values; send less at a time")
	}
	if err := json.Unmarshal(text, &body); err != nil {
		return body, hub.Refuse(hub.Invalid, "the request is not as /api/openapi.json describes it: %.300v", err)
	}
	return body, nil
}
