package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// MaxVariants limits the combinations of a matrix.
const MaxVariants = 1000

// Matrix is values to try in every combination.
type Matrix []Axis

// Axis is one name of a matrix, with its values.
type Axis struct {
	Name   string
	Values []string
	// Words, if set, has for each value the part of a command that it stands for.
	Words map[string]string
}

var axisName = lazyregexp.New(`^[\pL_][\pL\d_-]*$`)

// Add gives a name one more value.
func (m *Matrix) Add(name, value string) error {
	i := m.index(name)
	switch {
	case !axisName.MatchString(name):
		return fmt.Errorf("%.40q cannot be a name in a matrix\nuse letters, digits, _ and -", name)
	case strings.ContainsRune(value, 0):
		return fmt.Errorf("a value of %s holds a NUL character\nremove it", name)
	case i < 0:
		*m = append(*m, Axis{Name: name, Values: []string{value}})
	case len((*m)[i].Values) == MaxVariants:
		return fmt.Errorf("%s has more than the limit of 1,000 values\nleave some out", name)
	case slices.Contains((*m)[i].Values, value):
		return fmt.Errorf("%s has the value %.40q twice\nto run it several times, use --repeat", name, value)
	default:
		(*m)[i].Values = append((*m)[i].Values, value)
	}
	return nil
}

func (m Matrix) index(name string) int {
	return slices.IndexFunc(m, func(axis Axis) bool { return axis.Name == name })
}

// Names lists the names in their order.
func (m Matrix) Names() []string {
	names := make([]string, len(m))
	for i, axis := range m {
		names[i] = axis.Name
	}
	return names
}

// Variants lists the combinations. The last name's values change fastest.
func (m Matrix) Variants() ([]report.Variant, error) {
	variants := []report.Variant{{}}
	for _, axis := range m {
		if len(variants)*len(axis.Values) > MaxVariants {
			return nil, fmt.Errorf("%s make more than the limit of 1,000 combinations\nleave some values out", m.Describe())
		}
		var longer []report.Variant
		for _, variant := range variants {
			for _, value := range axis.Values {
				longer = append(longer, maps.Clone(variant))
				longer[len(longer)-1][axis.Name] = value
			}
		}
		variants = longer
	}
	return variants, nil
}

// Allows reports whether a variant has one of the matrix's values for each of its names.
func (m Matrix) Allows(variant report.Variant) bool {
	return !slices.ContainsFunc(m, func(axis Axis) bool {
		value, has := variant[axis.Name]
		return !has || !slices.Contains(axis.Values, value)
	})
}

// Describe writes the sizes of the names that have several values, as in "3 model × 2 prompt".
func (m Matrix) Describe() string {
	var sizes []string
	for _, axis := range m {
		if len(axis.Values) > 1 {
			sizes = append(sizes, fmt.Sprint(len(axis.Values), " ", axis.Name))
		}
	}
	return strings.Join(sizes, " × ")
}

const mostAxes = 100

func (d *document) matrix(node *yaml.Node) (m Matrix) {
	axes := d.entries(node, "matrix")
	if len(axes) > mostAxes {
		d.fail(node, "matrix has more than the limit of 100 names\nleave some out")
		return nil
	}
	for _, e := range axes {
		name, values := e.key.Value, asList(e.value)
		if e.value.Kind == yaml.MappingNode && len(e.value.Content) > 0 {
			d.addLabelled(&m, e)
			continue
		}
		if len(values) == 0 {
			d.fail(e.key, "%s has no values, so there would be no run\nlist some, as in %[1]s: [a, b], or remove it", name)
		}
		for _, value := range values {
			value = follow(value)
			if value.Kind != yaml.ScalarNode || value.Value == "" && isNull(value) {
				d.fail(value, "a value of %s must be text or a number, not %s\nwrite it as one line, in quotes if need be", name, describe(value))
				break
			}
			if err := m.Add(name, value.Value); err != nil {
				d.fail(value, "%v", err)
				break
			}
		}
	}
	return m
}

// addLabelled reads an axis whose values are labels, each for some words of cmd.
func (d *document) addLabelled(m *Matrix, axis entry) {
	labelled := map[string]string{}
	for _, e := range d.entries(axis.value, axis.key.Value) {
		text := d.text(e.value, "what "+e.key.Value+" stands for")
		labelled[e.key.Value] = text
		if _, err := shellquote.Split(text); err != nil || placeholder.MatchString(text) || strings.ContainsRune(text, 0) {
			d.fail(e.value, "these words of cmd have an open quote, or a placeholder\nclose the quote, and keep placeholders to cmd itself")
		}
		if err := m.Add(axis.key.Value, e.key.Value); err != nil {
			d.fail(e.key, "%v", err)
			return
		}
	}
	(*m)[len(*m)-1].Words = labelled
}

// spliced puts the words for each of a variant's labels into a command line.
func (m Matrix) spliced(line string, variant report.Variant) (_ string, err error) {
	line = placeholder.ReplaceAllStringFunc(line, func(match string) string {
		i := m.index(placeholder.FindStringSubmatch(match)[1])
		if i < 0 || m[i].Words == nil {
			return match
		}
		text, isKnown := m[i].Words[variant[m[i].Name]]
		if !isKnown {
			err = fmt.Errorf("%s has no value %q\nname one of: %s", m[i].Name, variant[m[i].Name], words.Some(m[i].Values))
		}
		return text
	})
	return line, err
}
