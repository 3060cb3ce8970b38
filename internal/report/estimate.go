package report

// Estimate is what a solution, or the judge of its answers, is expected to use.
type Estimate struct {
	Solution string `json:"solution"`
	// Task is set where there are several.
	Task    string `json:"task,omitempty"`
	IsJudge bool   `json:"judge"`
	// Cases counts each repeat.
	Cases int `json:"cases"`
	// Each range is the least and the most. It is nil where nothing tells.
	PromptTokens     *[2]int64   `json:"prompt_tokens"`
	CompletionTokens *[2]int64   `json:"completion_tokens"`
	CostUSD          *[2]float64 `json:"cost_usd"`
	IsLocal          bool        `json:"local"`
	// FromCases counts the cases of earlier runs that it goes by. Without any, it is a guess from the questions' lengths.
	FromCases int `json:"from_cases"`
}
