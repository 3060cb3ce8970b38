package solvers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/solvers/agents"
)

// notBare are the flags of a shape that tp run fills in itself, or has its own way of saying.
var notBare = strings.Fields("deadline scrub manifest-envvar solution-dir")

// AddBareFlags gives tp run the flags of tp shape direct, function and http, --agent and --cmd. Each value that one is given makes another variant.
func AddBareFlags(flags *pflag.FlagSet, into *config.Matrix) {
	direct := &pflag.FlagSet{}
	new(Direct).AddFlags(direct)
	for _, other := range []Shape{new(Function), new(Service)} {
		own := &pflag.FlagSet{}
		other.AddFlags(own)
		direct.AddFlagSet(own)
	}
	direct.Lookup("model").Usage = "ask the model with this `ID`, or ID@ENDPOINT, each of TASK's questions; repeatable"
	direct.Lookup("instruction").Usage = "end the system prompt with this `TEXT`, in place of the judge's own on how to answer; '' for none"
	direct.String("cmd", "", "run this `TEMPLATE` on each case; {prompt} is the question, {prompt_file} its file, and {repo} this folder")
	direct.String("agent", "", "have the agent with this `ID` work on each case, with --model: "+strings.Join(agents.IDs(), ", ")+"; or oracle or nop, with none")
	direct.VisitAll(func(flag *pflag.Flag) {
		if slices.Contains(notBare, flag.Name) {
			return
		}
		flags.Func(flag.Name, flag.Usage, func(value string) error {
			if strings.TrimSpace(value) == "" && flag.Name != "instruction" {
				return errors.New("it is empty")
			}
			if err := flag.Value.Set(value); err != nil {
				return err
			}
			return into.Add(axisOf(flag.Name, value), value)
		})
	})
}

// axisOf gives each key of --param, and each header, an axis of its own, so that two keys make one variant, and two values of a key make two.
func axisOf(flag, value string) string {
	if key, _, _ := strings.Cut(value, "="); flag == "param" {
		return "param_" + strings.ReplaceAll(key, ".", "-")
	}
	if name, _, _ := strings.Cut(value, ":"); flag == "header" {
		return "header_" + notInName.ReplaceAllString(strings.ToLower(name), "-")
	}
	return flag
}

var notInName = lazyregexp.New(`\W`)

func flagOf(axis string) string {
	flag, _, _ := strings.Cut(axis, "_")
	return flag
}

// kindsOf returns those that a combination of the flags chooses. The kind that takes any flag is chosen only where no other is.
func kindsOf(options report.Variant) (chosen []kind) {
	for _, k := range kinds {
		value, has := options[k.flag]
		isTaken := slices.ContainsFunc(chosen, func(other kind) bool { return other.flag == k.flag || k.only == nil })
		if has && (k.value == "" || k.value == value) && !isTaken {
			chosen = append(chosen, k)
		}
	}
	return chosen
}

// Variants lists the solutions that flags describe. Where they choose several kinds, as --agent and --cmd do, each gets the flags that go with it.
func Variants(options config.Matrix) (variants []report.Variant, _ error) {
	combinations, err := options.Variants()
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, all := range combinations {
		chosen := kindsOf(all)
		if err := checkFlags(all, chosen); err != nil {
			return nil, err
		}
		for _, k := range chosen {
			variant := k.share(all)
			if key := string(jsonval.Of(variant)); !seen[key] {
				seen[key] = true
				variants = append(variants, variant)
			}
		}
	}
	return variants, nil
}

// checkFlags refuses a flag that none of the chosen kinds takes, and a kind that lacks its model.
func checkFlags(options report.Variant, chosen []kind) error {
	for _, name := range options.Names() {
		switch flag := flagOf(name); {
		case slices.Contains(serviceFlags, flag) && options["url"] == "":
			return fmt.Errorf("--%s goes with --url\nadd --url URL; with a trap.yaml, put it in cmd", flag)
		case len(chosen) == 0:
			return needsModel(flag)
		case !slices.ContainsFunc(chosen, func(k kind) bool { return k.takes(flag) }):
			return fmt.Errorf("--%s and --%s do not go together\n%s", chosen[0].flag, flag, chosen[0].otherwise)
		}
	}
	for _, k := range chosen {
		if k.create().Traits().AsksModel && options["model"] == "" {
			_, unknown := agents.Named(options["agent"])
			return cmp.Or(unknown, needsModel(k.flag))
		}
	}
	return nil
}

func needsModel(flag string) error {
	return fmt.Errorf("--%s goes with --model\nadd --model ID; with a trap.yaml, put it in cmd", flag)
}

func (k kind) takes(flag string) bool {
	return k.only == nil || flag == k.flag || slices.Contains(k.only, flag)
}

// share returns the options that are this kind's. One that asks no model runs once, whatever models the others have.
func (k kind) share(options report.Variant) report.Variant {
	own := maps.Clone(options)
	maps.DeleteFunc(own, func(name, _ string) bool {
		return !k.takes(flagOf(name)) || name == "model" && !k.create().Traits().AsksModel
	})
	return own
}

// Bare is a solution that flags describe.
type Bare struct {
	Spec Spec
	// Args is the cmd that a trap.yaml would have for it. It starts the solution as a process, and is what a fingerprint hashes.
	Args    []string
	Profile report.Profile
}

// FromFlags reads one variant of tp run's flags. Instruct gives the instruction of a solution that takes one.
func FromFlags(options report.Variant, instruct func() (string, error)) (Bare, error) {
	chosen := kindsOf(options)
	if len(chosen) == 0 {
		return Bare{}, errors.New("the run's flags name no solution\nadd --model ID")
	}
	k := chosen[0]
	spec := k.create()
	shape, isShape := spec.(Shape)
	if !isShape {
		return Bare{Spec: spec, Args: []string{k.value}}, nil
	}
	flags := newFlagSet()
	shape.AddFlags(flags)
	args := k.argsOf(options)
	if _, isGiven := options["instruction"]; !isGiven && flags.Lookup("instruction") != nil {
		instruction, err := instruct()
		if err != nil {
			return Bare{}, err
		}
		if instruction != "" {
			args = append(args, "--instruction="+instruction)
		}
	}
	if err := flags.Parse(args); err != nil {
		return Bare{}, err
	}
	profile, err := shape.profile()
	if err != nil {
		return Bare{}, err
	}
	bare := Bare{Spec: spec, Args: append([]string{"tp", "shape", k.shape}, args...), Profile: profile}
	return bare, shape.validate()
}

// argsOf spells tp run's flags as the kind's shape does.
func (k kind) argsOf(options report.Variant) (args []string) {
	for _, name := range options.Names() {
		flag := flagOf(name)
		if name == k.flag {
			flag = k.own
		}
		args = append(args, "--"+flag+"="+options[name])
	}
	return args
}
