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
