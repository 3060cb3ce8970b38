package solvers

import (
	"reflect"
	"strings"
	"testing"

	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

func noInstruction() (string, error) { return "", nil }

// The command of a bare solution is in the fingerprints of stored runs, so it must stay as it is.
func TestFlagsAndACommandDescribeTheSameSolution(t *testing.T) {
	for want, options := range map[string]report.Variant{
		"tp shape direct --model=m --max-tokens=9 --instruction=Be brief.": {"max-tokens": "9", "model": "m"},
		"tp shape cmd --template=cat --prompt-file=q":                      {"cmd": "cat", "prompt-file": "q"},
		"tp shape acp --model=m --agent-id=claude-acp":                     {"agent": "claude-acp", "model": "m"},
	} {
		bare, err := FromFlags(options, func() (string, error) { return "Be brief.", nil })
		testkit.Must(t, err)
		if got := strings.Join(bare.Args, " "); got != want {
			t.Errorf("the command is %q, want %q", got, want)
		}
		parsed, err := FromCommand(bare.Args, false)
		testkit.Must(t, err)
		if !reflect.DeepEqual(parsed, bare.Spec) {
			t.Errorf("%s is %+v, and its flags are %+v", want, parsed, bare.Spec)
		}
	}
}

func TestAShapeIsKnownWhereverItsFlagsAre(t *testing.T) {
	for command, hasOwnCode := range map[string]bool{
		"tp shape direct --model m":                 false,
		"tp shape --prompt-file q direct --model m": false,
		"tp shape --prompt-file direct cmd --cmd x": true,
		"python3 solve.py":                          true,
	} {
		spec, err := FromCommand(strings.Fields(command), false)
		if err != nil || spec.Traits().OwnCode != hasOwnCode {
			t.Errorf("%s is %T, %v", command, spec, err)
		}
	}
}

func TestOracleAndNopAreOnlyForEnvironments(t *testing.T) {
	for _, agent := range []string{Oracle, Nop} {
		options := report.Variant{"agent": agent}
		bare, err := FromFlags(options, noInstruction)
		if err != nil || !bare.Spec.Traits().NeedsEnvironment {
			t.Errorf("%s is %+v, %v", agent, bare, err)
		}
	}
}

func TestEachKindGetsTheFlagsThatGoWithIt(t *testing.T) {
	for flags, want := range map[string]string{
		"model=a model=b temperature=0":            "model=a temperature=0; model=b temperature=0",
		"agent=claude-acp model=a model=b cmd=fix": "cmd=fix; model=a agent=claude-acp; model=b agent=claude-acp",
		"agent=nop agent=gemini model=a model=b":   "agent=nop; model=a agent=gemini; model=b agent=gemini",
		"function=f url=u body=b template=t":       "function=f template=t; body=b template=t url=u",
		"function=f model=a":                       "--function and --model do not go together",
		"agent=gemini cmd=fix":                     "--agent goes with --model",
		"cmd=fix body=b":                           "--body goes with --url",
		"temperature=0":                            "--temperature goes with --model",
	} {
		var options config.Matrix
		for pair := range strings.FieldsSeq(flags) {
			name, value, _ := strings.Cut(pair, "=")
			testkit.Must(t, options.Add(name, value))
		}
		variants, err := Variants(options)
		var got []string
		for _, variant := range variants {
			got = append(got, variant.String())
		}
		if err != nil {
			got = strings.Split(err.Error(), "\n")[:1]
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s gives %q, want %q", flags, got, want)
		}
	}
}
