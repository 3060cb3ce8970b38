package solvers

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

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

// kindOf returns the one that a variant of those flags chooses.
func kindOf(options report.Variant) (_ kind, isChosen bool) {
	for _, k := range kinds {
		if value, has := options[k.flag]; has && (k.value == "" || k.value == value) {
			return k, true
		}
	}
	return kind{}, false
}

// TakesModel reports whether the solution that a variant chooses has any use for --model.
func TakesModel(options report.Variant) bool {
	k, isChosen := kindOf(options)
	return isChosen && k.create().Traits().AsksModel
}

// CheckBareFlags refuses flags that describe no solution together.
func CheckBareFlags(options config.Matrix) error {
	variants, err := options.Variants()
	names := options.Names()
	for _, variant := range variants {
		k, isChosen := kindOf(variant)
		for _, name := range names {
			if k.flag != "url" && slices.Contains(serviceFlags, flagOf(name)) {
				return fmt.Errorf("--%s goes with --url\nadd --url URL; with a trap.yaml, put it in cmd", flagOf(name))
			}
			if k.only != nil && name != k.flag && !slices.Contains(k.only, flagOf(name)) {
				return fmt.Errorf("--%s and --%s do not go together\n%s", k.flag, flagOf(name), k.otherwise)
			}
		}
		if _, err := agents.Named(variant["agent"]); err != nil && k.flag == "agent" && k.value == "" && variant["model"] == "" {
			return err // which would otherwise come only after a model had been added
		}
		if !isChosen || TakesModel(variant) && variant["model"] == "" {
			return fmt.Errorf("--%s goes with --model\nadd --model ID; with a trap.yaml, put it in cmd", flagOf(names[0]))
		}
	}
	return err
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
	k, isChosen := kindOf(options)
	if !isChosen {
		return Bare{}, errors.New("the run's flags name no solution\nadd --model ID")
	}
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
