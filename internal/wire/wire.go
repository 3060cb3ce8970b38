// Package wire holds the JSON that the server's API and its client exchange. Both import it, so they
// cannot drift apart, and the API's OpenAPI description is made from these types. Released keys never change.
package wire

import (
	"encoding/json"
	"io"
	"net"
	"slices"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
)

// MaxReportBytes has room for the most cases, each with a model's costs and an answer of a few hundred bytes.
const MaxReportBytes = 160 << 20

// User is the holder of a token.
type User struct {
	ID    string  `json:"id"`
	Name  string  `json:"name"`
	Email *string `json:"email"`
}

// Me answers GET /api/me.
type Me struct {
	User      User    `json:"user"`
	CreditUSD float64 `json:"credit_usd" doc:"For runs on site, rounded down to a cent"`
}

// NewTask asks for a task to be registered. What is left out is read from the repository.
type NewTask struct {
	_             struct{} `additionalProperties:"true"`
	Ref           string   `json:"traptask_ref" doc:"A git source, such as https://github.com/o/r@v1#subdirectory=task"`
	ID            string   `json:"id,omitempty"`
	Title         string   `json:"title,omitempty"`
	Summary       *string  `json:"summary,omitempty" doc:"Empty for none"`
	Tags          []string `json:"tags,omitempty"`
	Visibility    string   `json:"visibility,omitempty" doc:"public or private"`
	Metric        string   `json:"ranking_metric,omitempty" doc:"score or none"`
	Direction     string   `json:"ranking_direction,omitempty" doc:"desc or asc"`
	Owner         string   `json:"owner,omitempty" doc:"A team that you are an admin of"`
	HiddenAnswers bool     `json:"hidden_answers,omitempty" doc:"They are about to be uploaded, and it takes no runs until then"`
}

// Task is a registered task.
type Task struct {
	ID         string    `json:"id"`
	Title      string    `json:"title"`
	Summary    string    `json:"summary"`
	Tags       []string  `json:"tags"`
	Owner      string    `json:"owner"`
	Visibility string    `json:"visibility"`
	Metric     string    `json:"ranking_metric"`
	Direction  string    `json:"ranking_direction" doc:"That of the default version"`
	Archived   bool      `json:"archived"`
	Created    time.Time `json:"created_at"`
	URL        string    `json:"view_url"`
	Latest     Version   `json:"latest" doc:"The default version: the newest, unless the owner has picked another"`
	Versions   []Version `json:"versions,omitempty" doc:"Newest first; absent in lists"`
	BestScore  *float64  `json:"best_score,omitempty" doc:"In lists only"`
	Runs       *int      `json:"runs,omitempty" doc:"In lists only"`
}

// Version is a task's folder at a commit.
type Version struct {
	ID            string          `json:"revision_id"`
	Repo          string          `json:"repo_url"`
	Commit        string          `json:"commit_sha"`
	Path          string          `json:"repo_path"`
	Source        string          `json:"source" doc:"The version as a source for trap.yaml"`
	CasesTotal    int             `json:"cases_total"`
	Admitted      bool            `json:"admitted"`
	HiddenAnswers bool            `json:"hidden_answers"`
	Created       time.Time       `json:"created_at"`
	Direction     string          `json:"ranking_direction"`
	Closed        string          `json:"closed,omitempty" doc:"Why it takes no runs"`
	AwaitsAnswers bool            `json:"awaits_answers,omitempty" doc:"Its hidden answers have not been uploaded yet"`
	Admission     string          `json:"admission,omitempty" doc:"checking, refused or admitted"`
	Findings      []model.Finding `json:"findings,omitempty" doc:"Those of its admission, for who manages the task"`
	SiteRuns      *model.SiteRuns `json:"site_runs,omitempty" doc:"The terms on which the server runs solutions itself"`
	Failed        []FailedRun     `json:"failed_runs,omitempty" doc:"The newest that could not be graded, for who manages the task"`
}

// FailedRun is one whose grading failed.
type FailedRun struct {
	ID      string `json:"id"`
	Account string `json:"account"`
	Failure string `json:"failure"`
}

