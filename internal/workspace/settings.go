package workspace

import (
	"cmp"
	"slices"
	"time"

	"trapstreet/internal/report"
)

// Settings are the flags that a resumed run keeps unless it is given others.
// A zero value leaves the choice to trap.yaml.
type Settings struct {
	Name        string        `json:"name,omitempty"`
	Jobs        int           `json:"jobs,omitempty"`
	Timeout     time.Duration `json:"timeout_ns,omitempty"`
	MaxOutput   int64         `json:"max_output,omitempty"`
	EnvFile     string        `json:"env_file,omitempty"`
	FailFast    *bool         `json:"fail_fast,omitempty"`
	Metered     *bool         `json:"metered,omitempty"`
	Budget      float64       `json:"budget_usd,omitempty"`
	Sandbox     string        `json:"sandbox,omitempty"`
	PriceFile   string        `json:"price_file,omitempty"`
	Gate        GateSettings  `json:"gate,omitzero"`
	Cache       string        `json:"cache,omitempty"`
	Transcripts *bool         `json:"transcripts,omitempty"`
	Limits      report.Limits `json:"limits,omitzero"`
	// Seed orders the cases of a run that goes on UntilDecided.
	UntilDecided *bool `json:"until_decided,omitempty"`
	Seed         int   `json:"seed,omitempty"`
	// UserModel plays the user, in cases that have a brief for one.
	UserModel string `json:"user_model,omitempty"`
	// These are for cases with environments of their own.
	Engine          string   `json:"engine,omitempty"`
	PassEnv         []string `json:"pass_env,omitempty"`
	SkipUnsupported bool     `json:"skip_unsupported,omitempty"`
	Build           bool     `json:"build,omitempty"`
	Reward          string   `json:"reward,omitempty"`
}

// StopsWhenDecided reports whether the run is to end once a comparison is certain.
func (s Settings) StopsWhenDecided() bool { return s.UntilDecided != nil && *s.UntilDecided }

// IsUnmetered reports whether metering was turned off.
func (s Settings) IsUnmetered() bool { return s.Metered != nil && !*s.Metered }

// Records reports whether calls get a transcript.
func (s Settings) Records() bool { return !s.IsUnmetered() && (s.Transcripts == nil || *s.Transcripts) }

// Overridden returns the settings with those that the flags give put in their place.
func (s Settings) Overridden(flags Settings) Settings {
	return Settings{
		Name: cmp.Or(flags.Name, s.Name), Jobs: cmp.Or(flags.Jobs, s.Jobs),
		Timeout: cmp.Or(flags.Timeout, s.Timeout), MaxOutput: cmp.Or(flags.MaxOutput, s.MaxOutput),
		EnvFile: cmp.Or(flags.EnvFile, s.EnvFile), FailFast: cmp.Or(flags.FailFast, s.FailFast),
		Metered: cmp.Or(flags.Metered, s.Metered), Budget: cmp.Or(flags.Budget, s.Budget),
		PriceFile: cmp.Or(flags.PriceFile, s.PriceFile),
		Sandbox:   cmp.Or(flags.Sandbox, s.Sandbox), Gate: cmp.Or(flags.Gate, s.Gate),
		Cache: cmp.Or(flags.Cache, s.Cache), Transcripts: cmp.Or(flags.Transcripts, s.Transcripts), Limits: flags.Limits.Or(s.Limits),
		// Trying seeds until one gives a verdict would void its guarantee.
		UntilDecided: cmp.Or(flags.UntilDecided, s.UntilDecided), Seed: s.Seed,
		Engine: cmp.Or(flags.Engine, s.Engine), PassEnv: slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.PassEnv, flags.PassEnv)))),
		SkipUnsupported: flags.SkipUnsupported || s.SkipUnsupported, Build: flags.Build || s.Build,
		UserModel: cmp.Or(flags.UserModel, s.UserModel),
		Reward:    cmp.Or(flags.Reward, s.Reward),
	}
}
