package rank

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/stats"
)

// Row is one account's runs of one solution.
type Row struct {
	ID        string
	AccountID string
	Account   string
	Kind      Kind
	// Name is the solution's name, or else its folder's.
	Name               string
	Repo, Commit, Path string
	// Code is equal for rows of the same code, and empty when that is not known.
	Code string

	// Shown is the run that stands for the row, one of Runs. Sent also counts the replaced ones.
	Shown      Submission
	Runs, Sent int

	Absence
	// Stale is set until the row has been derived again, after a change to what ranks.
	Stale bool
}

// EditOf stands for an uncommitted row's code, as a commit does for another's.
func EditOf(rowID string) string { return fmt.Sprintf("%.6s", rowID) }

// Title tells a row from the others of its name and account.
func (r Row) Title() string {
	name := words.Short(r.Name, 40)
	if !r.Shown.Uncommitted {
		return strings.TrimSuffix(fmt.Sprintf("%s @%.7s", name, r.Commit), " @")
	}
	return strings.TrimSuffix(name+" · uncommitted "+EditOf(r.ID)+" · "+words.Short(r.Shown.Note, 20), " · ")
}

// Absence is what keeps a row off its board. Withheld is set on a public task, where nothing has been published.
type Absence struct {
	Hidden, Withdrawn, Withheld bool
	HiddenBy                    Moderator
	// Personal is set for a run that is in no row yet, and that only its sender sees.
	Personal bool
}

// Moderator is the role of whoever hid a row. It is empty when that is not known.
type Moderator string

// The roles that can hide a row.
const (
	Owner         Moderator = "owner"
	Administrator Moderator = "administrator"
)

// Name puts the role into words.
func (m Moderator) Name() string {
	switch m {
	case Owner:
		return "the task's owner"
	case Administrator:
		return "an administrator"
	default:
		return "the task's owner or an administrator"
	}
}

// WhoHid names who has hidden these rows. It is "" for none.
func WhoHid(rows []*Row) string {
	switch {
	case len(rows) == 0:
		return ""
	case slices.ContainsFunc(rows, func(row *Row) bool { return row.HiddenBy != rows[0].HiddenBy }):
		return Moderator("").Name()
	default:
		return rows[0].HiddenBy.Name()
	}
}

// WhyAbsent is "" for a row that is on its board.
func (a Absence) WhyAbsent() string {
	switch {
	case a.Personal:
		return "it has not been published"
	case a.Withdrawn:
		return "its sender has withdrawn the row"
	case a.Withheld:
		return "it was sent while the task was private, and its sender can publish it on the run's page"
	case a.Hidden:
		return a.HiddenBy.Name() + " has hidden the row"
	default:
		return ""
	}
}

// Placed is a row with its place on a board. Rank is 0 where there is none.
type Placed struct {
	*Row
	Rank int
}

// Current drops the runs that a re-judged or retried run has replaced.
func Current(runs []Submission) []Submission {
	runs = slices.SortedFunc(slices.Values(runs), byAge)
	// Runs from different machines can share a local id; a replacement takes only the first.
	byLocalID := map[string]Submission{}
	for _, run := range slices.Backward(runs) {
		byLocalID[run.LocalID] = run
	}
	replaced, newest := map[string]bool{}, map[string]string{}
	for _, run := range runs {
		if run.Source == "" {
			continue
		}
		origin := originOf(run, byLocalID)
		if first, stored := byLocalID[origin]; stored && first.Source == "" {
			replaced[first.ID] = true
		}
		if older, seen := newest[origin]; seen {
			replaced[older] = true
		}
		newest[origin] = run.ID
	}
	return slices.DeleteFunc(runs, func(run Submission) bool { return replaced[run.ID] })
}

func originOf(run Submission, byLocalID map[string]Submission) string {
	for range len(byLocalID) { // which ends a circle of sources
		source, stored := byLocalID[run.Source]
		if run.Origin != "" || !stored || source.Source == "" {
			break
		}
		run = source
	}
	return cmp.Or(run.Origin, run.Source)
}

// byAge puts a replacement after its source even when it keeps the source's start time.
func byAge(a, b Submission) int {
	return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.LocalID, b.LocalID), cmp.Compare(a.ID, b.ID))
}

// Pick chooses the run that stands for a row: the median ranked one, and of two middle ones the
// worse. With none ranked it is the newest. While one is outdated there is no median, and it is that one. It also returns how many runs were chosen among.
func Pick(runs []Submission, direction report.Direction) (shown Submission, among int) {
	current := Current(runs)
	if i := slices.IndexFunc(current, func(run Submission) bool { return run.Outdated }); i >= 0 {
		return current[i], len(current)
	}
	ranked := slices.DeleteFunc(slices.Clone(current), func(run Submission) bool { return run.Unranked != "" })
	if len(ranked) == 0 {
		return current[len(current)-1], len(current)
	}
	slices.SortStableFunc(ranked, func(a, b Submission) int { return bestFirst(a, b, direction) })
	median := ranked[len(ranked)/2]
	// Of equal scores the first stands, so that confirming a result does not cost a row its place.
	return ranked[slices.IndexFunc(ranked, func(run Submission) bool { return bestFirst(run, median, direction) == 0 })], len(ranked)
}

// Order ranks rows by score alone. Equal scores share a rank, and the earliest is listed first.
// Rows with no ranked run come back apart, newest first.
func Order(rows []*Row, direction report.Direction) (ranked, unranked []Placed) {
	for _, row := range rows {
		switch {
		case row.WhyAbsent() != "":
		case row.Shown.Unranked == "":
			ranked = append(ranked, Placed{Row: row})
		default:
			unranked = append(unranked, Placed{Row: row})
		}
	}
	earliest := func(a, b Placed) int {
		return cmp.Or(a.Shown.Submitted.Compare(b.Shown.Submitted), cmp.Compare(a.ID, b.ID))
	}
	slices.SortFunc(unranked, func(a, b Placed) int { return earliest(b, a) })
	slices.SortFunc(ranked, func(a, b Placed) int {
		if order := compareScores(*a.Shown.Score, *b.Shown.Score, direction); order != 0 {
			return order
		}
		return earliest(a, b)
	})
	for i := range ranked {
		ranked[i].Rank = i + 1
		if i > 0 && bestFirst(ranked[i-1].Shown, ranked[i].Shown, direction) == 0 {
			ranked[i].Rank = ranked[i-1].Rank
		}
	}
	return ranked, unranked
}

func bestFirst(a, b Submission, direction report.Direction) int {
	return compareScores(*a.Score, *b.Score, direction)
}

func compareScores(a, b float64, direction report.Direction) int {
	if direction != report.LowerIsBetter {
		a, b = b, a
	}
	return cmp.Compare(stats.WithoutNoise(a), stats.WithoutNoise(b))
}

// Frontier returns the best-value rows, cheapest first: each beats all that cost no more.
func Frontier(ranked []Placed) []Placed {
	var frontier []Placed
	for _, row := range ranked {
		cost := row.Shown.CostUSD
		last := len(frontier) - 1
		switch {
		case cost == nil || last >= 0 && *cost >= *frontier[last].Shown.CostUSD:
		case last >= 0 && frontier[last].Rank == row.Rank:
			frontier[last] = row
		default:
			frontier = append(frontier, row)
		}
	}
	slices.Reverse(frontier)
	return frontier
}
