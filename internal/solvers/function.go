package solvers

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/report"
	"trapstreet/internal/task"
)

// The programs that serve a function as a persistent one.
var (
	//go:embed hosts/function.py
	pythonHost string
	//go:embed hosts/function.cjs
	nodeHost string
)

var (
	definition = lazyregexp.New(`(?m)^(?:export |async )*(?:def|function|const) +(\w+)`)
	// wholesale are the ways in which a file may get a name that it never spells.
	wholesale = lazyregexp.New(`import +\*|export +\*|module\.exports *=[^{]*require|__getattr__`)
)

// Function is a function of Python or JavaScript as a solution.
type Function struct {
	prompting
	named string
}

// Help implements Shape.
func (*Function) Help() Help {
	return Help{
		Use:   "function --function FILE:FUNCTION",
		Short: "Call a function of Python or JavaScript with the case's question",
		Long: `Call a function of Python or JavaScript with the case's question. Its file is
loaded once for each job. It returns the answer, or an object with "answer" and
anything else that checks are to read.`,
		Example: "  cmd: tp shape function --function app.py:answer",
	}
}

// AddFlags implements Shape.
func (f *Function) AddFlags(flags *pflag.FlagSet) {
	f.addFlags(flags)
	flags.StringVar(&f.named, "function", "", "call this `FILE:FUNCTION` of Python or JavaScript on each case")
}

func (f *Function) validate() error {
	if f.named == "" {
		return errors.New("no function is named\nadd --function FILE:FUNCTION")
	}
	return f.prompting.validate()
}

// Traits implements Spec.
func (*Function) Traits() Traits {
	return Traits{OwnCode: true, ReadsFolder: true, Converses: true, OnlyAnswers: true}
}

// Files implements Spec.
func (f *Function) Files(dir string) []string {
	return append(f.files(dir), paths.From(dir, parseFunction(f.named).file))
}

// Prepare implements Spec.
func (f *Function) Prepare(_ context.Context, s Setting) (Prepared, error) {
	if err := cmp.Or(f.prepare(s), s.checkFirstCase(f)); err != nil {
		return Prepared{}, err
	}
	host, err := parseFunction(f.named).host(s.Program, slices.ContainsFunc(s.Cases, task.Case.IsConversation))
	if err != nil {
		return Prepared{}, s.Program.Pos.Problem("%v", err)
	}
	s.Program = *host
	s.Timeout = cmp.Or(f.deadline, s.Timeout)
	return Prepared{Solver: newPersistent(s, &f.prompting), Mounts: Mounts{Interpreter: host.Path}}, nil
}

func (f *Function) check(c Case) error {
	_, err := f.asked(c)
	return err
}

// Run implements Shape. It loads the function for this case alone, as a run on site has to.
func (f *Function) Run(ctx context.Context, c Case) (int, error) {
	beside := env.Program{Dir: c.Dir, Vars: os.Environ()}
	host, err := parseFunction(f.named).host(beside, c.Inputs.Has(task.MessagesFile))
	if err != nil {
		return ExitConfiguration, err
	}
	messages, err := f.messages(ctx, c)
	if err != nil {
		return ExitConfiguration, err
	}
	request := newLine(messages, c)
	request.InputsDir = c.Inputs.Dir
	child := newChild(ctx, append([]string{host.Path}, host.Args[1:]...), c.Dir, host.Vars, c)
	defer child.killGroup()
	child.Stdin = bytes.NewReader(append(jsonval.Of(request), '\n'))
	printed, err := child.Output()
	if code := deliverAmong(string(printed), request, c.Outputs, c.Stdout, c.Stderr); code != 0 {
		return code, cmp.Or(err, errors.New("the function gave no answer"))
	}
	return 0, nil
}

func (*Function) profile() (report.Profile, error) { return report.Profile{}, nil }
func (*Function) ending(exit) Ending               { return Ending{} }
