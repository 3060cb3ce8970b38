package words

import (
	"slices"
	"strings"
	"testing"
)

func TestShortenedNamesStayApart(t *testing.T) {
	long := strings.Repeat("self-consistency ", 5)
	names := []string{long + "v1", long + "v10", long + "v2 " + long, "baseline", long + "検証あり", long + "v2 " + long + "x"}
	short := Apart(names, 40)
	if len(slices.Compact(slices.Sorted(slices.Values(short)))) != len(names) || short[3] != "baseline" || len([]rune(short[5])) > 40 {
		t.Errorf("got %q", short)
	}
}
