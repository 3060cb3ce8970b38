package solvers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/provider"
	"trapstreet/internal/provider/llm"
	"trapstreet/internal/report"
	"trapstreet/internal/task"
)

// Direct asks a model the case's question, and prints the answer.
type Direct struct {
	prompting
	Model                  llm.Model
	systemFile, schemaFile string
	// instruction ends the system prompt.
	instruction string
	// read is set once the files have been read for all cases.
	read *directFiles
}

// directFiles are what --system-file and --json-schema come to.
type directFiles struct {
	system string
	schema jsonval.Value
}

func (d *Direct) readFiles(dir string) (directFiles, error) {
	if d.read != nil {
		return *d.read, nil
	}
	system, errSystem := d.system(dir)
	schema, errSchema := d.schema(dir)
	return directFiles{system, schema}, errors.Join(errSystem, errSchema)
}

var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// Help implements Shape.
func (*Direct) Help() Help {
	return Help{
		Use:   "direct --model ID",
		Short: "Ask a model the case's question, once",
		Long: `Ask a model the case's question, once, and print its answer. Images and PDFs
among the case's inputs go with it.

Exit codes: 20 refused, 21 cut off at the output limit, 23 an error of the
provider, 24 no key, or input files that cannot be passed on.`,
		Example: "  cmd: tp shape direct --model claude-haiku-4-5 --system-file system.txt",
	}
}

// AddFlags implements Shape.
func (d *Direct) AddFlags(flags *pflag.FlagSet) {
	d.addFlags(flags)
	d.Model.AddFlags(flags)
	flags.StringVar(&d.systemFile, "system-file", "", "a `FILE` with a system prompt")
	flags.StringVar(&d.instruction, "instruction", "", "`TEXT` to end the system prompt with")
	flags.StringVar(&d.schemaFile, "json-schema", "", "have the answer follow the JSON Schema in this `FILE`")
	flags.Func("temperature", "how freely the model samples, as a `NUMBER` (default: the provider's)", func(text string) error {
		temperature, err := strconv.ParseFloat(text, 64)
		d.Model.Temperature = &temperature
		if err != nil || temperature < 0 || math.IsNaN(temperature) || math.IsInf(temperature, 0) {
			return errors.New("it must be a number, 0 or more")
		}
		return nil
	})
	flags.Func("reasoning-effort", "how hard the model thinks, as a `LEVEL`: "+strings.Join(efforts, ", "), func(text string) error {
		d.Model.Effort = strings.ToLower(text)
		if !slices.Contains(efforts, d.Model.Effort) {
			return errors.New("it must be one of " + strings.Join(efforts, ", "))
		}
		return nil
	})
}

// Files implements Spec.
func (d *Direct) Files(dir string) (files []string) {
	for _, name := range []string{d.systemFile, d.schemaFile} {
		if name != "" {
			files = append(files, paths.From(dir, name))
		}
	}
	return append(files, d.files(dir)...)
}

// Traits implements Spec.
func (d *Direct) Traits() Traits {
	return Traits{AsksModel: true, OnlyAnswers: true, AutoJobs: true, Converses: true, Model: d.Model.Name(), MaxTokens: d.Model.MaxTokens}
}

func (d *Direct) profile() (report.Profile, error) {
	id, _ := provider.Split(d.Model.ID)
	return report.Profile{Model: report.Names{id}}, nil
}

// Prepare implements Spec.
func (d *Direct) Prepare(_ context.Context, s Setting) (Prepared, error) {
	if err := cmp.Or(d.prepare(s), s.checkVariant(d)); err != nil {
		return Prepared{}, err
	}
	if !s.MayRunInProcess {
		return Prepared{Solver: newShapeProcess(d, s)}, nil
	}
	if s.IsBare { // so that every case gets the same files, however they are edited
		files, err := d.readFiles(s.Program.Dir)
		if err != nil {
			return Prepared{}, err
		}
		d.read = &files
	}
	return Prepared{Solver: inProcess{s, d, &d.prompting}, InProcess: true, HasReadItsFiles: s.IsBare}, nil
}

func (d *Direct) validate() error { return cmp.Or(d.prompting.validate(), d.Model.Validate()) }

func (d *Direct) check(c Case) error {
	r, err := d.request(c)
	if _, errAsked := d.asked(c); errAsked != nil { // and then the question is among the other inputs
		err = errAsked
	}
	return errors.Join(err, r.model.Check())
}

// Run implements Shape.
func (d *Direct) Run(ctx context.Context, c Case) (int, error) {
	if err := d.validate(); err != nil {
		return ExitConfiguration, err
	}
	return d.untilDeadline(ctx, func(ctx context.Context) (int, error) { return d.ask(ctx, c) })
}

