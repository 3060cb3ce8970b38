package report

import (
	"trapstreet/internal/base/jsonval"
)

// Provenance says which code was run against which task.
type Provenance struct {
	Solution Origin `json:"solution"`
	Task     Origin `json:"task"`
}

// Origin is a folder at a commit, or else the issue that kept it from being one.
type Origin struct {
	Repo         Text `json:"repo"`
	Commit       Text `json:"commit"`
	Subdirectory Text `json:"subdirectory"`
	Issue        Text `json:"issue"`
	// Card says how the Python tool drove a solution, and CardDigest identifies that.
	Card       Card `json:"adapter,omitempty"`
	CardDigest Text `json:"adapter_digest,omitempty"`
}

// Card is a JSON object, as text.
type Card string

// MarshalJSON implements json.Marshaler.
func (c Card) MarshalJSON() ([]byte, error) { return jsonval.Value(c).MarshalJSON() }

// UnmarshalJSON implements json.Unmarshaler.
func (c *Card) UnmarshalJSON(text []byte) error {
	value, err := jsonval.Clean(text, jsonval.MaxDepth)
	*c = ""
	if value.IsObject() {
		*c = Card(value)
	}
	return err
}

// Get returns one of the card's labels, or "".
func (c Card) Get(label string) string { return jsonval.Value(c).Get(label).TextOrEmpty() }

// Anchored reports whether the origin names code that can be fetched again.
func (o Origin) Anchored() bool { return o.Repo != "" && o.Commit != "" && o.Issue == "" }

// Source writes an anchored origin as a git source.
func (o Origin) Source() string {
	source := "git+" + o.Repo + "@" + o.Commit
	if o.Subdirectory != "" {
		source += "#subdirectory=" + o.Subdirectory
	}
	return string(source)
}
