package report

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"strings"

	"trapstreet/internal/base/jsonval"
)

// Card is a JSON object, as text. The Python tool and its site tell the solutions of one commit apart by it.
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

// Digest is the SHA-256 of the labels that are set, but for the name, with sorted keys and nothing escaped that need not be.
func (c Card) Digest() Text {
	var labels map[string]any
	_ = json.Unmarshal([]byte(c), &labels) // which also makes 570 of 570.0
	maps.DeleteFunc(labels, func(label string, value any) bool {
		text := string(jsonval.Of(value))
		return label == "name" || text == "null" || text == `""` || text == "{}"
	})
	unescaped := strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029").Replace(string(jsonval.Of(labels)))
	sum := sha256.Sum256([]byte(unescaped))
	return Text(hex.EncodeToString(sum[:]))
}

// ownShapeVersion marks the cards of this tp, whose shapes do not answer quite as the Python tool's do.
const ownShapeVersion = 1001

// CardLabels are those of a card that this tp makes.
type CardLabels struct {
	// Shape is acp, model or cmd.
	Shape   string            `json:"shape"`
	Agent   string            `json:"agent,omitempty"`
	Model   string            `json:"model,omitempty"`
	Options map[string]string `json:"options,omitempty"`
	Name    string            `json:"name,omitempty"`
}

// WithCard returns the origin with a card of these labels.
func (o Origin) WithCard(labels CardLabels) Origin {
	o.Card = Card(jsonval.Of(labels).With("shape_version", jsonval.Of(ownShapeVersion)))
	o.CardDigest = o.Card.Digest()
	return o
}

// OwnDigest is the digest of a card that tells its solution from others. That of this tp's
// card is left out, as the commit and the variant have said all that it does.
func (o Origin) OwnDigest() Text {
	if version, _ := jsonval.Value(o.Card).Get("shape_version").Number(); version == ownShapeVersion {
		return ""
	}
	return o.CardDigest
}
