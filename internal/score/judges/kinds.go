package judges

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
)

// Entry is a row of the table of kinds.
type Entry struct {
	Name string
	// Passes says when an answer scores 1.
	Passes string
	create func() Kind
}

// Kinds are all the built-in judges.
var Kinds = []Entry{
	{"exact", "the answer is the expected text", newExact},
	{"contains", "the answer holds it, as whole words", func() Kind { return &contains{} }},
	{"regex", "the answer matches the expected pattern", func() Kind { return &regex{} }},
	{"number", "the final answer, or else the last number, is the expected one", newNumber},
	{"math", "the same, and also for formulas, tuples and intervals", newMaths},
	{"choice", "the answer names the expected choice, and no other", newChoice},
	{"json", "the answer has the expected structure and values", newStructure},
	{"files", "each expected file has its equal among the outputs", func() Kind { return &files{} }},
	{"tests", "a command passes on the answer, in the sandbox", func() Kind { return &tests{} }},
	{"tools", "the model called the expected tools, and no forbidden one", newTools},
	{"llm", "a model scores the answer by a rubric", func() Kind { return &modelJudge{} }},
	{"pairwise", "a model prefers the answer to the expected one, in both orders", func() Kind { return &pairwise{} }},
}

// Names lists those of the kinds.
func Names() (names []string) {
	for _, entry := range Kinds {
		names = append(names, entry.Name)
	}
	return names
}

// TraitsOf returns those of the kind with this name, which must be one, with no options.
func TraitsOf(name string) Traits { return Kinds[slices.Index(Names(), name)].create().Traits() }

// NameOf is for messages.
func NameOf(kind Kind) string {
	i := slices.IndexFunc(Kinds, func(entry Entry) bool { return reflect.TypeOf(entry.create()) == reflect.TypeOf(kind) })
	return Kinds[i].Name
}

func newFlagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("tp judge", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	return flags
}

// withFlags returns a new judge of the kind, and the flags that set its options.
func (e Entry) withFlags() (Kind, *pflag.FlagSet) {
	kind, flags := e.create(), newFlagSet()
	kind.addFlags(flags)
	return kind, flags
}

// takenBy is the annotation that has the names of the kinds which take a flag.
const takenBy = "kinds"

// AllFlags returns the options of all kinds, to be described and not read. Each one's usage names the kinds that take it.
func AllFlags() *pflag.FlagSet {
	all := newFlagSet()
	for _, entry := range Kinds {
		_, own := entry.withFlags()
		all.AddFlagSet(own)
		own.VisitAll(func(flag *pflag.Flag) {
			_ = all.SetAnnotation(flag.Name, takenBy, append(all.Lookup(flag.Name).Annotations[takenBy], entry.Name))
		})
	}
	all.VisitAll(func(flag *pflag.Flag) { flag.Usage += " (" + strings.Join(flag.Annotations[takenBy], ", ") + ")" })
	return all
}

// IsBuiltIn reports whether a command is tp judge.
func IsBuiltIn(command []string) bool {
	return len(command) > 1 && command[0] == "tp" && command[1] == "judge"
}

// Of returns the built-in judge that a task's command names. It is nil for no command, and for a program of the task's own.
func Of(command *config.Command) (Kind, error) {
	if command == nil || !IsBuiltIn(command.Args) {
		return nil, nil
	}
	kind, err := Parse(command.Args[2:])
	if err != nil {
		return nil, command.Pos.Problem("%v", err)
	}
	return kind, nil
}

// Parse reads the words that follow tp judge. Flags may come before the kind's name.
func Parse(args []string) (Kind, error) {
	all := AllFlags()
	if err := all.Parse(args); err != nil {
		return nil, fmt.Errorf("%w\nsee: tp judge --help", err)
	}
	name := strings.Join(all.Args(), " ")
	i := slices.Index(Names(), name)
	if i < 0 {
		return nil, fmt.Errorf("%q is not a kind of judge; name one of %s%s", name, strings.Join(Names(), ", "), words.DidYouMean(name, Names()))
	}
	kind, own := Kinds[i].withFlags()
	err := own.Parse(args)
	if foreign, isForeign := errors.AsType[*pflag.NotExistError](err); isForeign {
		flag := all.Lookup(foreign.GetSpecifiedName())
		return nil, fmt.Errorf("--%s is not an option of the %s judge\nleave it out, or use a kind that takes it: %s",
			flag.Name, name, strings.Join(flag.Annotations[takenBy], ", "))
	}
	if err == nil {
		err = kind.validate()
	}
	if err != nil {
		return nil, err
	}
	return kind, nil
}
