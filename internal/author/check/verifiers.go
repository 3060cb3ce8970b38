package check

import (
	"trapstreet/internal/report"
	"trapstreet/internal/solvers"
)

// CheckVerifiers holds each case's verifier to its reference solution, and to doing nothing. Try runs one of those agents.
func (c *Checked) CheckVerifiers(try func(agent string) (*report.Report, error)) error {
	oracle, err := try(solvers.Oracle)
	if problems := problemsIn(err); problems != nil {
		c.addProblems(Error, CannotRun, problems)
		return nil
	}
	if err != nil {
		return err
	}
	nop, err := try(solvers.Nop)
	if err != nil {
		return err
	}
	c.Tried = len(oracle.Cases)
	const seeWhy = "see why with tp run TASK --agent "
	c.addCases(oracle, "oracle-falls-short", "the reference solution does not get full marks", seeWhy+solvers.Oracle+", and then tp report --case",
		func(score float64, scored bool) bool { return !scored || score < 1 })
	c.addCases(nop, "nop-passes", "doing nothing gets full marks", "have the tests check the work that the instruction asks for",
		func(score float64, _ bool) bool { return score >= 1 })
	c.addCases(nop, "no-reward", "the verifier gives no reward when nothing is done", "have test.sh write 0 when the tests fail; "+seeWhy+solvers.Nop,
		func(_ float64, scored bool) bool { return !scored })
	return nil
}

func (c *Checked) addCases(r *report.Report, code, message, remedy string, isWrong func(score float64, scored bool) bool) {
	var wrong []string
	for _, result := range r.Cases {
		if isWrong(result.Score()) {
			wrong = append(wrong, result.ID)
		}
	}
	if wrong != nil {
		c.add(Error, code, wrong, message, remedy)
	}
}
