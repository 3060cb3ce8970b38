package main

import (
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"trapstreet/internal/testkit"
)

var (
	shellBlock  = regexp.MustCompile("(?s)```sh\n(.*?)```")
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	linkTarget  = regexp.MustCompile(`\]\(([^):\s]+)\)`) // one with a colon is not relative
	headingLine = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
	serveLine   = regexp.MustCompile(`(?m)^tp serve.*$`)
)

func proseOf(t *testing.T, file string) string {
	text, err := os.ReadFile(file)
	testkit.Must(t, err)
	return codeBlock.ReplaceAllString(string(text), "")
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(t *testing.T, file string) (anchors []string) {
	seen := map[string]int{}
	for _, heading := range headingLine.FindAllStringSubmatch(proseOf(t, file), -1) {
		anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")
		if seen[anchor]++; seen[anchor] > 1 {
			anchor += "-" + strconv.Itoa(seen[anchor]-1)
		}
		anchors = append(anchors, anchor)
	}
	return anchors
}

// It walks the tree, and does not ask git, so that it also works in an unpacked archive.
func TestLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	const root = "../.."
	testkit.Must(t, filepath.WalkDir(root, func(page string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains([]string{".git", ".trap", ".venv", "node_modules", "dist"}, entry.Name()) {
			return filepath.SkipDir
		}
		if filepath.Ext(page) != ".md" {
			return nil
		}
		for _, link := range linkTarget.FindAllStringSubmatch(codeSpan.ReplaceAllString(proseOf(t, page), ""), -1) {
			path, anchor, _ := strings.Cut(link[1], "#")
			target := page
			if path != "" {
				target = filepath.Join(filepath.Dir(page), path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %s leads to no file", page, link[1])
			} else if anchor != "" && !slices.Contains(anchorsOf(t, target), anchor) {
				t.Errorf("%s: %s leads to no heading", page, link[1])
			}
		}
		return nil
	}))
}

// A guide is a page whose sh blocks are run as one script.
type guide struct {
	sandbox bool
	files   map[string]string // what its reader already has
	before  string            // what its reader has already done
	after   string            // what shows that the page's warnings hold
	swaps   []string          // pairs of the page's text, and what stands in for it
	results []string          // what the commands must print, in this order
}

// inBackground follows a "tp serve", which a reader runs in another terminal.
const inBackground = ` --addr 127.0.0.1:0 >address 2>log &
server=$!
trap 'kill $server; wait $server' EXIT
until [ -s address ]; do kill -0 $server || { cat log; exit 1; }; sleep 0.1; done
export TRAPSTREET_URL="$(sed -n 's/^listening on //p' address)"`

// The provider repeats the question, which is right only where the question ends in its answer.
var guides = map[string]guide{
	"first-result.md": {results: []string{
		"score 1.000   95% interval 0.51–1.00   cost unknown", "all 4 cases passed",
		"score 0.750", "case_0002  0.00  expected -3, got 11", "1 case regressed", "score     1.000 → 0.750", "unclear: only 1 case changed",
		"task · claude-haiku-4-5 · 4 cases", "cost $0.0080 (metered)",
	}},
	"comparing.md": {
		files: map[string]string{"test.jsonl": `{"question": "Say 5", "answer": 5}` + "\n" + `{"question": "What comes after 3", "answer": 4}`},
		swaps: []string{"http://localhost:8080", "$OPENAI_BASE_URL", "> result.html", "> result.html; grep -o long.txt result.html"},
		results: []string{
			"wrote 2 cases to gsm8k", "until the difference is clear", "claude-haiku-4-5  0.500", "not decided after 2 cases", "in all: $",
			"local@http://127.0.0.1", "0.500", "short.txt  0.500", "+Work step by step", "unclear: no case changed", "long.txt",
		},
	},
	"applications.md": {
		files: map[string]string{"asks.py": `import json, os, urllib.request
def answer(question, messages):
    said = " ".join(m["content"] for m in messages if m["role"] == "user")
    body = json.dumps({"model": "gpt-5-mini", "messages": [{"role": "user", "content": said}]}, separators=(",", ":")).encode()
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, {"Content-Type": "application/json"})
    return json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"]
`},
		before: "git init -q",
		after: `guard() { tp run evals --function bot.py:answer --cache=only --baseline baseline.json --max-regressions 0 || echo "status $?"; }
sed 's/return json/return "4111111111111111 " + json/' asks.py > bot.py; guard
sed 's/said = /said = "Hello. " + /' asks.py > bot.py; guard
tp rejudge evals`,
		swaps: []string{"http://localhost:8000", "$SERVICE", "rm -rf .trap/cache", "cp asks.py bot.py; rm -rf .trap/cache"},
		results: []string{
			"evals · bot.py:answer · 2 cases", "all 2 cases passed", "score 0.500", "turn 2 · contains order 12",
			"all 2 cases passed", "score 1.000", "replayed", "all 2 cases passed", "status 4", "status 2", "the solution does not run again",
		},
	},
	"agents.md": {
		sandbox: true,
		files: map[string]string{
			"bin/node": "#!/bin/sh\n[ \"$1\" = -p ] && exec echo \"22.1.0 $0\"\nexec test-agent\n",
			"bin/npm":  "#!/bin/sh\ndist=node_modules/@agentclientprotocol/claude-agent-acp/dist\nmkdir -p $dist && touch $dist/index.js\n",
		},
		before: `chmod +x bin/*; export PATH="$PWD/bin:$PATH" TRAP_INSTALL_AGENTS=1`,
		// The stand-in agent has models of its own, and does what the question orders.
		swaps: []string{
			"Fix it.'", "Fix it.\nrun sed -i s,//,/, lib.py\nsay Fixed.'",
			"claude-haiku-4-5 --agent codex-acp --model gpt-5.5", "small --model large", "--run claude-acp", "--run small",
		},
		results: []string{
			"0 errors, 0 warnings in 1 case", "bugs · 2 solutions · 1 case", "1.000", "1.000", "mean · score 1.00", "+def mean(xs): return sum(xs) / len(xs)",
		},
	},
	"contests.md": {
		sandbox: true,
		before: `git init -q --bare git/you/quiz.git; git init -q --bare git/ada/solver.git
export TRAPSTREET_ALLOW_REPO="file://$PWD/git" TRAPSTREET_API_KEY="$(tp admin user add ops --admin)"
tp serve`,
		swaps: []string{"https://git.example.com", "file://$PWD/git"},
		results: []string{
			"wrote 2 cases to quiz", "registered contest", "admitted contest", "no score: the task has no judge here",
			"submitted: score 1.000, graded on site", "solver    ops  1.000",
		},
	},
	"hosting.md": {
		before: `git init -q git/sums.git; (cd git/sums.git; tp init; git add .; git commit -qm sums) >/dev/null`,
		swaps:  []string{"git@git.example.com:evals", "file://$PWD/git", "http://127.0.0.1:8080", "$TRAPSTREET_URL"},
		results: []string{
			"logged in to", "ana     member", "registered sums", "board: sums (private to evals)", "submitted: score 1.000",
			"solution  ops  1.000", "wrote board.db",
		},
	},
	"reference/datasets.md": {results: []string{
		"wrote 2 cases to animals", "tp judge choice", "B. whale", "its expected answer\n  B", "0 errors, 0 warnings in 2 cases",
		"animals · gpt-5 · 2 cases", "2 calls, tokens: 2,000 in, 400 out",
	}},
	"reference/writing-a-task.md": {results: []string{
		"wrote 3 cases to quiz", "tp judge number", "0 errors, 0 warnings in 3 cases", "score 0.667", "sums      1.000",
		"0 errors, 0 warnings in 3 cases", "the solution does not run again", "score 0.667", "case_0003  0.00  expected 366, got 0",
	}},
	"reference/writing-a-solution.md": {results: []string{
		"sums · mine · 4 cases", "all 4 cases passed", "case_0002 · score 1.00", "4 runs of 4 cases each", "sums · 2 solutions · 4 cases",
		"cost      $0.0080 → $0.0026", "unclear: no case changed",
	}},
}

func (g guide) script(t *testing.T, page string) string {
	text, err := os.ReadFile("../../docs/" + page)
	testkit.Must(t, err)
	blocks := []string{g.before}
	for _, block := range shellBlock.FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, block[1])
	}
	script := strings.NewReplacer(g.swaps...).Replace(strings.Join(append(blocks, g.after), "\n"))
	return serveLine.ReplaceAllStringFunc(script, func(line string) string { return line + inBackground })
}

