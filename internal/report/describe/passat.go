package describe

import (
	"fmt"
	"maps"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// PassAt has a text such as "pass@5 0.750" for each k.
func PassAt(s report.GroupSummary) (texts []string) {
	for _, k := range slices.Sorted(maps.Keys(s.PassAt)) {
		texts = append(texts, fmt.Sprintf("pass@%d %s", k, words.Score(new(s.PassAt[k]))))
	}
	return texts
}
