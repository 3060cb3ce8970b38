package verifier

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env/caseenv"
	"trapstreet/internal/report"
	"trapstreet/internal/stats"
	"trapstreet/internal/workspace"
)

// rewarded is a reward in the form of a judge's output.
type rewarded struct {
	Score  *float64           `json:"score"`
	Scores map[string]float64 `json:"scores,omitempty"`
	Reason string             `json:"reason,omitempty"`
	// Unreached is what the verifier printed of a download that failed, where it then gave no marks.
	Unreached string `json:"download_failed,omitempty"`
	// Lost is what of the solution's work did not reach the verifier, where it then gave less than full marks.
	Lost   string `json:"not_kept,omitempty"`
	IsMean bool   `json:"mean_of_rewards,omitempty"`
}

const maxRewardBytes = 1 << 20

var downloadFailure = lazyregexp.New(`(?i).{0,100}(could not resolve host|temporary failure (in name resolution|resolving)|` +
	`failed to (fetch|download) |network is unreachable|bad address ').{0,100}`)

// readReward reads reward.json, or else reward.txt. One that cannot be read is never passed over for the other.
func readReward(step workspace.Step) (v rewarded, err error) {
	said := workspace.LastLine(step.Stderr())
	switch logs := logsOf(step); {
	case paths.Exists(logs + "/reward.json"):
		v, err = parseRewards(workspace.Head(logs+"/reward.json", maxRewardBytes).Text)
	case paths.Exists(logs + "/reward.txt"):
		v, err = parseReward(workspace.Head(logs+"/reward.txt", maxRewardBytes).Text)
	default:
		err = fmt.Errorf("the verifier wrote no reward to %s; it ended with: %s", caseenv.VerifierLogs, cmp.Or(words.Short(said, 200), "nothing"))
	}
	v.Reason = cmp.Or(v.Reason, words.Short(said, 300))
	if v.Score != nil && *v.Score == 0 {
		v.Unreached = downloadFailure.FindString(workspace.Head(step.Stderr(), 1<<20).Text)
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

// parseRewards takes the score from the reward that is named so, or is the only one. Of several others it takes
// the mean only if they are all from 0 to 1, as one may be a time or a count.
func parseRewards(text string) (rewarded, error) {
	rewards, err := jsonval.Clean([]byte(text), 10)
	if err != nil {
		return rewarded{}, fmt.Errorf("reward.json is not JSON: %w", err)
	}
	if reward, isNumber := rewards.Number(); isNumber {
		return rewarded{Score: &reward}, nil
	}
	v, values := rewarded{Scores: map[string]float64{}}, []float64{}
	for name, value := range rewards.Members() {
		reward, isNumber := report.AsScore(value)
		if !isNumber {
			return rewarded{}, fmt.Errorf("in reward.json, %.60q must be a finite number, not %.60s", name, value)
		}
		v.Scores[name] = reward
		values = append(values, reward)
	}
	for _, wanted := range []string{"reward", "score"} {
		for name := range rewards.Members() {
			if strings.EqualFold(name, wanted) && v.Score == nil {
				v.Score = new(v.Scores[name])
				delete(v.Scores, name)
			}
		}
	}
	switch {
	case len(values) == 0 || !rewards.IsObject():
		return rewarded{}, errors.New(`reward.json must hold named numbers, such as {"reward": 1}`)
	case v.Score != nil:
	case len(values) == 1:
		v.Score = &values[0]
	case stats.InUnitRange(values):
		v.Score = new(stats.Mean(values))
		v.IsMean = true
		v.Reason = `no reward is named "reward", so the score is their mean`
	default:
		v.Reason = `no reward is named "reward", so there is no score`
	}
	return v, nil
}
