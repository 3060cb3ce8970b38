package report

import (
	"strings"
	"testing"
)

func TestATitleShowsEachValueOnce(t *testing.T) {
	command := "python3 solve.py --checkpoint /models/a-long-name --temperature 0.1"
	for _, c := range []struct {
		solution string
		variant  Variant
		want     string
	}{
		{"bot", Variant{"model": "gpt-5", "k": "3"}, "bot · gpt-5 · k=3"},
		{"bot on gpt-5", Variant{"model": "gpt-5"}, "bot on gpt-5"},
		{"bot on gpt-5.1", Variant{"model": "gpt-5"}, "bot on gpt-5.1 · gpt-5"},
		{"", Variant{"cmd": command}, "python3 solve.py --check… --temperature 0.1 #" + checksum(command)},
	} {
		got := c.variant.Title(c.solution)
		if again := c.variant.Title(got); got != c.want || again != got {
			t.Errorf("%v is %q, and then %q; want %q", c.variant, got, again, c.want)
		}
	}
	other := strings.Replace(command, "long", "lung", 1)
	if (Variant{"cmd": command}).Title("") == (Variant{"cmd": other}).Title("") {
		t.Error("two commands that differ in the middle have one title")
	}
}
