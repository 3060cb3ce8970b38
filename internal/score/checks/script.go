package checks

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"modernc.org/quickjs"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
)

// Limits on one evaluation.
const (
	scriptTime   = 5 * time.Second
	scriptMemory = 256 << 20
)

// script is JavaScript over an answer. It runs in an engine of its own, which has no files, network or modules.
type script struct {
	// body is that of a function, and prelude runs before it.
	body, prelude string
}

func newEngine() (*quickjs.VM, error) {
	vm, err := quickjs.NewVM()
	if err != nil {
		return nil, err
	}
	vm.SetMemoryLimit(scriptMemory)
	return vm, vm.SetEvalTimeout(scriptTime)
}

// parser is one engine for all scripts, as starting one takes far longer than parsing.
var parser struct {
	sync.Mutex
	vm *quickjs.VM
}

func parse(body string) (err error) {
	parser.Lock()
	defer parser.Unlock()
	if parser.vm == nil {
		if parser.vm, err = newEngine(); err != nil {
			return err
		}
	}
	_, err = parser.vm.Call("body => { new Function(body) }", body)
	return err
}

var returns = lazyregexp.New(`\breturn\b`)

// newScript takes an expression, or else statements that return.
func newScript(source, prelude string) (*script, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("it is empty\nwrite an expression, such as: output.length < 200")
	}
	body := "return (" + strings.TrimRight(source, "; \n") + "\n)"
	err := parse(body)
	if err != nil && returns.MatchString(source) {
		body = source
		err = parse(body)
	}
	if err == nil {
		err = parse(prelude)
	}
	if err != nil {
		return nil, fmt.Errorf("it does not parse: %s\nwrite one expression of JavaScript, or statements that end with return", firstLine(err))
	}
	return &script{body, prelude}, nil
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return words.Short(line, 300)
}

// evaluator is given texts alone, so that nothing of an answer is ever read as code.
const evaluator = `(globals, prelude, body) => {
	Object.assign(globalThis, JSON.parse(globals));
	(0, eval)(prelude);
	const result = new Function(body)();
	if (result instanceof Promise) throw new TypeError("it gave a promise, and nothing can be awaited here");
	if (result !== result) throw new RangeError("it gave NaN");
	return JSON.stringify(result);
}`

// evaluate returns nil for undefined.
func (s *script) evaluate(in Input, on subject) (jsonval.Value, error) {
	vm, err := newEngine()
	if err != nil {
		return nil, err
	}
	defer func() { _ = vm.Close() }()
	orEmpty := func(object jsonval.Value) jsonval.Value {
		if object == nil {
			return jsonval.Value("{}")
		}
		return object
	}
	var output any = on.text
	if on.part != nil {
		output = on.part
	}
	inputs := in.Judged.Case.Inputs
	globals := jsonval.Of(map[string]any{
		"output": output, "vars": orEmpty(jsonval.Value(inputs.Vars())), "data": orEmpty(on.data), "messages": append([]config.Message{}, on.messages...),
	})
	started := time.Now()
	result, err := vm.Call(evaluator, string(globals), s.prelude, s.body)
	switch text, isDefined := result.(string); {
	case err != nil && time.Since(started) >= scriptTime:
		return nil, fmt.Errorf("it took longer than the limit of %s", words.Seconds(scriptTime.Seconds()))
	case err != nil:
		return nil, errors.New(firstLine(err) + "\nif the answer is to blame, catch that and return false")
	case isDefined:
		return jsonval.Clean([]byte(text), jsonval.MaxDepth)
	default:
		return nil, nil
	}
}
