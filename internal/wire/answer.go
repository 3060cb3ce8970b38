package wire

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
)

// AnswerBody is a report.Answer as the API spells it.
type AnswerBody struct {
	_          struct{}          `additionalProperties:"true"`
	CaseID     string            `json:"case_id" required:"false"`
	Ordinal    int               `json:"ordinal,omitempty" doc:"In place of case_id, the case's place in its task, from 1"`
	Stdout     AnswerText        `json:"answer" required:"false" doc:"The solution's stdout. Any other JSON value stands for its own text"`
	Files      map[string]string `json:"files,omitempty" doc:"Paths in the outputs to base64"`
	RawStdout  []byte            `json:"answer_base64,omitempty" doc:"In place of answer, for stdout that is not UTF-8"`
	Executable []string          `json:"executable,omitempty" maxItems:"1000" doc:"The files that are programs"`
	ExitCode   int               `json:"exit_code" required:"false"`
	Duration   float64           `json:"duration,omitempty" minimum:"0" maximum:"1000000000"`
	Reported   Reported          `json:"client_reported,omitzero" required:"false"`
	judgesWords
}

// judgesWords must all be absent.
type judgesWords struct {
	Score         jsonval.Value `json:"score,omitempty" hidden:"true"`
	Passed        jsonval.Value `json:"passed,omitempty" hidden:"true"`
	Verdict       jsonval.Value `json:"verdict,omitempty" hidden:"true"`
	Metrics       jsonval.Value `json:"metrics,omitempty" hidden:"true"`
	Expected      jsonval.Value `json:"expected,omitempty" hidden:"true"`
	JudgeExitCode jsonval.Value `json:"judge_exit_code,omitempty" hidden:"true"`
	GraderMetrics jsonval.Value `json:"grader_metrics,omitempty" hidden:"true"`
}

// ClaimsScore reports whether the answer says what only a judge may.
func (w judgesWords) ClaimsScore() bool {
	said := []jsonval.Value{w.Score, w.Passed, w.Verdict, w.Metrics, w.Expected, w.JudgeExitCode, w.GraderMetrics}
	return slices.ContainsFunc(said, func(value jsonval.Value) bool { return !value.IsNull() })
}

// AnswerText is a string, or the text of another JSON value.
type AnswerText string

// UnmarshalJSON implements json.Unmarshaler.
func (a *AnswerText) UnmarshalJSON(text []byte) error {
	if value := jsonval.Value(text); value.IsString() || value.IsNull() {
		return json.Unmarshal(text, (*string)(a))
	}
	value, err := jsonval.Clean(text, jsonval.MaxDepth)
	*a = AnswerText(value)
	return err
}

func (body AnswerBody) seconds() float64 { return cmp.Or(body.Duration, body.Reported.DurationMS/1000) }

// Reported is what the submitter says, and the server cannot check.
type Reported struct {
	_              struct{}          `additionalProperties:"true"`
	DurationMS     float64           `json:"duration_ms,omitempty" doc:"In place of duration"`
	CostUSD        *float64          `json:"cost_usd,omitempty" minimum:"0" maximum:"1000000" nullable:"true"`
	CostAtLeastUSD *float64          `json:"cost_at_least_usd,omitempty" minimum:"0" maximum:"1000000" doc:"In place of cost_usd, the known part of a cost"`
	Replayed       bool              `json:"replayed,omitempty" doc:"Calls came from a cache, so duration is not a real one"`
	Crash          string            `json:"crash,omitempty" maxLength:"2000" doc:"The end of the stderr of a solution that failed"`
	Unanswered     report.Unanswered `json:"unanswered,omitempty" enum:"cut_off,too_long,refused,empty" doc:"Why the model gave no whole answer"`
}

// EncodeAnswer writes an answer for the API.
func EncodeAnswer(answer report.Answer) AnswerBody {
	body := AnswerBody{
		CaseID: answer.CaseID, Stdout: AnswerText(answer.Stdout), RawStdout: answer.RawStdout, Files: map[string]string{},
		Executable: answer.Executable, ExitCode: answer.ExitCode, Duration: answer.Duration,
		Reported: Reported{
			DurationMS: float64(Milliseconds(answer.Duration)),
			CostUSD:    answer.CostUSD, CostAtLeastUSD: answer.CostAtLeastUSD, Replayed: answer.Replayed, Crash: answer.Crash, Unanswered: answer.Unanswered,
		},
	}
	for name, content := range answer.Files {
		body.Files[name] = base64.StdEncoding.EncodeToString(content)
	}
	return body
}

// Decode reads the answer back, as far as it can. The error is that of a file that is not base64.
func (body AnswerBody) Decode() (answer report.Answer, err error) {
	answer = report.Answer{
		CaseID: body.CaseID, Stdout: string(body.Stdout), RawStdout: body.RawStdout, Files: map[string][]byte{},
		ExitCode: body.ExitCode, Duration: body.seconds(), CostUSD: body.Reported.CostUSD, Replayed: body.Reported.Replayed,
		CostAtLeastUSD: body.Reported.CostAtLeastUSD, Crash: body.Reported.Crash, Unanswered: body.Reported.Unanswered,
	}
	for name, encoded := range body.Files {
		content, errFile := base64.StdEncoding.DecodeString(encoded)
		answer.Files[name] = content
		err = cmp.Or(err, errFile)
	}
	for _, name := range body.Executable {
		if _, isFile := answer.Files[name]; isFile && !slices.Contains(answer.Executable, name) {
			answer.Executable = append(answer.Executable, name)
		}
	}
	return answer, err
}
