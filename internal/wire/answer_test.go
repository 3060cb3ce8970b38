package wire

import (
	"encoding/json"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

func TestACostIsKnownAsFarOnAServerAsAtHome(t *testing.T) {
	const whole = `{"cost_usd": 0.25, "calls": 1}`
	for _, c := range []struct{ second, run, want string }{
		{whole, `{}`, "$0.50"},
		{`null`, `{}`, "$0.25"},
		{whole, `{"unmetered_providers": ["openai"]}`, "at least $0.50"},
		{`{"cost_usd": null, "calls": 1, "by_model": [{"model": "unpriced"}]}`, `{}`, "at least $0.25"},
		{`{"cost_usd": null, "calls": 2, "partial_calls": 1, "by_model": [{"cost_usd": 0.5}]}`, `{}`, "at least $0.75"},
	} {
		home, err := report.Parse([]byte(`{"run": ` + c.run + `, "cases_results": [{"case_id": "a", "cost": ` + whole + `}, {"case_id": "b", "cost": ` + c.second + `}]}`))
		if err != nil {
			t.Fatal(err)
		}
		var there report.Report
		for _, result := range home.Cases {
			var sent AnswerBody
			if err := json.Unmarshal(jsonval.Of(EncodeAnswer(home.AnswerOf(result))), &sent); err != nil {
				t.Fatal(err)
			}
			answer, _ := sent.Decode()
			there.Cases = append(there.Cases, answer.Result())
		}
		there.Summarize(0)
		for _, s := range []report.Summary{home.Summary, there.Summary} {
			if got := words.Cost(s.CostUSD, s.CostAtLeastUSD); got != c.want {
				t.Errorf("%s in %s: got %s, want %s", c.second, c.run, got, c.want)
			}
		}
	}
}
