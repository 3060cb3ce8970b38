package report

import "encoding/json"

// Pairing is what a judge says besides the score when it has held an answer against another. It prints that under "pairing".
type Pairing struct {
	// ByOrder is set when the model chose otherwise once the two had changed places.
	ByOrder bool `json:"by_order"`
	// Longer is the answer's length less the other's, in characters.
	Longer int `json:"longer"`
}

// Pairing is zero for a case that was not judged so.
func (c CaseResult) Pairing() (p Pairing) {
	_ = json.Unmarshal(c.Metrics.Get("pairing"), &p)
	return p
}
