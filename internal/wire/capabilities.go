package wire

// Capabilities say what a server takes, so that a client need not try.
type Capabilities struct {
	Features struct {
		Cards    Feature `json:"solution_adapter" doc:"Each solution card has a row of its own"`
		LiveRuns Feature `json:"local_runs"`
		Grading  Feature `json:"site_grading"`
		Claims   Feature `json:"case_claims"`
		// WholeRuns is all that goes beyond the Python tool's protocol.
		WholeRuns Feature `json:"whole_runs" doc:"A run for grading may have a report's provenance, and answers may have files or have failed"`
	} `json:"features"`
}

// Feature is one of those.
type Feature struct {
	Supported bool `json:"supported"`
}

// Pricing is the list by which the Python tool prices calls.
type Pricing struct {
	Unit   string  `json:"unit" enum:"usd_per_mtok"`
	Prices []Price `json:"prices" doc:"The first whose prefix a model has counts"`
}

// Price is a row of that.
type Price struct {
	Provider   string   `json:"provider"`
	Prefix     string   `json:"model_prefix"`
	Input      float64  `json:"input_per_mtok"`
	Output     float64  `json:"output_per_mtok"`
	CacheRead  *float64 `json:"cache_read_per_mtok,omitempty"`
	CacheWrite *float64 `json:"cache_write_per_mtok,omitempty"`
}