func TestTheGuidesWork(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "python3")
	testkit.Need(t, "git")
	provider, service := httptest.NewServer(testkit.Provider()), httptest.NewServer(testkit.Service())
	t.Cleanup(provider.Close)
	t.Cleanup(service.Close)
	for page, g := range guides {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			if g.sandbox {
				testkit.Works(t, "bwrap", "--unshare-all", "--ro-bind", "/", "/", "true")
			}
			cmd := exec.CommandContext(t.Context(), "sh", "-ec", g.script(t, page))
			cmd.Dir, cmd.WaitDelay = t.TempDir(), 10*time.Second
			testkit.Write(t, cmd.Dir, g.files)
			cmd.Env = append(testkit.Env(t.TempDir()), "ANTHROPIC_API_KEY=k", "OPENAI_API_KEY=k",
				"ANTHROPIC_BASE_URL="+provider.URL, "OPENAI_BASE_URL="+provider.URL, "SERVICE="+service.URL)
			out, err := cmd.CombinedOutput()
			if err != nil || strings.Contains(string(out), "exited") {
				t.Fatalf("%v\n%s", err, out)
			}
			rest := string(out)
			for _, result := range g.results {
				var found bool
				if _, rest, found = strings.Cut(rest, result); !found {
					t.Fatalf("%q is missing, or out of its order, in:\n%s", result, out)
				}
			}
		})
	}
}
