package workspace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
)

// A report.json of this tp can be read in parts, as it is indented and no JSON string holds a line end.
const (
	caseStart  = "{\n      \"case_id\": "
	caseEnd    = "\n    }"
	afterCases = "\n  \"grader_exit_code\": "
)

const mostPartBytes = 64 << 20

// afterItsCases returns those members of the report. It is empty for a file of another layout.
func (r RunDir) afterItsCases() map[string]gjson.Result {
	for size := int64(4 << 10); size < mostPartBytes; size *= 8 {
		tail := Tail(r.ReportPath(), size)
		at := strings.LastIndex(tail.Text, afterCases)
		if at < 0 && tail.Partial() {
			continue
		}
		if at < 0 || !strings.HasSuffix(tail.Text, "\n}\n") {
			return nil
		}
		return gjson.Parse("{" + tail.Text[at:]).Map()
	}
	return nil
}

// ending is what a listing needs of the report, which spares it the cases of thousands of runs.
// It is nil for a report whose summary has to be derived.
func (r RunDir) ending() *report.Report {
	members := r.afterItsCases()
	ended := &report.Report{}
	summary := members["summary"]
	if !summary.Get("spent_usd").Exists() || json.Unmarshal([]byte(summary.Raw), &ended.Summary) != nil {
		return nil
	}
	ended.SolutionName = report.Text(strings.Clone(members["solution_name"].Str))
	ended.GraderExitCode = new(int(members["grader_exit_code"].Int()))
	ended.Run.StoppedEarly = members["run"].Get("stopped_early").Bool()
	ended.Run.CasesSelected = int(members["run"].Get("cases_selected").Int())
	ended.Run.Source = strings.Clone(members["run"].Get("source").Str)
	return ended
}

// ReportOfCase reads as much of the report as it takes to show one case: that case, the summary, and how the run was made.
// Where that case cannot be found by itself, it reads the whole.
func (r RunDir) ReportOfCase(id string) (*report.Report, error) {
	members := r.afterItsCases()
	if !members["summary"].Get("has_pass_mark").Exists() {
		return r.Report()
	}
	result, place, found := r.findCase(id, int(members["summary"].Get("cases_run").Int()))
	if !found {
		return r.Report()
	}
	part := &report.Report{Cases: []report.CaseResult{result}, SolutionName: report.Text(members["solution_name"].Str)}
	if json.Unmarshal([]byte(members["summary"].Raw), &part.Summary) != nil || json.Unmarshal([]byte(members["run"].Raw), &part.Run) != nil {
		return r.Report()
	}
	hashes := strings.Fields(part.Run.CaseHashes)
	part.Run.CaseHashes = ""
	if len(hashes) == part.Summary.CasesRun {
		part.Run.CaseHashes = hashes[place]
	}
	return part, nil
}

// findCase looks no further than the report's cases, as a grader may print a list of the same shape.
func (r RunDir) findCase(id string, cases int) (result report.CaseResult, place int, found bool) {
	file, err := os.Open(r.ReportPath())
	if err != nil {
		return result, 0, false
	}
	defer file.Close()
	pieces := bufio.NewScanner(file)
	pieces.Buffer(make([]byte, 256<<10), mostPartBytes)
	pieces.Split(cutAtCaseStart)
	pieces.Scan() // what is before the first case
	wanted := jsonval.Of(id)
	for ; place < cases && pieces.Scan(); place++ {
		if bytes.HasPrefix(pieces.Bytes(), wanted) {
			members, _, _ := strings.Cut(pieces.Text(), caseEnd)
			text, err := jsonval.Clean([]byte(caseStart+members+caseEnd), jsonval.MaxDepth+1)
			found = err == nil && json.Unmarshal(text, &result) == nil
			return result, place, found
		}
	}
	return result, 0, false
}

func cutAtCaseStart(data []byte, atEOF bool) (advance int, piece []byte, err error) {
	if at := bytes.Index(data, []byte(caseStart)); at >= 0 {
		return at + len(caseStart), data[:at], nil
	}
	if atEOF {
		return 0, data, bufio.ErrFinalToken
	}
	return 0, nil, nil
}
