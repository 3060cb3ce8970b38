package checks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/base/vars"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
)

// spec is a check as it was written, less the keys that all kinds have.
type spec struct {
	config.Check
	judges.Setting
	kind    string
	value   jsonval.Value
	options map[string]jsonval.Value
}

// entry is a row of the table of kinds.
type entry struct {
	name    string
	options []string
	create  func(context.Context, spec) (kind, error)
}

// own are the kinds that are no built-in judge.
var own = []entry{
	{"is_json", nil, newIsJSON},
	{"max_seconds", nil, newMaxSeconds},
	{"max_cost_usd", nil, newMaxCost},
	{"js", []string{"include"}, newJS},
	{"cmd", []string{"timeout", "manifest_envvar"}, newProgram},
	{"recall", []string{"k"}, newRecall},
	{"faithful", []string{"model"}, newFaithful},
	{"similar", []string{"model"}, newSimilar},
}

// Kinds lists the names of all.
var Kinds = sync.OnceValue(func() []string {
	names := judges.Names()
	for _, each := range own {
		names = append(names, each.name)
	}
	return names
})

// OptionsOf lists the keys that only some kinds have.
func OptionsOf(kind string) []string {
	if i := slices.IndexFunc(own, func(each entry) bool { return each.name == kind }); i >= 0 {
		return own[i].options
	}
	return judges.OptionsOf(kind)
}

// CommonKeys are those that a check of any kind may have.
var CommonKeys = []string{"name", "not", "of", "threshold"}

// codeKeys have code as their value, in which a variable's text would become code too.
var codeKeys = []string{"js", "cmd", "tests", "of"}

// check is one that is ready to run.
type check struct {
	kind kind
	// title is its name, if it is named, and otherwise its kind and value.
	title     string
	isNamed   bool
	not       bool
	of        *script
	threshold float64
}

func (l *List) compile(ctx context.Context, written config.Check, c task.Case) (*check, error) {
	fields, err := fill(written.Fields, c.Inputs.Vars())
	if err != nil {
		return nil, fmt.Errorf("in case %q, %w", c.ID, err)
	}
	key := fmt.Sprint(written.Turn > 0) + string(fields)
	if compiled, isKnown := l.compiled.Get(key); isKnown {
		return compiled, nil
	}
	written.Fields = fields
	compiled, err := newCheck(ctx, spec{Check: written, Setting: l.setting})
	if err == nil {
		l.compiled.Add(key, compiled)
	}
	return compiled, err
}

// fill puts a case's variables into a check's texts. In a pattern they stay text too.
func fill(fields jsonval.Value, with vars.Vars) (_ jsonval.Value, err error) {
	if !bytes.Contains(fields[1:], []byte("{")) {
		return fields, nil
	}
	filled := map[string]jsonval.Value{}
	for key, value := range fields.Members() {
		write := func(_ string, variable jsonval.Value) string {
			if key == "regex" || key == "pattern" {
				return regexp.QuoteMeta(variable.TextOrEmpty())
			}
			return variable.TextOrEmpty()
		}
		if !slices.Contains(codeKeys, key) && key != "run" {
			value = value.Rewritten(func(_, text string) string {
				text, errText := with.FillAs(text, write)
				err = cmp.Or(err, errText)
				return text
			}, func(key string) string { return key })
		}
		filled[key] = value
	}
	return jsonval.Of(filled), err
}

func newCheck(ctx context.Context, s spec) (*check, error) {
	s.options = maps.Collect(s.Fields.Members())
	var err error
	if s.kind, err = kindAmong(slices.Sorted(maps.Keys(s.options))); err != nil {
		return nil, err
	}
	s.value = s.options[s.kind]
	for _, key := range append(slices.Clone(CommonKeys), s.kind) {
		delete(s.options, key)
	}
	c := &check{}
	if c.kind, err = s.create(ctx); err == nil {
		err = c.readCommonKeys(s)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.kind, err)
	}
	return c, nil
}

func kindAmong(keys []string) (string, error) {
	named := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !slices.Contains(Kinds(), key) })
	if len(named) == 1 {
		return named[0], nil
	}
	if len(named) > 1 {
		return "", fmt.Errorf("this check has two kinds, %s and %s\nstart each with its own \"- \"", named[0], named[1])
	}
	remedy := "\nuse one of: " + strings.Join(Kinds(), ", ")
	if slices.Contains(keys, "type") {
		return "", errors.New("a check has its kind as a key\nwrite, for example: - contains: refund; tp import converts promptfoo's files")
	}
	for _, key := range keys {
		if near := words.DidYouMean(key, Kinds()); near != "" {
			return "", fmt.Errorf("%q is not a kind of check%s", key, near)
		}
	}
	return "", fmt.Errorf("no kind of check is among: %s%s", words.Some(keys), remedy)
}

func (s spec) create(ctx context.Context) (kind, error) {
	for _, key := range slices.Sorted(maps.Keys(s.options)) {
		if options := OptionsOf(s.kind); !slices.Contains(options, key) {
			known := slices.Concat(CommonKeys, options)
			return nil, fmt.Errorf("it has no option %q%s", key, cmp.Or(words.DidYouMean(key, known), "\nits options are: "+strings.Join(known, ", ")))
		}
	}
	if i := slices.IndexFunc(own, func(each entry) bool { return each.name == s.kind }); i >= 0 {
		return own[i].create(ctx, s)
	}
	return newBuiltIn(ctx, s)
}

const longestTitle = 60

func (c *check) readCommonKeys(s spec) (err error) {
	if not := s.Fields.Get("not"); not != nil {
		if c.not, err = strconv.ParseBool(not.Text()); err != nil {
			return fmt.Errorf("not must be true or false, not %.40s", not.Text())
		}
	}
	c.threshold = cmp.Or(c.kind.about().threshold, 1)
	if given := s.Fields.Get("threshold"); given != nil {
		c.threshold, _ = given.Number()
		if c.threshold <= 0 || c.threshold > 1 {
			return fmt.Errorf("threshold must be a number above 0 and at most 1, not %.40s", given.Text())
		}
	}
	if of := s.Fields.Get("of"); of != nil {
		if c.of, err = newScript(of.TextOrEmpty(), ""); err != nil {
			return fmt.Errorf("of: %w", err)
		}
	}
	c.title = s.Fields.Get("name").TextOrEmpty()
	c.isNamed = c.title != ""
	if !c.isNamed {
		c.title = words.Short(strings.Join(strings.Fields(s.kind+" "+s.value.TextOrEmpty()), " "), longestTitle)
	}
	if c.not && !c.isNamed {
		c.title = "not " + c.title
	}
	return nil
}

// readFile reads one of the task's that a check names.
func (s spec) readFile(name string) (string, error) {
	text, err := textfile.ReadRegular(paths.From(s.TaskDir, name), 1<<20)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w\npaths start from the task's folder", name, paths.Cause(err))
	}
	return text, nil
}

// Validate says what is wrong with a check that is no program, and has no variables.
func Validate(ctx context.Context, fields jsonval.Value, taskDir string) error {
	fields, err := fill(fields, nil)
	if err == nil {
		_, err = newCheck(ctx, spec{Check: config.Check{Fields: fields}, Setting: judges.Setting{TaskDir: taskDir}})
	}
	return err
}
