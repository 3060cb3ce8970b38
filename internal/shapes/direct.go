package shapes

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/provider"
	"trapstreet/internal/provider/llm"
)

// Direct asks a model the case's question, and prints the answer.
type Direct struct {
	options
	Model                  llm.Model
	systemFile, schemaFile string
	// template is the user's message, and instruction ends the system prompt.
	template, instruction string
	// read is set once the files have been read for all cases.
	read *directFiles
}

// directFiles are what --system-file and --json-schema come to.
type directFiles struct {
	system string
	schema jsonval.Value
}

// ReadFiles reads its files once, so that every case gets the same however they are edited.
func (d *Direct) ReadFiles(dir string) error {
	files, err := d.files(dir)
	d.read = &files
	return err
}

func (d *Direct) files(dir string) (directFiles, error) {
	if d.read != nil {
		return *d.read, nil
	}
	system, errSystem := d.system(dir)
	schema, errSchema := d.schema(dir)
	return directFiles{system, schema}, errors.Join(errSystem, errSchema)
}

var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// AddFlags implements Shape.
func (d *Direct) AddFlags(flags *pflag.FlagSet) {
	d.addFlags(flags)
	d.Model.AddFlags(flags)
	flags.StringVar(&d.systemFile, "system-file", "", "a `FILE` with a system prompt")
	flags.StringVar(&d.instruction, "instruction", "", "`TEXT` to end the system prompt with")
	flags.StringVar(&d.template, "template", "", "the user's message, as `TEXT` with {prompt} for the question")
	flags.StringVar(&d.schemaFile, "json-schema", "", "have the answer follow the JSON Schema in this `FILE`")
	flags.Func("temperature", "how freely the model samples, as a `NUMBER` (default: the provider's)", func(text string) error {
		temperature, err := strconv.ParseFloat(text, 64)
		if d.Model.Temperature = &temperature; err != nil || temperature < 0 || math.IsNaN(temperature) || math.IsInf(temperature, 0) {
			return errors.New("it must be a number, 0 or more")
		}
		return nil
	})
	flags.Func("reasoning-effort", "how hard the model thinks, as a `LEVEL`: "+strings.Join(efforts, ", "), func(text string) error {
		if d.Model.Effort = strings.ToLower(text); !slices.Contains(efforts, d.Model.Effort) {
			return errors.New("it must be one of " + strings.Join(efforts, ", "))
		}
		return nil
	})
}

// Files implements Shape.
func (d *Direct) Files(dir string) (files []string) {
	for _, name := range []string{d.systemFile, d.schemaFile} {
		if name != "" {
			files = append(files, paths.From(dir, name))
		}
	}
	return files
}

// Mounts implements Shape.
func (d *Direct) Mounts(dir string) Mounts { return Mounts{Paths: d.Files(dir)} }

func (d *Direct) validate() error {
	switch _, known := provider.Named(strings.ToLower(d.Model.Provider)); {
	case d.Model.ID == "":
		return errors.New("no model is named\nadd --model ID")
	case d.Model.Provider != "" && !known:
		return fmt.Errorf("%q is not a provider\nuse one of %s", d.Model.Provider, strings.Join(provider.Names(), ", "))
	case d.template != "" && !strings.Contains(d.template, "{prompt}"):
		return errors.New("--template has no place for the question\nadd {prompt} to it")
	}
	return nil
}

// Check implements Shape.
func (d *Direct) Check(c Case) error {
	r, err := d.request(c)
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
	r, err := d.request(c)
	if err != nil {
		return ExitConfiguration, err
	}
	answer, err := r.model.Ask(ctx, r.system, r.prompt, r.attached...)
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
	model          llm.Model
	system, prompt string
	attached       []llm.Attachment
}

func (d *Direct) request(c Case) (request, error) {
	r := request{model: d.Model}
	r.model.Getenv, r.model.Retrying = c.Getenv, func(cause error, wait time.Duration) {
		_, _ = fmt.Fprintln(c.Stderr, retryMark+httpretry.Describe(cause, wait))
	}
	files, errFiles := d.files(c.Dir)
	r.system, r.model.Schema = files.system, files.schema
	var errPrompt, errAttached error
	if r.prompt, errPrompt = d.prompt(c); errPrompt == nil { // or the question is among the other inputs
		r.attached, errAttached = d.attachments(c.Inputs)
	}
	return r, errors.Join(errPrompt, errFiles, errAttached)
}

func (d *Direct) prompt(c Case) (string, error) {
	question, err := d.question(c)
	if d.template == "" {
		return question, err
	}
	return strings.ReplaceAll(d.template, "{prompt}", strings.TrimRight(question, "\r\n")), err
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
func (d *Direct) attachments(files filehash.Listing) (attached []llm.Attachment, err error) {
	total := int64(0)
	for _, file := range files.Files {
		if file.Name == filepath.Clean(d.promptFile) || strings.HasPrefix(filepath.Base(file.Name), ".") {
			continue
		}
		if total += file.Size; total > maxPromptBytes {
			return nil, errors.New("the case's inputs are larger than the limit of 32 MiB\nuse tp shape cmd, or a solution of your own")
		}
		content, err := os.ReadFile(files.Path(file.Name))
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
