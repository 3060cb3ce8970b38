package pages

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/ui"
)

// TaskView is a task at one version, with its board.
type TaskView struct {
	Task     model.Task
	Version  model.Version
	Versions model.Versions
	Board    *model.Board
	// ReadmeHTML has been sanitised.
	ReadmeHTML string
	Cases      []model.CaseInfo
	// LeftOut is as in model.Content.
	LeftOut    []string
	DailyQuota int
	// Findings are those of the version's admission, for who manages the task.
	Findings []model.Finding
	// Failed are the runs that could not be graded, for the same people.
	Failed []model.Evaluation
	// Contest and Form are for a version that runs solutions on site.
	Contest model.Contest
	Form    EntryForm
	// OtherBoards are the other versions that have rows.
	OtherBoards model.Versions
	// HasTags is set when tags set some cases apart. On request, TagScores has each run's score on the Tags.
	HasTags   bool
	Tags      []string
	TagScores map[string][]*float64
}

func marksIn(board *model.Board) []ui.LikenessMark {
	top := model.Cut(board.Ranked, model.Window{Limit: rank.TopRows})
	return slices.DeleteFunc(slices.Clone(ui.LikenessMarks), func(mark ui.LikenessMark) bool {
		return !slices.ContainsFunc(top, func(row rank.Placed) bool { return board.AgainstLeader[row.Shown.ID] == mark.Likeness })
	})
}

func (v TaskView) isDefault() bool { return v.Version.ID == v.Versions.Default().ID }

// kinds are those of which there are, or can be, rows.
func (v TaskView) kinds() []rank.Kind {
	terms := v.Version.SiteRuns
	takes := map[rank.Kind]bool{
		rank.SelfReported: !v.Version.HasHiddenAnswers(),
		rank.GradedOnSite: v.Version.HasHiddenAnswers() || v.Version.Admission == model.Admitted,
		rank.RunOnSite:    terms != nil,
		rank.Final:        terms != nil && terms.FinalCases > 0,
	}
	return slices.DeleteFunc(slices.Clone(rank.Kinds), func(kind rank.Kind) bool {
		return !takes[kind] && kind != v.Board.Kind && !slices.Contains(v.Board.KindsWithRows, kind)
	})
}

func boardAddress(version model.Version, below string, kind rank.Kind) string {
	return "/tasks/" + version.TaskID + below + "?commit=" + version.ID + "&" + kind.Query().Encode()
}

// previous is the id of the last version before this one that has rows, or "".
func (v TaskView) previous() string {
	for _, other := range v.OtherBoards {
		if other.Created.Before(v.Version.Created) {
			return other.ID
		}
	}
	return ""
}

// pin names the version for a command: by its commit, unless another has that too.
func (v TaskView) pin() string {
	isShared := slices.ContainsFunc(v.Versions, func(other model.Version) bool { return other.Commit == v.Version.Commit && other.ID != v.Version.ID })
	return choose(isShared, v.Version.ID, v.Version.Commit)
}

// sortKeys give the value that a column sorts by, smallest first. NaN is unknown.
var sortKeys = map[string]func(rank.Placed) float64{
	"rank":    func(row rank.Placed) float64 { return float64(row.Rank) },
	"latency": func(row rank.Placed) float64 { return choose(row.Shown.Replayed, math.Inf(1), row.Shown.Seconds) },
	"runs":    func(row rank.Placed) float64 { return -float64(row.Runs) },
	"cost": func(row rank.Placed) float64 {
		return *cmp.Or(row.Shown.CostUSD, new(math.NaN()))
	},
}

// Rows returns this page of the board, in the order asked for. A minus before the column reverses it.
func (v TaskView) Rows(f Frame) (ranked, unranked []rank.Placed) {
	board := *v.Board
	column, reversed := strings.CutPrefix(f.query("sort"), "-")
	sign := choose(reversed, -1, 1)
	if key := sortKeys[column]; key != nil || column == "solution" {
		board.Ranked = slices.Clone(board.Ranked)
		slices.SortStableFunc(board.Ranked, func(a, b rank.Placed) int {
			if key == nil {
				return sign * cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
			}
			x, y := key(a), key(b)
			return cmp.Compare(x, y) * choose(math.IsNaN(x) || math.IsNaN(y), -1, sign)
		})
	}
	return board.Cut(f.window(rowsPerPage))
}

// metricColumns are the columns of a board that has no ranking.
func (v TaskView) metricColumns(rows []rank.Placed) []string {
	var names []string
	for _, row := range rows {
		for _, metric := range row.Shown.Metrics {
			if len(names) < rank.MostMetrics && !slices.Contains(names, metric[0]) {
				names = append(names, metric[0])
			}
		}
	}
	return names
}

func metricOf(run rank.Submission, name string) string {
	if i := slices.IndexFunc(run.Metrics, func(m [2]string) bool { return m[0] == name }); i >= 0 {
		return visible(run.Metrics[i][1])
	}
	return words.None
}

func (v TaskView) isRanked() bool { return v.Task.Metric != model.NoRanking }

// address is that of a page below the task's own, for this version and kind of score.
func (v TaskView) address(below string) string {
	return boardAddress(v.Version, below, v.Board.Kind)
}

// scale maps values onto 0 to 1.
type scale struct{ low, high float64 }

func (s scale) share(value float64) float64 {
	if s.high <= s.low {
		return 0.5
	}
	return (value/2 - s.low/2) / (s.high/2 - s.low/2) // halved, so that no range overflows
}

func (s *scale) include(values ...float64) {
	for _, value := range values {
		s.low = min(s.low, value)
		s.high = max(s.high, value)
	}
}

func emptyScale() scale { return scale{math.Inf(1), math.Inf(-1)} }

// orUnit widens a scale to 0 and 1 when it lies within them, as most scores do.
func (s scale) orUnit() scale { return choose(s.low >= 0 && s.high <= 1, scale{0, 1}, s) }

func scoreScale(rows []rank.Placed) scale {
	s := emptyScale()
	for _, row := range rows {
		if run := &row.Shown; run.Interval != nil {
			s.include(run.Interval[:]...)
		} else if run.Score != nil {
			s.include(*run.Score)
		}
	}
	return s.orUnit()
}

func shortCost(run rank.Submission) string {
	return describe.ShortCost(run.CostUSD, run.CostAtLeastUSD, run.CostSource)
}

// costBasis says how a cost is known.
func costBasis(usd *float64, source report.CostSource) string {
	if usd == nil && source != report.Unknown {
		return "not known in full"
	}
	if source == report.Local {
		return "on its own machine"
	}
	return string(source)
}

func badgeText(task model.Task, board *model.Board) string {
	if task.Metric == model.NoRanking || len(board.Ranked) == 0 {
		return words.Count(board.Rows(), "solution")
	}
	return "best " + words.Score(board.Ranked[0].Shown.Score) + " · " + words.Count(len(board.Ranked), "solution")
}

func tokenCount(tokens int64) string {
	value, prefix := humanize.ComputeSI(float64(tokens))
	return choose(tokens > 0, ", "+humanize.FtoaWithDigits(value, 1)+prefix+" tok", "")
}