func (d *Direct) ask(ctx context.Context, c Case) (int, error) {
	messages, err := d.messages(ctx, c)
	if err == nil && messages == nil {
		err = errors.New("the case has only vars, and no question\nadd --template with a {NAME} for each")
	}
	r, errRequest := d.request(c)
	if err = cmp.Or(err, errRequest); err != nil {
		return ExitConfiguration, err
	}
	answer, err := r.model.Reply(ctx, r.system, messages, r.attached...)
	if answer != "" {
		if _, err := fmt.Fprintln(c.Stdout, strings.TrimSuffix(answer, "\n")); err != nil {
			return ExitConfiguration, err
		}
	}
	switch {
	case err == nil:
		return 0, nil
	case errors.Is(err, llm.ErrRefused):
		return ExitRefused, err
	case errors.Is(err, llm.ErrCutOff):
		return ExitCutOff, err
	case errors.Is(err, llm.ErrSetup):
		return ExitConfiguration, err
	default:
		return ExitProvider, err
	}
}

// request is what a model is asked about one case.
type request struct {
	model    llm.Model
	system   string
	attached []llm.Attachment
}

func (d *Direct) request(c Case) (request, error) {
	r := request{model: d.Model}
	r.model.Getenv, r.model.Retrying = c.Getenv, func(cause error, wait time.Duration) {
		_, _ = fmt.Fprintln(c.Stderr, retryMark+httpretry.Describe(cause, wait))
	}
	files, errFiles := d.readFiles(c.Dir)
	r.system, r.model.Schema = files.system, files.schema
	var errAttached error
	r.attached, errAttached = d.attachments(c.Inputs)
	return r, errors.Join(errFiles, errAttached)
}

func (d *Direct) system(dir string) (text string, err error) {
	if d.systemFile != "" {
		text, err = readText(paths.From(dir, d.systemFile), "--system-file")
	}
	if d.instruction != "" {
		text = strings.TrimLeft(strings.TrimRight(text, "\r\n")+"\n\n"+d.instruction, "\n")
	}
	return text, err
}

// attachments refuses an input that it cannot pass on, as a model that never saw it would be scored as if it had.
func (d *Direct) attachments(files task.Files) (attached []llm.Attachment, err error) {
	total := int64(0)
	for _, file := range files.Files {
		if slices.Contains([]string{filepath.Clean(d.promptFile), task.VarsFile, task.MessagesFile}, file.Name) || strings.HasPrefix(filepath.Base(file.Name), ".") {
			continue
		}
		total += file.Size
		if total > maxPromptBytes {
			return nil, errors.New("the case's inputs are larger than the limit of 32 MiB\nuse tp shape cmd, or a solution of your own")
		}
		content, err := files.Read(file.Name)
		if err != nil {
			return nil, err
		}
		attachment, isTaken := llm.Attach(file.Name, content)
		if !isTaken {
			return nil, fmt.Errorf("the case has an input that cannot be passed on to a model: %s\n"+
				"only PNG, JPEG, GIF, WebP and PDF can; use tp shape cmd, or a solution of your own", file.Name)
		}
		attached = append(attached, attachment)
	}
	return attached, nil
}

func (d *Direct) schema(dir string) (jsonval.Value, error) {
	if d.schemaFile == "" {
		return nil, nil
	}
	text, err := readText(paths.From(dir, d.schemaFile), "--json-schema")
	if err != nil {
		return nil, err
	}
	schema, err := jsonval.Clean([]byte(text), jsonval.MaxDepth)
	if err == nil && !schema.IsObject() {
		err = errors.New("it is not an object")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a JSON Schema: %w\n"+`write, for example: {"type": "object", "properties": {}}`, d.schemaFile, err)
	}
	return schema, nil
}

func (d *Direct) ending(e exit) Ending {
	message, _ := e.ownError()
	firstLine, _, _ := strings.Cut(e.Start, "\n")
	switch {
	case e.Code == 0 && e.Blank:
		return Ending{Unanswered: report.Empty}
	case e.Code == ExitProvider && strings.HasPrefix(message, llm.ErrTooLong.Error()):
		return Ending{Unanswered: report.TooLong}
	case e.Code == ExitDeadline && strings.HasPrefix(firstLine, retryMark):
		return Ending{Trouble: &report.CallError{Kind: report.Outage, Message: strings.TrimPrefix(firstLine, retryMark)}}
	default:
		return endingByCode(e)
	}
}

// retryMark starts the line in which Direct says that it asks again.
const retryMark = "retry: "
