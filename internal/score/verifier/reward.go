package verifier

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env/caseenv"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// rewarded is a reward in the form of a judge's output.
type rewarded struct {
	Score  *float64           `json:"score"`
	Scores map[string]float64 `json:"scores,omitempty"`
	Reason string             `json:"reason,omitempty"`
	// Unreached is what the verifier printed of a download that failed, where it then gave less than full marks.
	Unreached string `json:"download_failed,omitempty"`
	// Lost is what of the solution's work did not reach the verifier, where it then gave less than full marks.
	Lost string `json:"not_kept,omitempty"`
	// Named is the reward that the user has chosen for the score.
	Named string `json:"named_reward,omitempty"`
	// Unnamed is set when that choice is still to be made.
	Unnamed bool `json:"reward_unnamed,omitempty"`
}

const maxRewardBytes = 1 << 20

var (
	downloadFailure = lazyregexp.New(`(?i)(could not|couldn't|unable to|failed to) resolve (host|'|")|temporary failure (in name resolution|resolving)|` +
		`failed to (fetch|download):? (https?:|from |distribution|\x60)|network is unreachable|bad address '|name or service not known|\b(EAI_AGAIN|ENOTFOUND)\b|dns error|no such host|` +
		`curl: \((7|28|35|56)\)|could not fetch url|cannot connect to proxy`)
	ofATest = lazyregexp.New(`^(FAILED |>|E   )|AssertionError`)
	// What fails there is a service that the solution was to start.
	loopback = lazyregexp.New(`(?i)\blocalhost\b|\b127\.0\.0\.1\b|\b0\.0\.0\.0\b|\[::1\]`)
)

// failedDownload returns the first line that tells of one.
func failedDownload(output string) string {
	for line := range strings.Lines(output) {
		if downloadFailure.MatchString(line) && !loopback.MatchString(line) && !ofATest.MatchString(line) {
			return words.Short(strings.TrimSpace(line), 200)
		}
	}
	return ""
}

// readReward reads reward.json, or else reward.txt. One that cannot be read is never passed over for the other.
func readReward(step workspace.Step, named string) (v rewarded, err error) {
	said := workspace.LastLine(step.Stderr())
	switch logs := logsOf(step); {
	case paths.Exists(logs + "/reward.json"):
		v, err = parseRewards(workspace.Head(logs+"/reward.json", maxRewardBytes).Text, named)
	case paths.Exists(logs + "/reward.txt"):
		v, err = parseReward(workspace.Head(logs+"/reward.txt", maxRewardBytes).Text)
	default:
		err = fmt.Errorf("the verifier wrote no reward to %s; it ended with: %s", caseenv.VerifierLogs, cmp.Or(words.Short(said, 200), "nothing"))
	}
	v.Reason = cmp.Or(v.Reason, words.Short(said, 300))
	if v.Score != nil && *v.Score < 1 {
		v.Unreached = failedDownload(workspace.Head(step.Stderr(), 4<<20).Text)
	}
	return v, err
}

func parseReward(text string) (rewarded, error) {
	reward, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")), 64)
	if err != nil || strings.ContainsAny(text, "_xX") || math.IsNaN(reward) || math.IsInf(reward, 0) {
		return rewarded{}, fmt.Errorf("reward.txt must hold one number, not %.60q", text)
	}
	return rewarded{Score: &reward}, nil
}

// parseRewards takes the score from the reward that the user has named, or that is named so, or is the only one.
// Among several others it makes no guess, as one may count the failures.
func parseRewards(text, named string) (rewarded, error) {
	rewards, err := jsonval.Clean([]byte(text), 10)
	if err != nil {
		return rewarded{}, fmt.Errorf("reward.json is not JSON: %w", err)
	}
	if reward, isNumber := rewards.Number(); isNumber {
		return rewarded{Score: &reward}, nil
	}
	v := rewarded{Scores: map[string]float64{}}
	var names []string
	for name, value := range rewards.Members() {
		reward, isNumber := report.AsScore(value)
		if !isNumber {
			return rewarded{}, fmt.Errorf("in reward.json, %.60q must be a finite number, not %.60s", name, value)
		}
		v.Scores[name] = reward
		names = append(names, name)
	}
	if len(names) == 0 || !rewards.IsObject() {
		return rewarded{}, errors.New(`reward.json must hold named numbers, such as {"reward": 1}`)
	}
	if reward, isThere := v.Scores[named]; isThere && named != "" {
		v.Score, v.Named = &reward, named
		return v, nil
	}
	for _, wanted := range []string{"reward", "score"} {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) })
		if i >= 0 && (named == "" || len(names) == 1) {
			v.Score = new(v.Scores[names[i]])
			delete(v.Scores, names[i])
			return v, nil
		}
	}
	if len(names) == 1 {
		v.Score = new(v.Scores[names[0]])
		return v, nil
	}
	v.Reason = fmt.Sprintf("no reward is named %q, so there is no score; name one of %s with --reward", cmp.Or(named, "reward"), words.Some(names))
	v.Unnamed = true
	return v, nil
}
