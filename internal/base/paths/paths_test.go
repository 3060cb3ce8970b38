package paths

import "testing"

func TestLinkStaysInside(t *testing.T) {
	for _, c := range []struct {
		name, target string
		want         bool
	}{
		{"link", "file", true},
		{"a/b/link", "../../file", true},
		{"a/link", "./b//file", true},
		{"link", "../file", false},
		{"a/link", "../../file", false},
		{"link", "/etc/passwd", false},
		{"link", "", false},
		{".", "file", false},
		{"link", "other/../file", false}, // other may be a link to the top
	} {
		if got := LinkStaysInside(c.name, c.target); got != c.want {
			t.Errorf("%s -> %s: got %v", c.name, c.target, got)
		}
	}
}
