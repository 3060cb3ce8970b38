package main

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/testkit"
)

const (
	// promptfooGroup runs only when it is named, as it downloads a large package.
	promptfooGroup   = "promptfoo"
	promptfooPackage = "promptfoo@0.126.0"
	// loopbackOnlyVar holds the lab's folder, in a copy of this program that has no other network.
	loopbackOnlyVar = "TRAP_BENCH_LOOPBACK_ONLY"
)

func measurePromptfoo(l *lab) {
	dir := filepath.Join(must(os.UserCacheDir()), "trapstreet-bench", promptfooPackage)
	if !paths.Exists(dir + "/package-lock.json") {
		install := exec.Command("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "--prefix", dir, promptfooPackage)
		install.Stdout, install.Stderr = os.Stderr, os.Stderr
		check(install.Run())
	}
	inside := exec.Command("bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", must(os.Executable()), dir+"/node_modules/.bin/promptfoo")
	inside.Env = append(testkit.Env(l.dir), loopbackOnlyVar+"="+l.dir)
	inside.Stdout = os.Stdout
	inside.Stderr = os.Stderr
	l.missed = inside.Run() != nil || l.missed
}

// compareWithPromptfoo has each tool ask one model 200 questions, four at a time, compare each answer with
// the expected text, and store the results. The provider repeats the question, and a quarter of the answers are wrong.
func compareWithPromptfoo(l *lab, promptfoo string) {
	const cases, passes = 200, 150
	var calls atomic.Int64
	standIn := testkit.Provider()
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		standIn.ServeHTTP(w, r)
	}))
	defer provider.Close()

	dir := must(os.MkdirTemp(l.dir, "both-"))
	var rows strings.Builder
	rows.WriteString("question,answer\n")
	for n := range cases {
		fmt.Fprintf(&rows, "word%d,word%d\n", n, min(n, passes-1))
	}
	write(dir+"/cases.csv", rows.String())
	write(dir+"/promptfooconfig.yaml", "prompts: ['{{question}}']\nproviders: ['openai:chat:gpt-5-mini']\n"+
		"defaultTest: {assert: [{type: equals, value: '{{answer}}'}]}\ntests: file://cases.csv")
	l.run(dir, l.tp, "import", "cases.csv", "task", "--judge", "exact")

	evaluate := func(command ...string) cost {
		taken := l.run(dir, "env", append([]string{
			"OPENAI_BASE_URL=" + provider.URL + "/v1", "OPENAI_API_KEY=key", "PROMPTFOO_FAILED_TEST_EXIT_CODE=0",
			"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", "PROMPTFOO_DISABLE_SHARING=1",
		}, command...)...)
		if made := calls.Swap(0); made != cases {
			log.Panicf("%s made %d calls", command[0], made)
		}
		return taken
	}
	theirs := strings.Fields("eval --no-cache --no-share --no-table --no-progress-bar --max-concurrency 4 --output theirs.json")
	var times, sizes, ourSeconds, theirSeconds, ourSizes, theirSizes []float64
	for round := range 8 {
		they := evaluate(append([]string{promptfoo}, theirs...)...)
		we := evaluate(l.tp, "run", "task", "--model", "gpt-5-mini", "-j", "4")
		if round > 0 { // the first makes promptfoo's database, and reads its files from the disk
			times = append(times, they.seconds/we.seconds)
			sizes = append(sizes, they.megabytes/we.megabytes)
			ourSeconds = append(ourSeconds, we.seconds)
			theirSeconds = append(theirSeconds, they.seconds)
			ourSizes = append(ourSizes, we.megabytes)
			theirSizes = append(theirSizes, they.megabytes)
		}
	}
	theyPassed := gjson.GetBytes(must(os.ReadFile(dir+"/theirs.json")), "results.stats.successes").Int()
	ourScore := gjson.GetBytes(must(l.command(dir, l.tp, "report", "-o", "json").Output()), "summary.score").Float()
	if theyPassed != passes || ourScore != float64(passes)/cases {
		log.Panicf("promptfoo passed %d cases, and tp scored %g", theyPassed, ourScore)
	}
	l.atLeast(fmt.Sprintf("promptfoo's time against ours (%.2f s, %.2f s)", median(theirSeconds), median(ourSeconds)), median(times), 20, "×")
	l.atLeast(fmt.Sprintf("Its memory against ours (%.0f MB, %.0f MB)", median(theirSizes), median(ourSizes)), median(sizes), 5, "×")
}
