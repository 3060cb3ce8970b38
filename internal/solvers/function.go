package solvers

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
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

// function is one in a file of the user's.
type function struct{ file, name string }

func parseFunction(text string) function {
	if i := strings.LastIndexByte(text, ':'); i >= 0 {
		return function{text[:i], text[i+1:]}
	}
	return function{text, "answer"}
}

// host returns the program that serves the function, in the folder and with the variables of another.
func (f function) host(beside env.Program, converses bool) (*env.Program, error) {
	var args []string
	switch filepath.Ext(f.file) {
	case ".py":
		args = []string{pythonFor(paths.From(beside.Dir, f.file), beside), "-c", pythonHost}
	case ".js", ".mjs", ".cjs", ".ts", ".mts":
		args = []string{"node", "-e", nodeHost, "--"}
	default:
		return nil, fmt.Errorf("%s is neither Python nor JavaScript\nwrite FILE:FUNCTION, such as app.py:answer", f.file)
	}
	source, err := os.ReadFile(paths.From(beside.Dir, f.file))
	if err != nil {
		return nil, fmt.Errorf("%s: %w\nwrite FILE:FUNCTION, such as app.py:answer", f.file, paths.Cause(err))
	}
	if err := f.findIn(string(source)); err != nil {
		return nil, err
	}
	beside.Args = append(args, f.file, f.name, strconv.FormatBool(converses))
	beside.Path, err = proc.Find(args[0], beside.Dir, beside.Vars.Get("PATH"))
	return &beside, err
}

var (
	definition = lazyregexp.New(`(?m)^(?:export |async )*(?:def|function|const) +(\w+)`)
	// wholesale are the ways in which a file may get a name that it never spells.
	wholesale = lazyregexp.New(`import +\*|export +\*|module\.exports *=[^{]*require|__getattr__`)
)

// findIn catches a misspelt name without running anything.
func (f function) findIn(source string) error {
	top, _, _ := strings.Cut(f.name, ".")
	isSpelt := regexp.MustCompile(`\b` + regexp.QuoteMeta(top) + `\b`).MatchString(source)
	if top != "" && (isSpelt || top == "default" || wholesale.MatchString(source)) {
		return nil
	}
	var defined []string
	for _, match := range definition.FindAllStringSubmatch(source, -1) {
		defined = append(defined, match[1])
	}
	remedy := cmp.Or(words.DidYouMean(top, defined), "\nname one of its own: "+cmp.Or(words.Some(defined), "it defines none"))
	return fmt.Errorf("%s has no function %q%s", f.file, f.name, remedy)
}

// pythonFor takes the virtual environment that is active, or else the nearest above the file.
func pythonFor(file string, beside env.Program) string {
	top, _ := filepath.Abs(beside.Dir)
	file, _ = filepath.Abs(file)
	for dir := filepath.Dir(file); beside.Vars.Get("VIRTUAL_ENV") == "" && paths.Within(top, dir) && dir != "/"; dir = filepath.Dir(dir) {
		if python := filepath.Join(dir, ".venv", "bin", "python"); paths.IsExecutable(python) {
			return python
		}
	}
	return "python3"
}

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
