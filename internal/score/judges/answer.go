package judges

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"trapstreet/internal/base/machine"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/provider/llm"
	"trapstreet/internal/report"
)

const maxTextBytes = 16 << 20

// readText reads a file with Unicode normalised and its ends trimmed.
func readText(path string) (string, error) {
	text, err := textfile.ReadRegular(path, maxTextBytes)
	return normal(text), err
}

// normal is NFC and not NFKC, under which 2² would equal 22.
func normal(text string) string { return strings.TrimSpace(norm.NFC.String(text)) }

// letterCase is the option of the kinds that compare texts.
type letterCase struct{ ignoreCase bool }

func (l *letterCase) addFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&l.ignoreCase, "ignore-case", false, "let upper and lower case be equal")
}

func (l *letterCase) fold(text string) string {
	if l.ignoreCase {
		return cases.Fold().String(text)
	}
	return text
}

// answerOptions say which text is the answer.
type answerOptions struct {
	output, extract string
	extractor       extractor
	// picks is set for a kind that finds the answer in a longer text by itself.
	picks bool
}

// part is the text that is judged.
type part struct {
	text string
	// fault says why it scores 0 whatever it holds.
	fault string
	doubt report.Doubt
}

func (o *answerOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.output, "output", "", "the answer is this `FILE` in the outputs, not stdout")
	flags.StringVar(&o.extract, "extract", "", "judge one `PART`: final, last-line, answer-line, fenced, json, regex:PATTERN, or llm:MODEL to settle doubts")
}

func (o *answerOptions) validate() (err error) {
	o.extractor, err = extractorFor(o.extract)
	return err
}

func (o *answerOptions) traits() Traits {
	return Traits{Output: o.output, OwnForm: o.extractsByPattern()}
}

func (o *answerOptions) extractsByPattern() bool { return strings.HasPrefix(o.extract, "regex:") }

// isStated reports whether the part that is judged stood in a sentence, which may have dressed it up.
func (o *answerOptions) isStated() bool { return o.extract == "final" || o.extract == "answer-line" }

// rawAnswer returns what the solution answered, less its reasoning unless the task itself asks for that.
func (o *answerOptions) rawAnswer(c Input, accepted []string) (answer, fault string, err error) {
	name := cmp.Or(o.output, "stdout")
	answer, err = o.read(c)
	switch {
	case machine.IsOutOfFiles(err):
		return "", "", err
	case solutionFault(c.ExitCode) != "":
		return answer, solutionFault(c.ExitCode), nil
	case errors.Is(err, fs.ErrNotExist):
		return "", "the solution did not write " + name, nil
	case err != nil:
		return "", fmt.Sprintf("%s cannot be read: %v", name, err), nil
	case slices.ContainsFunc(accepted, llm.NamesReasoning), llm.OpensReasoning(o.extract):
		return answer, "", nil
	}
	if rest := llm.WithoutReasoning(answer); strings.TrimSpace(rest) != "" || rest == answer {
		return rest, "", nil
	}
	return answer, "the answer is all reasoning, with nothing after it", nil
}

func (o *answerOptions) read(c Input) (string, error) {
	switch {
	case c.answer != nil:
		return *c.answer, nil
	case o.output != "":
		return textfile.ReadRegular(filepath.Join(c.OutputsDir, o.output), maxTextBytes)
	default:
		return textfile.ReadRegular(c.Stdout, maxTextBytes)
	}
}

// judgedPart returns the part of the answer that counts.
func (o *answerOptions) judgedPart(c Input, accepted []string) (part, error) {
	answer, fault, err := o.rawAnswer(c, accepted)
	answer = normal(answer)
	switch {
	case err != nil || fault != "":
		return part{text: answer, fault: fault}, err
	case answer == "":
		return part{fault: emptyAnswer}, nil
	case o.extract == "final" && slices.Contains(accepted, answer):
		return part{text: answer}, nil
	}
	var doubt report.Doubt
	if o.extract == "final" || o.extract == "" && o.picks {
		answer, doubt = beforeNextExample(answer, c.question)
	}
	p := o.part(answer)
	return part{normal(p.text), p.fault, cmp.Or(p.doubt, doubt)}, nil
}

const emptyAnswer = "the answer is empty"

func (o *answerOptions) part(answer string) part {
	text, doubt := o.extractor(answer)
	if doubt == report.NotFound {
		return part{answer, "the answer has no part that --extract " + o.extract + " could take", doubt}
	}
	return part{text: text, doubt: doubt}
}
