package api

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"reflect"
	"strconv"
	"strings"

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
	item := a.huma.OpenAPI().Paths[path]
	cmp.Or(item.Post, item.Put).RequestBody = &huma.RequestBody{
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
	describe[In](a, path)
}

func describe[In any](a *api, path string) {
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
	return decode[In](text)
}

func decode[In any](text []byte) (body In, _ error) {
	if err := json.Unmarshal(text, &body); err != nil {
		return body, hub.Refuse(hub.Invalid, "the request is not as /api/openapi.json describes it: %.300v", err)
	}
	return body, nil
}

// maxSmallBytes is many times what 100 events take.
const maxSmallBytes = 256 << 10

// readSmall refuses a large body as an invalid one, as the Python tool's protocol does.
func readSmall(upload Upload, most int64) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(upload.body, most+1))
	if err != nil || int64(len(text)) > most {
		return nil, hub.Refuse(hub.Invalid, "the request did not arrive whole, or is larger than the limit of %d KiB", most>>10)
	}
	return text, nil
}

// smallRoute adds a route with an id whose body the hub checks, as it does so much quicker than a schema.
func smallRoute[In, Out any](a *api, pattern, summary string, handle func(context.Context, caller, string, In) (Out, error)) {
	route(a, pattern, summary, func(ctx context.Context, c caller, in *struct {
		ID string `path:"id" maxLength:"200"`
		Upload
	}) (out Out, _ error) {
		text, err := readSmall(in.Upload, maxSmallBytes)
		if err != nil {
			return out, err
		}
		body, err := decode[In](text)
		if err != nil {
			return out, err
		}
		return handle(ctx, c, in.ID, body)
	})
	_, path, _ := strings.Cut(pattern, " ")
	describe[In](a, path)
}
