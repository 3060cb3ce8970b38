package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
)

// metricsDepth is how deep a case's metrics lie in a report: under the report, the list and the case.
const metricsDepth = 3

const mostKeys = 1000

// Parse reads a report of this tool or the Python one, and derives its summary.
func Parse(text []byte) (*Report, error) { return ParseAtMost(text, math.MaxInt) }

// ParseAtMost is Parse for a report that may hold only mostCases cases, and so is a stranger's. Both keep the text.
func ParseAtMost(text []byte, mostCases int) (*Report, error) {
	source, err := jsonval.Adopt(text, jsonval.MaxDepth+metricsDepth)
	if err != nil {
		return nil, err
	}
	if !source.IsObject() {
		return nil, errors.New("a report is a JSON object with a cases_results list")
	}
	if mostCases < math.MaxInt && isTooIntricate(source) {
		return nil, errors.New("it has more than the limit of 6,000,000 values or 600,000 objects, besides its metrics")
	}
	r := &Report{source: source}
	fields := map[string]any{
		"provenance": &r.Provenance, "cases_results": &r.Cases,
		"grader_metrics": &r.GraderMetrics, "grader_exit_code": &r.GraderExitCode, "grader_cost": &r.GraderCost,
		"started_at_utc": &r.StartedAt, "finished_at_utc": &r.FinishedAt,
		"solution_name": &r.SolutionName, "profile": &r.Profile,
		"trap_version": &r.TrapVersion, "environment": &r.Machine, "run": &r.Run, "decision": &r.Decision,
		"client_run_id": &r.ClientRunID,
	}
	keys := 0
	for key, value := range source.Members() {
		keys++
		switch field, known := fields[key]; {
		case keys > mostKeys && mostCases < math.MaxInt:
			return nil, errors.New("it has more than the limit of 1,000 keys at its top")
		case key == "cases_results" && value.Len() > mostCases:
			return nil, fmt.Errorf("it has more than the limit of %s", words.Count(mostCases, "case"))
		case key == "cases_results" && value.Len() > 0:
			r.Cases, err = parseCases(value)
		case known:
			err = json.Unmarshal(value, field)
		}
		if err != nil {
			return nil, describeMismatch(key, err)
		}
	}
	if r.Cases == nil {
		return nil, errors.New("the report has no cases_results list")
	}
	r.Summarize(r.Run.CasesTotal)
	return r, nil
}

// isTooIntricate leaves the metrics out, as they stay text.
func isTooIntricate(source jsonval.Value) bool {
	values, objects := jsonval.Count(source)
	isOver := func() bool { return values > 6_000_000 || objects > 600_000 }
	for item := range source.Get("cases_results").Items() {
		if !isOver() {
			break
		}
		inValues, inObjects := jsonval.Count(item.Get("metrics"))
		values, objects = values-inValues, objects-inObjects
	}
	return isOver()
}