// OneTask is a reply that holds a task.
type OneTask struct {
	Task      Task            `json:"task"`
	VersionID string          `json:"revision_id" doc:"The version that the request was about"`
	Warnings  []model.Finding `json:"warnings,omitempty" doc:"About a version that has just been registered"`
	model.Review
}

// Version is the one that the request was about.
func (one OneTask) Version() Version {
	if i := slices.IndexFunc(one.Task.Versions, func(v Version) bool { return v.ID == one.VersionID }); i >= 0 {
		return one.Task.Versions[i]
	}
	return one.Task.Latest
}

// Deletion answers the DELETE of a task or a team.
type Deletion struct {
	Deleted  bool `json:"deleted"`
	Archived bool `json:"archived" doc:"In place of being deleted, as it has other people's runs"`
	model.Review
}

// Tasks is a page of tasks.
type Tasks struct {
	Tasks []Task `json:"tasks"`
	Next  *int   `json:"next_offset" doc:"Null on the last page"`
}

// RunStatus is a submitted run.
type RunStatus struct {
	ID             string      `json:"id"`
	Score          *float64    `json:"score"`
	Interval       *[2]float64 `json:"interval"`
	Status         string      `json:"status" doc:"graded; before that, on site: answering, entered, running, queued, grading, sealed, stopped or failed"`
	Ranked         bool        `json:"ranked"`
	UnrankedReason *string     `json:"unranked_reason"`
	Duplicate      bool        `json:"duplicate"`
	CostUSD        *float64    `json:"cost_usd"`
	CostSource     string      `json:"cost_source"`
	LatencyMS      int64       `json:"latency_ms"`
	Replayed       bool        `json:"replayed,omitempty" doc:"Calls came from a cache, so latency_ms is not a real one"`
	Submitted      time.Time   `json:"submitted_at"`
	rank.Makers
	TaskID      string `json:"task_id"`
	SolutionID  string `json:"solution_id"`
	Uncommitted bool   `json:"uncommitted,omitempty"`
	Channel     string `json:"channel,omitempty" doc:"platform_grading, or local_report for a live run"`
	OffBoard    string `json:"off_board,omitempty" doc:"Why the run is not on its board"`
}

// Destination is the board that a report is meant for.
type Destination struct {
	TaskID  string `query:"to" doc:"A task's id, where the run would count for several"`
	Private bool   `query:"private" doc:"Refuse the run if its task is public"`
}

// RunChange publishes what was sent while a task was private.
type RunChange struct {
	Publish            bool `json:"publish,omitempty" doc:"The run, with its report and note"`
	PublishTranscripts bool `json:"publish_transcripts,omitempty"`
}

// Receipt answers a submission.
type Receipt struct {
	Run    RunStatus `json:"run"`
	URL    string    `json:"view_url"`
	Notice string    `json:"notice,omitempty" doc:"What else the submission did"`
}

// RunWithReport answers GET /api/runs/{id}.
type RunWithReport struct {
	Run    RunStatus       `json:"run"`
	Report json.RawMessage `json:"report"`
	// Pieces stand for the Report on a server, which never holds a large one twice.
	Pieces [][]byte `json:"-"`
}

// WriteTo writes it as JSON.
func (r RunWithReport) WriteTo(w io.Writer) (int64, error) {
	pieces := r.Pieces
	if pieces == nil {
		pieces = [][]byte{jsonval.Of(r.Report)}
	}
	whole := net.Buffers(slices.Concat([][]byte{[]byte(`{"run":`), jsonval.Of(r.Run), []byte(`,"report":`)}, pieces, [][]byte{[]byte("}\n")}))
	return whole.WriteTo(w)
}

