package report

// Unanswered says why a model that was asked gave no whole answer. That is its own doing, so the case is scored as it stands.
type Unanswered string

// The reasons.
const (
	CutOff  Unanswered = "cut_off"
	TooLong Unanswered = "too_long"
	Refused Unanswered = "refused"
	Empty   Unanswered = "empty"
)

// UnansweredCounts counts a run's cases by why the model did not answer them.
type UnansweredCounts struct {
	CutOff  int `json:"cut_off"`
	TooLong int `json:"too_long"`
	Refused int `json:"refused"`
	Empty   int `json:"empty"`
}

func (u *UnansweredCounts) count(why Unanswered) {
	switch why {
	case CutOff:
		u.CutOff++
	case TooLong:
		u.TooLong++
	case Refused:
		u.Refused++
	case Empty:
		u.Empty++
	}
}

// Total counts them all.
func (u UnansweredCounts) Total() int { return u.CutOff + u.TooLong + u.Refused + u.Empty }

// Unanswered adds up the counts of all the runs.
func (g Group) Unanswered() (all UnansweredCounts) {
	for _, r := range g {
		its := r.Summary.Unanswered
		all.CutOff += its.CutOff
		all.TooLong += its.TooLong
		all.Refused += its.Refused
		all.Empty += its.Empty
	}
	return all
}
