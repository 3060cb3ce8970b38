package cache

import (
	"bytes"
	"net/http"
	"os"
	"testing"

	"trapstreet/internal/testkit"
)

const (
	reasonFirst = `{"model":"m","response_format":{"schema":{"type":"object","properties":{"reason":{},"score":{}}}}}`
	scoreFirst  = `{"model":"m","response_format":{"schema":{"type":"object","properties":{"score":{},"reason":{}}}}}`
	reordered   = `{"response_format":{"schema":{"properties":{"reason":{}, "score":{}},"type":"object"}},"model":"m"}`
)

func keyOf(request string, betas ...string) Key {
	detail := Detail{Order: PropertyOrder([]byte(request)), Betas: Betas(http.Header{"Anthropic-Beta": betas})}
	return Key{Provider: "p", Request: Digest([]byte(request)), Detail: detail}
}

func TestWhichCallsAreTheSame(t *testing.T) {
	if keyOf(reasonFirst) == keyOf(scoreFirst) {
		t.Error("the order of a schema's properties is ignored")
	}
	if keyOf(reasonFirst) != keyOf(reordered) {
		t.Error("the order of other keys counts")
	}
	if keyOf("{}", "a") == keyOf("{}") || keyOf("{}", "b, a") != keyOf("{}", "a", "b") {
		t.Error("betas are not compared as a set")
	}
}

// addOfFormat0 stores a reply as a release without Detail did.
func addOfFormat0(t *testing.T, s *Store, request, reply string) {
	key := keyOf(request)
	key.Detail = Detail{}
	testkit.Must(t, s.Replace(Entry{Key: key, Reply: []byte(reply)}, []byte(request)))
	content, err := os.ReadFile(s.path(key))
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(s.path(key), bytes.Replace(content, []byte(`"format":1,`), nil, 1), 0o666))
}

func TestAnEarlierEntryServesOnlyItsOwnRequest(t *testing.T) {
	s := &Store{Dir: t.TempDir()}
	addOfFormat0(t, s, reasonFirst, "old")
	if s.Get(keyOf(reordered, "beta")) == nil || s.Get(keyOf(scoreFirst)) != nil {
		t.Error("the order in its stored request is not what decides")
	}

	addOfFormat0(t, s, "{}", "the answer is [redacted]******")
	if s.Get(keyOf("{}")) != nil {
		t.Error("a masked reply is replayed")
	}
	testkit.Must(t, s.Add(Entry{Key: keyOf("{}"), Reply: []byte("new")}, nil))
	if string(s.Get(keyOf("{}")).Reply) != "new" || s.Get(keyOf("{}", "beta")) != nil {
		t.Error("a new entry does not take its place, or serves other headers too")
	}
}
