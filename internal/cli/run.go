package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/runner"
	"trapstreet/internal/solvers"
	"trapstreet/internal/workspace"
)

var runFlagGroups = []flagGroup{
	{"Common flags", "model agent url function sample until-decided budget baseline jobs output"},
	{"Before and after", "estimate resume retry-failed note"},
	{"Without a trap.yaml (repeat a flag to try each of its values)", "system-file template temperature reasoning-effort " +
		"json-schema max-tokens param instruction provider template-file template-function cmd prompt-file"},
	{"Your own application", "body answer header method session user-model"},
	{"With a trap.yaml", "task set name"},
	{"Choosing cases", "seed limit tag case failed repeat shard"},
	{"Cases with environments of their own", "engine build reward skip-unsupported pass-env"},
	{"Limits", "timeout case-limit max-output fail-fast sandbox"},
	{"Calls to models", "env-file cache transcripts no-transcripts cost no-cost prices"},
	{"Gates for CI", "min-score max-regressions max-cost-ratio"},
	{"On a server", "live no-live site-grading no-site-grading server"},
	{"Git sources and setup", "trust-remote allow-unanchored clone-to setup-solution setup-task install-agents"},
}

type runOptions struct {
	results
	consent
	request runner.Request
	// bare holds the flags that stand in for a trap.yaml.
	bare     config.Matrix
	estimate bool
}

func (a *app) runCommand() *cobra.Command {
	o := &runOptions{request: runner.Request{DescribeMachine: true}}
	cmd := &cobra.Command{
		Use:   "run [SOLUTION... | TASK... --model ID...]",
		Short: "Run solutions against a task and score them",
		Long: `Run solutions against a task and score them.

A SOLUTION is a folder with a trap.yaml, by default this one, or a git source.
With --model, --function or --url, name a TASK instead, or several as a suite.
A stopped run goes on with --resume.`,
		Example: `  tp run gsm8k --model A --model B --until-decided
  tp run support --url http://localhost:8000/chat --baseline good.json
  tp run bugs --agent claude-acp --agent opencode --model A`,
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := o.toRequest(args)
			if err != nil {
				return err
			}
			if o.estimate {
				return a.estimate(cmd.Context(), request, o)
			}
			return a.conclude(cmd.Context(), &o.results, request.Solutions, func() (*runner.Batch, error) {
				return runner.Prepare(cmd.Context(), request, a.runnerUI(&o.consent))
			})
		},
	}
	o.addFlags(cmd)
	groupFlags(cmd, runFlagGroups)
	return cmd
}

