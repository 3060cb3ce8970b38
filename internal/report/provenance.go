package report

// Provenance says which code was run against which task.
type Provenance struct {
	Solution Origin `json:"solution"`
	Task     Origin `json:"task"`
}

// Origin is a folder at a commit, or else the issue that kept it from being one.
type Origin struct {
	Repo         Text `json:"repo"`
	Commit       Text `json:"commit"`
	Subdirectory Text `json:"subdirectory"`
	Issue        Text `json:"issue"`
	// Card says how a solution was driven, and CardDigest identifies that.
	Card       Card `json:"adapter,omitempty"`
	CardDigest Text `json:"adapter_digest,omitempty"`
}

// Anchored reports whether the origin names code that can be fetched again.
func (o Origin) Anchored() bool { return o.Repo != "" && o.Commit != "" && o.Issue == "" }

// IsAbsent reports whether nothing at all is said of the code.
func (o Origin) IsAbsent() bool { return o == Origin{} }

// Source writes an anchored origin as a git source.
func (o Origin) Source() string {
	source := "git+" + o.Repo + "@" + o.Commit
	if o.Subdirectory != "" {
		source += "#subdirectory=" + o.Subdirectory
	}
	return string(source)
}
