package changes

import (
	"os"
	"slices"
	"strings"
	"testing"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/testkit"
)

// keep runs a script in a small repository, and returns the record and the outputs.
func keep(t *testing.T, script string) (Record, string) {
	t.Helper()
	dir, outputs := t.TempDir(), t.TempDir()
	testkit.Write(t, dir, map[string]string{"a": "1\n", "sub/b": "2\n", "big": strings.Repeat("x", largestHeld+1)})
	before, err := Take(dir, 100)
	testkit.Must(t, err)
	testkit.Run(t, dir, "sh", "-c", script)
	_, err = before.Keep(outputs)
	testkit.Must(t, err)
	record, err := Read(outputs)
	testkit.Must(t, err)
	return record, outputs
}

func TestEachKindOfChangeIsRecorded(t *testing.T) {
	for _, c := range []struct{ script, titles, kept string }{
		{"touch a; mkfifo pipe; mkdir __pycache__; touch __pycache__/x", "", ""},
		{"cp -p a t; echo 3 >a; touch -r t a; rm t", "changed a", "a"},
		{"chmod 755 a", "changed a (mode 644 → 755)", "a"},
		{"echo >>big", "changed big (no diff is kept)", "big"},
		{`printf '\0' >a`, "changed a (binary)", "a"},
		{"rm -r sub; echo 1 >sub", "added sub, deleted sub/, deleted sub/b", "sub"},
		{"rm a; mkdir a empty; echo 1 >a/c", "deleted a, added a/c, added empty/", "a/c"},
		{"rm a; ln -s sub/b a; ln -s / out", "changed a → sub/b, added out → /", ""},
		{"mkdir node_modules; touch node_modules/x", "skipped node_modules/ (packages and caches are not kept)", ""},
		{"echo forged >" + File, "", ""},
	} {
		record, outputs := keep(t, c.script)
		var titles, kept []string
		for _, change := range record.Changes {
			titles = append(titles, change.Title())
		}
		for _, file := range filehash.List(outputs).Files {
			kept = append(kept, file.Name)
		}
		kept = slices.DeleteFunc(kept, func(name string) bool { return name == File && len(titles) > 0 })
		if strings.Join(titles, ", ") != c.titles || strings.Join(kept, ", ") != c.kept || record.Incomplete != "" {
			t.Errorf("%s: recorded %q and kept %q %s", c.script, titles, kept, record.Incomplete)
		}
	}
}

func TestWhatPassesTheLimitIsNamed(t *testing.T) {
	record, _ := keep(t, "dd if=/dev/null of=huge bs=1048576 seek=257")
	if !strings.Contains(record.Incomplete, "huge is not kept") {
		t.Errorf("the record says %q", record.Incomplete)
	}
}

func TestARecordCannotReachOutside(t *testing.T) {
	for _, name := range []string{"../x", "/x", "a/../../x", ".", "./", "", "a/.."} {
		if _, err := Parse([]byte(`{"changes": [{"kind": "deleted", "name": "` + name + `"}]}`)); err == nil {
			t.Errorf("%q is taken", name)
		}
	}
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{"outside": "x", "work/test": "x"})
	root, err := os.OpenRoot(dir + "/work")
	testkit.Must(t, err)
	defer func() { _ = root.Close() }()
	Record{Changes: []Change{
		{Name: "up", Link: "../outside"}, {Name: "absolute", Link: dir}, {Name: "test", Link: "inside"}, {Name: "inside", Link: "test"},
	}}.Add(root)
	if got := testkit.Run(t, dir, "find", "work", "-type", "l"); got != "work/inside" {
		t.Errorf("the links are %q", got)
	}
}
