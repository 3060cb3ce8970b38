package report

// Suite is a run's place among those that one command made of several tasks. It names no other task, as the report may be published alone.
type Suite struct {
	ID    string `json:"id"`
	Tasks int    `json:"tasks"`
	// Task and Solution number the run's own among those of the command, from 1.
	Task     int `json:"task"`
	Solution int `json:"solution"`
	// TaskName is one that no other task of the suite has.
	TaskName string `json:"task_name"`
}

// TaskName is how a suite knows the run's task.
func (r *Report) TaskName() string { return r.Run.TaskName() }

// TaskName is that of its report.
func (run RunInfo) TaskName() string {
	if run.Suite != nil {
		return run.Suite.TaskName
	}
	return run.Task
}