// parseCases leaves the metrics where they are in the list, as they can be most of a large report.
func parseCases(list jsonval.Value) ([]CaseResult, error) {
	cases := make([]CaseResult, 0, list.Len())
	for item := range list.Items() {
		var c CaseResult
		if err := json.Unmarshal(item, &c); err != nil {
			return nil, err
		}
		if inPlace := item.Get("metrics"); bytes.Equal(inPlace, c.Metrics) {
			c.Metrics = inPlace
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func describeMismatch(key string, err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", key, err)
	}
	if mismatch.Field != "" {
		key += "." + mismatch.Field
	}
	return fmt.Errorf("%s cannot be a JSON %s", key, mismatch.Value)
}

// GradedRunID names the run to which the Python tool handed in this report's answers, or is empty.
func (r *Report) GradedRunID() string {
	return r.source.Get("site_grading").Get("run_id").TextOrEmpty()
}

// SetProvenance replaces the provenance, also in what a parsed report is written as.
func (r *Report) SetProvenance(provenance Provenance) {
	r.Provenance, r.hasNewProvenance = provenance, true
}

// JSON returns the report as compact JSON. A parsed report keeps all that it came with,
// except that its summary is the derived one.
func (r *Report) JSON() jsonval.Value { return slices.Concat(r.Pieces()...) }

// Pieces is JSON without joining it, which for a large report would be a second copy.
func (r *Report) Pieces() (pieces [][]byte) {
	if r.source == nil {
		return [][]byte{jsonval.Of(r)}
	}
	replaced := map[string]jsonval.Value{"summary": jsonval.Of(r.Summary)}
	if r.hasNewProvenance {
		replaced["provenance"] = jsonval.Of(r.Provenance)
	}
	separator := "{"
	add := func(key string, value jsonval.Value) {
		pieces = append(pieces, fmt.Appendf(nil, "%s%s:", separator, jsonval.Of(key)), value)
		separator = ","
	}
	for key, value := range r.source.Members() {
		if other, isReplaced := replaced[key]; !isReplaced {
			add(key, value)
		} else if other != nil {
			add(key, other)
			replaced[key] = nil
		}
	}
	for _, key := range []string{"provenance", "summary"} {
		if replaced[key] != nil {
			add(key, replaced[key])
		}
	}
	return append(pieces, []byte("}"))
}

// Write writes the report as report.json holds it. It goes case by case, as a report can be large.
func (r *Report) Write(w io.Writer) error {
	members := r.source
	if members == nil {
		rest := *r
		rest.Cases = nil
		members = jsonval.Of(&rest)
	} else if members.Get("summary") == nil || r.hasNewProvenance {
		members = r.JSON()
	}
	out, separator := bufio.NewWriter(w), "{"
	for key, value := range members.Members() {
		_, _ = fmt.Fprintf(out, "%s\n  %s: ", separator, jsonval.Of(key))
		separator = ","
		switch {
		case key == "summary":
			_, _ = out.Write(jsonval.Of(r.Summary).IndentedBy("  "))
		case key == "cases_results" && r.source == nil:
			writeList(out, r.encodedCases)
		case key == "cases_results":
			writeList(out, value.Items())
		default:
			_, _ = out.Write(value.IndentedBy("  "))
		}
	}
	_, _ = out.WriteString("\n}\n")
	return out.Flush() // which reports any earlier error too
}

// longestLight is enough for a score, a label or a few named scores.
const longestLight = 200

// Lighten lets go of the report's text, to make room for another. It keeps one case whole, and of the others the short metrics.
func (r *Report) Lighten(wholeID string) {
	r.source = nil
	for i, c := range r.Cases {
		if c.ID == wholeID || len(c.Metrics) <= longestLight || !c.Metrics.IsObject() {
			r.Cases[i].Metrics = bytes.Clone(c.Metrics)
			continue
		}
		short := map[string]jsonval.Value{}
		for name, value := range c.Metrics.Members() {
			if len(value) <= longestLight || name == "scores" {
				short[name] = value
			} else if name == "reason" {
				short[name] = jsonval.Of(words.Short(value.Text(), longestLight))
			}
		}
		r.Cases[i].Metrics = bytes.Clone(jsonval.Of(short))
	}
}

func (r *Report) encodedCases(yield func(jsonval.Value) bool) {
	for _, c := range r.Cases {
		if !yield(jsonval.Of(c)) {
			return
		}
	}
}

func writeList(out *bufio.Writer, items iter.Seq[jsonval.Value]) {
	_ = out.WriteByte('[')
	separator, end := "", "]"
	for item := range items {
		_, _ = fmt.Fprintf(out, "%s\n    %s", separator, item.IndentedBy("    "))
		separator, end = ",", "\n  ]"
	}
	_, _ = out.WriteString(end)
}

// WriteCases writes results as the compact list that a grader gets, and returns its size.
func WriteCases(w io.Writer, cases []CaseResult) (size int64, err error) {
	out := bufio.NewWriter(w)
	_ = out.WriteByte('[')
	for i, c := range cases {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		n, _ := out.Write(jsonval.Of(c))
		size += int64(n + min(i, 1))
	}
	_ = out.WriteByte(']')
	return size + int64(len("[]")), out.Flush()
}

// Names is a list of names. A single name reads as a list of one.
type Names []string

// MarshalJSON writes an absent list as an empty one.
func (n Names) MarshalJSON() ([]byte, error) {
	return jsonval.Of(append([]string{}, n...)), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (n *Names) UnmarshalJSON(text []byte) error {
	if value := jsonval.Value(text); value.IsString() {
		*n = Names{value.Text()}
		return nil
	}
	return json.Unmarshal(text, (*[]string)(n))
}
