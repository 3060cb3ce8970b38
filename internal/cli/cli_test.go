package cli

import (
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/testkit"
	"trapstreet/internal/workspace"
)

// newProject has a task of two cases, and a provider that repeats each question. So the model gets only the first right.
func newProject(t *testing.T) {
	dir := testkit.Isolate(t)
	testkit.Write(t, dir, map[string]string{
		"task/traptask.yaml":         "cases: [a, b]\njudge: {cmd: tp judge exact}",
		"task/inputs/a/question.txt": "one", "task/expected/a/answer.txt": "one",
		"task/inputs/b/question.txt": "two", "task/expected/b/answer.txt": "deux",
	})
	provider := httptest.NewServer(testkit.Provider())
	t.Cleanup(provider.Close)
	t.Setenv("OPENAI_BASE_URL", provider.URL)
	t.Setenv("OPENAI_API_KEY", "key")
}

func tp(t *testing.T, line string) (code int, stdout, stderr string) {
	stdin, err := os.Open(os.DevNull)
	testkit.Must(t, err)
	defer stdin.Close()
	var out, log strings.Builder
	code = Main(t.Context(), strings.Fields(line), stdin, &out, &log)
	return code, out.String(), log.String()
}

func TestAModelIsRunAndItsReportRead(t *testing.T) {
	newProject(t)
	code, printed, said := tp(t, "run task --model gpt-5-mini -o json")
	if summary := jsonval.Value(printed).Get("summary"); code != 0 || summary.Get("score").Text() != "0.5" || summary.Get("cost_source").Text() != "metered" {
		t.Fatalf("exit %d, with %s%s", code, printed, said)
	}
	if _, shown, _ := tp(t, "report task --case b"); !strings.Contains(shown, "expected deux, got two") {
		t.Errorf("the case is shown as:\n%s", shown)
	}
}

func TestExitCodes(t *testing.T) {
	newProject(t)
	for line, want := range map[string]int{
		"run task --model gpt-5-mini --min-score 0.5": 0,
		"run task --model gpt-5-mini --min-score 0.6": exitGate,
		"run task --model gpt-5-mini --budget 0.0001": exitBudget,
		"run elsewhere --model gpt-5-mini":            exitUsage,
		"judge --help":                                0,
	} {
		if code, _, said := tp(t, line); code != want {
			t.Errorf("%s: exit %d, want %d\n%s", line, code, want, said)
		}
	}
}

func TestFlagsThatDoNotGoTogetherAreRefusedBeforeAnyRun(t *testing.T) {
	newProject(t)
	for line, want := range map[string]string{
		"run task --cmd cat --model m":                     "--cmd and --model do not go together",
		"run task --agent opencode --model m --provider x": "--agent and --provider do not go together",
		"run task --agent opencode":                        "--agent goes with --model",
		"run task --agent claude-code":                     "is not an agent",
		"run task --temperature 1":                         "--temperature goes with --model",
		"run task --agent oracle":                          "is for a task whose cases have a task.toml",
		"run task --model m --sample 1 --limit 1":          "--sample and --limit do not go together",
		"run task --model m --retry-failed":                "--retry-failed goes with --resume",
		"run task --model m --jobz 2":                      `did you mean "--jobs"`,
		"judge exact --tolerance 0.1":                      "--tolerance is not an option of the exact judge",
	} {
		code, _, said := tp(t, line)
		if code != exitUsage || !strings.Contains(said, want) {
			t.Errorf("%s: exit %d, with %s", line, code, said)
		}
	}
	if runs := workspace.Open(workspace.DefaultDir).Runs("", ""); len(runs) > 0 {
		t.Errorf("%d runs were made", len(runs))
	}
}
