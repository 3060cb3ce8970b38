package compare

import (
	"cmp"
	"maps"
	"slices"

	"trapstreet/internal/report"
	"trapstreet/internal/stats"
)

// Suite is a table of tasks by solutions. The best solution comes first.
type Suite struct {
	Tasks     []string        `json:"tasks"`
	Solutions []SuiteSolution `json:"solutions"`
}

// SuiteSolution is one solution on all the tasks.
type SuiteSolution struct {
	Name    string         `json:"solution_name"`
	Variant report.Variant `json:"variant,omitempty"`
	// Scores are in the order of the tasks.
	Scores []*float64 `json:"scores"`
	// Mean gives each task the same weight. Without one, NoMean says why.
	Mean     *float64    `json:"mean"`
	Interval *[2]float64 `json:"interval"`
	NoMean   string      `json:"no_mean,omitempty"`
	// Doubts are those of all its tasks, with the range of the mean.
	Doubts report.Doubts `json:"doubt,omitzero"`
	// Without counts the tasks of its suite that are not in the table.
	Without int `json:"tasks_left_out,omitempty"`
	// P is that of the difference from the leader's mean, adjusted for the number of solutions.
	P *float64 `json:"p_against_leader,omitempty"`
	// Groups has, for each task, the place of its group among those that were given, or -1.
	Groups []int `json:"-"`
}

// IsSuite reports whether groups are of several tasks, and were all run as parts of suites.
func IsSuite(groups []report.Group) bool {
	return !slices.ContainsFunc(groups, func(g report.Group) bool { return g[0].Run.Suite == nil }) &&
		slices.ContainsFunc(groups, func(g report.Group) bool { return g[0].TaskName() != groups[0][0].TaskName() })
}

// SameColumn reports whether two runs of suites are of one solution, in one command.
func SameColumn(a, b report.RunInfo) bool {
	return a.Suite.ID == b.Suite.ID && a.Suite.Solution == b.Suite.Solution && maps.Equal(a.Variant, b.Variant)
}

// NewSuite takes groups for which IsSuite holds.
func NewSuite(groups []report.Group) *Suite {
	s := &Suite{}
	var firsts []report.RunInfo
	for _, g := range groups {
		if !slices.Contains(s.Tasks, g[0].TaskName()) {
			s.Tasks = append(s.Tasks, g[0].TaskName())
		}
	}
	for i, g := range groups {
		column := slices.IndexFunc(firsts, func(first report.RunInfo) bool { return SameColumn(first, g[0].Run) })
		if column < 0 {
			column = len(firsts)
			firsts = append(firsts, g[0].Run)
			s.Solutions = append(s.Solutions, SuiteSolution{Name: g.Name(), Variant: g[0].Run.Variant, Groups: slices.Repeat([]int{-1}, len(s.Tasks))})
		}
		s.Solutions[column].Groups[slices.Index(s.Tasks, g[0].TaskName())] = i
	}
	for i := range s.Solutions {
		s.Solutions[i].sumUp(s.Tasks, groups)
	}
	slices.SortStableFunc(s.Solutions, func(a, b SuiteSolution) int {
		return cmp.Compare(*cmp.Or(b.Mean, new(-1.0)), *cmp.Or(a.Mean, new(-1.0)))
	})
	s.holdAgainstLeader(groups)
	return s
}

func (s *SuiteSolution) sumUp(tasks []string, groups []report.Group) {
	var means []float64
	var intervals [][2]float64
	var lowered, raised float64
	s.Scores = make([]*float64, len(tasks))
	for i, place := range s.Groups {
		if place < 0 {
			s.NoMean = cmp.Or(s.NoMean, "it has no finished run of "+tasks[i])
			continue
		}
		g := groups[place]
		summary := g.Summary()
		s.Scores[i] = summary.Score
		s.Doubts.Guessed += summary.Doubts.Guessed
		s.Doubts.NotFound += summary.Doubts.NotFound
		if ends := summary.Doubts.Range; ends != nil && summary.Score != nil {
			lowered += (*summary.Score - ends[0]) / float64(len(tasks))
			raised += (ends[1] - *summary.Score) / float64(len(tasks))
		}
		switch {
		case summary.Score == nil:
			s.NoMean = cmp.Or(s.NoMean, "it has no score on "+tasks[i])
		case summary.Incomparable != "":
			s.NoMean = cmp.Or(s.NoMean, "its run of "+tasks[i]+" is "+summary.Incomparable)
		case g[0].Run.Direction == report.LowerIsBetter || !stats.InUnitRange([]float64{*summary.Score}) || !g[0].HasPassMark():
			s.NoMean = cmp.Or(s.NoMean, "scores on "+tasks[i]+" do not go from 0 up to 1")
		case summary.Interval != nil:
			intervals = append(intervals, *summary.Interval)
			fallthrough
		default:
			means = append(means, *summary.Score)
		}
	}
	if all := groups[slices.Max(s.Groups)][0].Run.Suite.Tasks; len(tasks) < all {
		s.Without = all - len(tasks)
	}
	if s.NoMean != "" {
		return
	}
	s.Mean = new(report.Tidy(stats.Mean(means)))
	if lowered+raised > 0 {
		s.Doubts.Range = &[2]float64{report.Tidy(*s.Mean - lowered), report.Tidy(*s.Mean + raised)}
	}
	if len(intervals) == len(means) {
		_, interval := stats.MeanOfMeans(means, intervals)
		s.Interval = &interval
	}
}

// holdAgainstLeader weighs each case as the mean does. Without an interval, a score is no mean over cases, and so cannot be tested.
func (s *Suite) holdAgainstLeader(groups []report.Group) {
	leader := s.Solutions[0]
	var tested []*SuiteSolution
	var ps []float64
	for i := 1; i < len(s.Solutions) && leader.Interval != nil; i++ {
		other := &s.Solutions[i]
		if other.Interval == nil {
			continue
		}
		var differences []float64
		for task := range s.Tasks {
			ahead, behind := groups[leader.Groups[task]].Scores(), groups[other.Groups[task]].Scores()
			for _, id := range ahead.IDs {
				if score, isShared := behind.ByCase[id]; isShared {
					differences = append(differences, (ahead.ByCase[id]-score)/float64(len(ahead.IDs)))
				}
			}
		}
		tested = append(tested, other)
		ps = append(ps, stats.SignFlip(differences))
	}
	for i, p := range stats.Holm(ps) {
		tested[i].P = &p
	}
}