// Entry is a row of a leaderboard.
type Entry struct {
	Rank           *int        `json:"rank"`
	SolutionName   string      `json:"solution_name"`
	SolutionID     string      `json:"solution_id"`
	RunID          string      `json:"run_id"`
	Score          *float64    `json:"score"`
	Interval       *[2]float64 `json:"interval"`
	CostUSD        *float64    `json:"cost_usd"`
	CostAtLeastUSD *float64    `json:"cost_at_least_usd,omitempty"`
	CostSource     string      `json:"cost_source"`
	Tokens         int64       `json:"tokens,omitempty"`
	LatencyMS      int64       `json:"latency_ms"`
	Replayed       bool        `json:"replayed,omitempty" doc:"Calls came from a cache, so latency_ms is not a real one"`
	Runs           int         `json:"runs" doc:"The runs that this one is the median of"`
	AccountRuns    int         `json:"account_runs" doc:"All that the account has sent to this board"`
	Account        string      `json:"account"`
	rank.Makers
	Model          string                  `json:"model,omitempty"`
	Repo           string                  `json:"repo_url,omitempty"`
	Commit         string                  `json:"commit_sha,omitempty"`
	Path           string                  `json:"repo_path,omitempty"`
	Unjudged       int                     `json:"unjudged_cases,omitempty" doc:"Counted as 0"`
	Unanswered     report.UnansweredCounts `json:"unanswered,omitzero" required:"false" doc:"Cases that the model gave no whole answer to"`
	LikeLeader     bool                    `json:"like_leader,omitempty" doc:"A paired test cannot tell it from the leader"`
	AgainstLeader  string                  `json:"against_leader,omitempty" doc:"alike or too_few_cases where like_leader is set, or differs_alone"`
	Uncommitted    bool                    `json:"uncommitted,omitempty"`
	NoCode         bool                    `json:"no_code,omitempty" doc:"Its answers came with no code to inspect"`
	Unpublished    int                     `json:"unpublished_runs,omitempty" doc:"The account's graded runs on this board that it has not published"`
	AccountEntries int                     `json:"account_entries,omitempty" doc:"All that the account has entered to be run on site, whether they worked or not"`
	Note           string                  `json:"note,omitempty"`
	Retries        int                     `json:"retries,omitempty"`
	Metrics        map[string]string       `json:"metrics,omitempty" doc:"On a task with no ranking"`
	Reason         string                  `json:"reason,omitempty" doc:"Why the row is not ranked"`
}

// Leaderboard is a page of a board. The unranked rows count on after the ranked.
type Leaderboard struct {
	TaskID    string `json:"task_id"`
	Title     string `json:"title"`
	Commit    string `json:"commit_sha"`
	VersionID string `json:"revision_id"`
	Path      string `json:"repo_path"`
	Direction string `json:"ranking_direction"`
	Stale     bool   `json:"reranking,omitempty" doc:"The task's settings have changed, and some rows are still as they were"`
	Regrading int    `json:"regrading,omitempty" doc:"So many rows are unranked until they have been graded on the task's new answers"`
	rank.Makers
	Entries     []Entry  `json:"entries"`
	Unranked    []Entry  `json:"unranked"`
	Total       int      `json:"total"`
	Hidden      int      `json:"hidden"`
	HiddenBy    string   `json:"hidden_by,omitempty" doc:"Who has hidden those, in words"`
	OtherBoards []string `json:"other_revision_ids,omitempty" doc:"The task's other versions that have rows, newest first"`
	Next        *int     `json:"next_offset" doc:"Null on the last page"`
}

// RowChange withdraws or hides a row, or undoes that.
type RowChange struct {
	Withdrawn *bool `json:"withdrawn,omitempty"`
	Hidden    *bool `json:"hidden,omitempty"`
}

// Resolution answers GET /api/v2/evaluations/resolve.
type Resolution struct {
	VersionID     string   `json:"revision_id"`
	CasesTotal    int      `json:"cases_total"`
	Admitted      bool     `json:"admitted"`
	TaskID        string   `json:"task_id"`
	Visibility    string   `json:"visibility"`
	HiddenAnswers bool     `json:"hidden_answers"`
	Owner         string   `json:"owner"`
	Closed        string   `json:"closed,omitempty" doc:"Why it takes no runs"`
	Direction     string   `json:"ranking_direction"`
	NotDefault    string   `json:"not_default,omitempty" doc:"That it is not the task's default version, and how to enter that"`
	Others        []string `json:"other_task_ids,omitempty" doc:"The other tasks that would take the run"`
}

// Problem is the body of every error.
type Problem struct {
	Message string `json:"error"`
	Code    string `json:"code"`
}
