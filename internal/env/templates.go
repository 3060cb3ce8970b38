package env

import (
	"cmp"
	"maps"
	"slices"

	"trapstreet/internal/base/lazyregexp"
)

// template is a value that comes from outside: ${NAME}, or ${NAME:-default}.
var template = lazyregexp.New(`(?s)^\$\{([^}:]+)(:-(.*))?\}$`)

// Required names the variables that templates ask for with no default.
func Required(tables ...map[string]string) (names []string) {
	for _, table := range tables {
		for _, value := range table {
			if parts := template.FindStringSubmatch(value); parts != nil && parts[2] == "" {
				names = append(names, parts[1])
			}
		}
	}
	return names
}

// AsksFor reports whether a template of the table names one of the variables.
func AsksFor(table map[string]string, vars Vars) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(table)), func(value string) bool {
		parts := template.FindStringSubmatch(value)
		return parts != nil && vars.Has(parts[1])
	})
}

// Fill fills a table's templates from the variables that may go inside, and from no others.
func Fill(table map[string]string, given Vars) (vars Vars) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		value := table[name]
		if parts := template.FindStringSubmatch(value); parts != nil {
			value = cmp.Or(given.Get(parts[1]), parts[3])
		}
		vars = append(vars, name+"="+value)
	}
	return vars
}
