package judges

import (
	"errors"

	"github.com/spf13/pflag"

	"trapstreet/internal/score/judges/expression"
)

// tolerance is the option of the kinds that compare numbers.
type tolerance struct {
	written  string
	allowed  expression.Value
	relative bool
}

func (t *tolerance) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&t.written, "tolerance", "0", "let numbers differ by up to `X`")
	flags.BoolVar(&t.relative, "relative", false, "the tolerance is a share of the expected value")
}

func (t *tolerance) validate() error {
	allowed, isNumber := expression.Decimal(t.written)
	if !isNumber || allowed.Float() < 0 {
		return errors.New("--tolerance must be a number, 0 or more")
	}
	t.allowed = allowed
	return nil
}

func (t *tolerance) isClose(got, want expression.Value) bool {
	if t.relative {
		return got.Within(want, t.allowed.Times(want))
	}
	return got.Within(want, t.allowed)
}