func (o *runOptions) addFlags(cmd *cobra.Command) {
	flags, request, settings := cmd.Flags(), &o.request, &o.request.Settings
	flags.SortFlags = false
	flags.StringArrayVarP(&request.Selection.Tags, "tag", "t", nil, "run the cases with this `TAG`; repeatable")
	flags.StringArrayVar(&request.Selection.Patterns, "case", nil, "run the cases whose id matches this `GLOB`; repeatable")
	flags.StringVar(&request.Failed, "failed", "", "run the cases that this `RUN` got wrong: an id, a report, or latest")
	flags.Var(countFlag(&request.Selection.Limit), "limit", "run the first N selected cases")
	flags.Var(countFlag(&request.Selection.Sample), "sample", "run N of the selected cases, drawn at random but the same each time")
	flags.Var(zeroOrMoreFlag(&request.Selection.Seed), "seed", "with --sample or --until-decided, take the cases in another random order")
	solvers.AddBareFlags(flags, &o.bare)
	flags.Func("set", "give a name of the matrix this value, as `NAME=VALUE`; repeatable", func(text string) error {
		name, value, found := strings.Cut(text, "=")
		if !found {
			return errors.New("write NAME=VALUE")
		}
		return request.Set.Add(name, value)
	})
	optionalFlag(flags, &settings.UntilDecided, "until-decided", "stop once one of two solutions, or one and --baseline, is clearly better")
	flags.Var(repeatFlag(&request.Repeats), "repeat", "run everything N times, to see how much is luck")
	flags.Var(shardFlag(&request.Shard), "shard", "run share I of N, for tp merge to join")
	optionalFlag(flags, &settings.FailFast, "fail-fast", "start no case after a solution fails")
	flags.StringVar(&request.Stored, "resume", "", "go on with the last unfinished run, or with `RUN`")
	flags.Lookup("resume").NoOptDefVal = workspace.Latest
	flags.BoolVar(&request.RetryFailed, "retry-failed", false, "with --resume, redo cases whose solution or judge failed")
	addCostFlags(cmd, settings)
	flags.BoolVar(&o.estimate, "estimate", false, "print the cases, tokens and cost to expect, and call no model")
	o.results.addFlags(cmd)
	flags.Func("sandbox", "keep the solution from the answers, as a pinned agent is unless `MODE` is off; offline also removes the network, and proxy-only all of it but calls to models", func(mode string) error {
		settings.Sandbox = mode
		if !slices.Contains([]string{config.SandboxOn, config.SandboxOff, config.SandboxOffline, config.SandboxProxyOnly}, mode) {
			return errors.New("write --sandbox, --sandbox=offline, --sandbox=proxy-only or --sandbox=off")
		}
		return nil
	})
	flags.Lookup("sandbox").NoOptDefVal = config.SandboxOn
	flags.Func("case-limit", "stop a case at this `LIMIT`: calls=N, tokens=N or cost_usd=X; repeatable", func(text string) error {
		for limit := range strings.SplitSeq(text, ",") {
			name, value, _ := strings.Cut(strings.TrimSpace(limit), "=")
			if err := settings.Limits.Set(name, value); err != nil {
				return err
			}
		}
		return nil
	})
	flags.StringVar(&settings.UserModel, "user-model", "", "have the model with this `ID` play the user, in cases that have a brief for one")
	flags.StringVar(&settings.Name, "name", "", "show the solution under this `NAME`")
	flags.Var(timeoutFlag(&settings.Timeout), "timeout", "time for each case, such as 90 or 10m")
	flags.Var(sizeFlag(&settings.MaxOutput), "max-output", "most that a solution may print to a stream (default 1GiB)")
	switchFlags(flags, "machine", "describe this machine in the report (the default)", func(on bool) {
		request.DescribeMachine = on
	})
	alsoSpelt(flags, "machine", "environment")
	alsoSpelt(flags, "no-machine", "no-environment")
	flags.BoolVar(&request.SetupSolution, "setup-solution", false, "run the solution's setup_cmd first")
	addScoringFlags(cmd, request, &o.consent)
	o.addInstallFlag(cmd)
	o.live = &liveFlags{}
	o.live.add(cmd, &o.consent)
	_ = cmd.RegisterFlagCompletionFunc("resume", o.completeRuns)
}

func (o *runOptions) toRequest(args []string) (runner.Request, error) {
	// To a flag with an optional value, the id in "--resume RUN" is an argument.
	if i := slices.IndexFunc(args, workspace.IsRunID); i >= 0 && o.request.Stored == workspace.Latest {
		o.request.Stored = args[i]
		args = slices.Delete(slices.Clone(args), i, i+1)
	}
	request := o.fill(o.request, args...)
	problem := ""
	if err := asBare(&request, o.bare); err != nil {
		return request, err
	}
	request.Settings.Seed = request.Selection.Seed
	deciding := request.Settings.StopsWhenDecided()
	switch {
	case request.Settings.Cache == config.CacheOn && slices.Contains(args, config.CacheOnly) && !paths.Exists(config.CacheOnly):
		problem = "--cache takes its mode after an equals sign\nwrite --cache=only"
	case request.Selection.Sample > 0 && request.Selection.Limit > 0:
		problem = "--sample and --limit do not go together\nleave one out"
	case request.Selection.Seed != 0 && request.Selection.Sample == 0 && !deciding:
		problem = "--seed goes with --sample or --until-decided\nadd one of them"
	case deciding && (request.Repeats > 1 || request.Shard.Count > 0):
		problem = "--until-decided goes with neither --repeat nor --shard\nleave one out"
	case request.Failed != "" && request.Stored != "":
		problem = "--failed makes a new run, and --resume goes on with an old one\nleave one out"
	case request.RetryFailed && request.Stored == "":
		problem = "--retry-failed goes with --resume\nadd --resume"
	case len(args) > 1 && request.Bare == nil && (request.Settings.Name != "" || request.CloneTo != ""):
		problem = "--name and --clone-to are for one solution\nrun them one at a time, or set name in each trap.yaml"
	case request.Shard.Count > 0 && request.Repeats > 1:
		problem = "--shard and --repeat do not go together\nshard and merge each repeat by itself"
	default:
		return request, nil
	}
	return request, errors.New(problem)
}
