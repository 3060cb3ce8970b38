package dataset

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"trapstreet/internal/config"
	"trapstreet/internal/task"
	"trapstreet/internal/testkit"
)

// imports returns a line for each case of the task that some files become, or else the error.
func imports(t *testing.T, files map[string]string, s Settings, named ...string) string {
	t.Helper()
	t.Chdir(t.TempDir())
	testkit.Write(t, ".", files)
	made, err := Import{Sources: named, Dir: "task", Settings: s}.Run(t.Context())
	if err != nil {
		return err.Error()
	}
	dir, _ := filepath.Abs("task")
	written, err := config.LoadTask(dir)
	testkit.Must(t, err)
	var text strings.Builder
	for _, c := range written.Cases {
		inputs, expected := task.InFolder(filepath.Join(dir, "inputs", c.ID)), task.InFolder(filepath.Join(dir, "expected", c.ID))
		asked := inputs.Head(questionFile, 9999) + inputs.Head(task.MessagesFile, 9999)
		answer := expected.Head(answerFile, 9999) + expected.Head(answersFile, 9999)
		fmt.Fprintf(&text, "%v %s => %s", c.Tags, strings.TrimSpace(asked), answer)
	}
	return text.String() + made.Judge + "\n" + strings.Join(made.Warnings, "\n")
}

func TestSeveralFilesMakeOneTask(t *testing.T) {
	const first, second = "question,answer\na,1\n", "Title\nAnswer;Question\n2;b\n"
	for _, c := range []struct {
		files []string
		named []string
		want  string
	}{
		{[]string{"d/law_test.csv", "d/music_test.csv"}, []string{"d"}, "[law] a => 1\n[music] b => 2\n"},
		{[]string{"d/law.csv", "d/test_music.csv"}, []string{"d/law.csv", "d/test_music.csv", "./d/law.csv"}, "[law] a => 1\n[music] b => 2\ntp"},
		{[]string{"d/law/test-00000-of-00001.csv", "d/music/test/0000.csv"}, []string{"d"}, "[law] a => 1\n[music] b => 2\n"},
		{[]string{"d/test-00000-of-00002.csv", "d/test-00001-of-00002.csv"}, []string{"d/*"}, "[] a => 1\n[] b => 2\n"},
		{[]string{"d/law.csv", "d/.git/music.csv"}, []string{"d"}, "[] a => 1\ntp"},
		{[]string{"d/dev/law.csv", "d/test/law.csv"}, []string{"d"}, "d has several splits: dev, test"},
		{[]string{"d/README", "d/LICENSE"}, []string{"d"}, "d has no CSV"},
	} {
		if got := imports(t, map[string]string{c.files[0]: first, c.files[1]: second}, Settings{}, c.named...); !strings.HasPrefix(got, c.want) {
			t.Errorf("%v gave %s", c.files, got)
		}
	}
	mixed := map[string]string{"d/de.csv": "question;answer\na;2,5\n", "d/en.csv": "question,answer\nb,1.250\n"}
	if got := imports(t, mixed, Settings{}, "d"); !strings.Contains(got, "a point at line 2 of d/en.csv (1.250), and a comma at line 2 of d/de.csv") {
		t.Errorf("two conventions gave %s", got)
	}
	got := imports(t, map[string]string{"d/a.csv": first, "d/b.csv": "question,answer\nb,2\nc,\n"}, Settings{}, "d")
	if !strings.HasPrefix(got, "d/b.csv: line 3: answer is empty") {
		t.Errorf("a broken row gave %s", got)
	}
}
