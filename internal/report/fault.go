package report

import (
	"cmp"
	"slices"
	"strings"
)

// The faults of a case.
const (
	// ProviderFault is trouble with a call that no later call to the same model made up for.
	ProviderFault = "provider"
	// EnvironmentFault is a container that could not start, or that ended by itself.
	EnvironmentFault = "environment"
	// JudgeModelFault is a judge that asked a model, and then gave no score.
	JudgeModelFault = "judge_model"
	// ServiceFault is a service under test that gave no answer.
	ServiceFault = "service"
	// UserFault is a simulated user whose model gave it nothing to say.
	UserFault = "simulated_user"
	// TaskFault is a case whose inputs or expected files were changed after the run began, and before they were used.
	TaskFault = "task"
	// MaskingFault is a case that was judged again after a key had been masked in its answer.
	MaskingFault = "masking"
)

var culprits = [][2]string{
	{ProviderFault, "provider"}, {EnvironmentFault, "environment"}, {JudgeModelFault, "judge's model"}, {TaskFault, "task"}, {MaskingFault, "masking of keys"},
	{ServiceFault, "service"}, {UserFault, "simulated user"},
}

// WhoFailed names what is behind the cases' faults, to follow "the".
func WhoFailed(cases []CaseResult) string {
	var names []string
	for _, culprit := range culprits {
		if slices.ContainsFunc(cases, func(c CaseResult) bool { return c.Fault == culprit[0] }) {
			names = append(names, culprit[1])
		}
	}
	return cmp.Or(strings.Join(names, " or the "), ProviderFault)
}
