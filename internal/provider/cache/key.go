package cache

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
)

// changing are the fields that clients fill anew in every run, and that no reply depends on.
var changing = []string{"metadata", "client_metadata", "user", "safety_identifier", "prompt_cache_key", "session_id", "request_id", "litellm_call_id"}

// Key says which call is meant.
type Key struct {
	Provider string `json:"provider"`
	Upstream string `json:"upstream"`
	Path     string `json:"path"`
	// Request is what Digest gives for the body.
	Request string `json:"request"`
	// Repeat is the run's number in its group. Nth counts the times that the step has asked the same. Both start at 1.
	Repeat int `json:"repeat"`
	Nth    int `json:"nth"`
	Detail
}

// Detail is the part of a key that entries of format 0 lack.
type Detail struct {
	// Order is what PropertyOrder gives for the body, and Betas what Betas gives for the headers.
	Order string `json:"order,omitempty"`
	Betas string `json:"betas,omitempty"`
	// OwnClient is set for a call of tp's own, whose reply may be streamed or not.
	OwnClient bool `json:"own_client,omitempty"`
}

// Digest is equal for requests that differ only in the order of their keys, and in fields that no reply depends on.
func Digest(body []byte) string {
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) || !bytes.HasSuffix(bytes.TrimSpace(body), []byte("}")) {
		return filehash.Bytes(body)
	}
	return jsonval.Digest(body, changing...)
}

// histories are the fields that hold a conversation, and so no schema.
var histories = []string{"messages", "input", "contents"}

// PropertyOrder stands for the order of the properties in a request's schemas, which is the order in
// which a model writes them. It is empty for a request without any.
func PropertyOrder(body []byte) string {
	if !bytes.Contains(body, []byte(`"properties"`)) {
		return ""
	}
	var orders []string
	for name, value := range gjson.ParseBytes(body).ForEach {
		if !slices.Contains(histories, name.Str) {
			orders = appendOrders(orders, name.Str, value)
		}
	}
	if orders == nil {
		return ""
	}
	slices.Sort(orders)
	return filehash.Value(orders)
}

// longestPath bounds the depth, as each level reads its text again.
const longestPath = 500

func appendOrders(orders []string, path string, value gjson.Result) []string {
	if value.Type != gjson.JSON || len(path) > longestPath || !strings.Contains(value.Raw, `"properties"`) {
		return orders
	}
	for name, member := range value.ForEach {
		if name.Str == "properties" {
			orders = append(orders, fmt.Sprint(path, " ", member.Get("@keys").Value()))
		}
		orders = appendOrders(orders, path+"."+name.String(), member)
	}
	return orders
}

// Betas lists the features that a request's headers turn on.
func Betas(header http.Header) string {
	listed := strings.Join(slices.Concat(header.Values("Anthropic-Beta"), header.Values("Openai-Beta")), ",")
	betas := strings.FieldsFunc(listed, func(r rune) bool { return r == ',' || r == ' ' })
	slices.Sort(betas)
	return strings.Join(slices.Compact(betas), ",")
}
