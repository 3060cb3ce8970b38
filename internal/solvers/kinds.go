package solvers

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/words"
)

// kind is a row of the table of built-in solutions.
type kind struct {
	// flag is that of tp run which chooses it. With a value, only that value does.
	flag, value string
	// shape is its name under tp shape, if it has one, where that flag is called own.
	shape, own string
	// only has the other flags of tp run that go with it, unless all do. Otherwise says what to do about the rest.
	only      []string
	otherwise string
	create    func() Spec
}

const (
	forAnAgent  = "for an agent's own options, write a trap.yaml with tp shape acp --option"
	forOwnModel = "to compare it with a bare model, run them one after the other, and then tp compare"
)

var (
	promptingFlags = []string{"prompt-file", "template", "template-file", "template-function"}
	serviceFlags   = []string{"body", "answer", "header", "method", "session"}
)

// kinds are tried in this order.
var kinds = []kind{
	{
		flag: "cmd", shape: "cmd", own: "template", create: func() Spec { return &Command{} },
		only: []string{"prompt-file"}, otherwise: forOwnModel,
	},
	{flag: "agent", value: Oracle, create: func() Spec { return oracle{} }, only: []string{"model"}, otherwise: forAnAgent},
	{flag: "agent", value: Nop, create: func() Spec { return nop{} }, only: []string{"model"}, otherwise: forAnAgent},
	{
		flag: "agent", shape: "acp", own: "agent-id", create: func() Spec { return &Agent{} },
		only: []string{"model", "prompt-file"}, otherwise: forAnAgent,
	},
	{
		flag: "function", shape: "function", own: "function", create: func() Spec { return &Function{} },
		only: promptingFlags, otherwise: forOwnModel,
	},
	{
		flag: "url", shape: "http", own: "url", create: func() Spec { return &Service{} },
		only: slices.Concat(promptingFlags, serviceFlags), otherwise: forOwnModel,
	},
	{flag: "model", shape: "direct", own: "model", create: func() Spec { return &Direct{} }},
}

// Shapes returns a new one of each kind that tp shape has.
func Shapes() (shapes []Shape) {
	for _, k := range slices.Backward(kinds) {
		if k.shape != "" {
			shapes = append(shapes, k.create().(Shape))
		}
	}
	return shapes
}

// FromCommand reads the cmd of a trap.yaml.
func FromCommand(command []string, isPersistent bool) (Spec, error) {
	switch {
	case isPersistent && command[0] == "tp":
		return nil, errors.New("persistent is for a program of your own\nremove it")
	case isPersistent:
		return Persistent{}, nil
	case len(command) < 2 || command[0] != "tp":
		return Program{}, nil
	case command[1] == "shape":
		return parseShape(command[2:])
	case command[1] == "judge":
		return nil, errors.New("tp judge scores answers, and gives none\nput it under judge in traptask.yaml; a solution can be tp shape")
	case words.DidYouMean(command[1], []string{"shape"}) != "":
		return nil, fmt.Errorf("tp has no command %q\nwrite tp shape", command[1])
	default:
		return Program{}, nil
	}
}

func newFlagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

func parseShape(args []string) (Shape, error) {
	// The flags that all shapes have may come before the shape's name.
	common := newFlagSet()
	common.SetInterspersed(false)
	AddCommonFlags(common)
	_ = common.Parse(args) // an error is met again below
	name := common.Arg(0)
	i := slices.IndexFunc(kinds, func(k kind) bool { return k.shape == name })
	if i < 0 || name == "" {
		return nil, fmt.Errorf("%q is not a shape\nwrite tp shape direct, function, http, cmd or acp", name)
	}
	shape := kinds[i].create().(Shape)
	flags := newFlagSet()
	shape.AddFlags(flags)
	err := flags.Parse(args)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		flags.VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		err = fmt.Errorf("%w%s", err, words.DidYouMean("--"+unknown.GetSpecifiedName(), names))
	} else if err == nil && flags.NArg() > 1 {
		err = fmt.Errorf("unexpected argument %q", strings.Join(flags.Args()[1:], " "))
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nsee: tp shape %s --help", err, name)
	}
	if flags.Changed("describe") {
		return nil, errors.New("--describe answers no case\nrun that command by itself, and leave the flag out here")
	}
	return shape, shape.validate()
}
