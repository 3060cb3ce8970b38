package llm

import (
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
)

// Keywords whose values are schemas, by what holds them.
var (
	holdsOne   = strings.Fields("items")
	holdsList  = strings.Fields("anyOf oneOf allOf prefixItems")
	holdsNamed = strings.Fields("properties $defs definitions")
)

// bounds are what the Messages API refuses in a schema.
var bounds = strings.Fields("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems uniqueItems")

// rewrite changes a schema and all those in it. It keeps the order of properties, in which a model writes them.
func rewrite(schema jsonval.Value, change func(jsonval.Value) jsonval.Value) jsonval.Value {
	if !schema.IsObject() {
		return schema
	}
	changed := schema
	for key, value := range schema.Members() {
		switch {
		case slices.Contains(holdsOne, key):
			changed = changed.With(key, rewrite(value, change))
		case slices.Contains(holdsList, key):
			list := []jsonval.Value{}
			for item := range value.Items() {
				list = append(list, rewrite(item, change))
			}
			changed = changed.With(key, jsonval.Of(list))
		case slices.Contains(holdsNamed, key):
			named := value
			for name, member := range value.Members() {
				named = named.With(name, rewrite(member, change))
			}
			changed = changed.With(key, named)
		}
	}
	return change(changed)
}

// closed allows an object no other properties, which a provider needs in order to hold a model to it.
func closed(schema jsonval.Value) jsonval.Value {
	isObject := schema.Get("type").TextOrEmpty() == "object" || schema.Get("properties").IsObject()
	if !isObject || schema.Get("additionalProperties") != nil {
		return schema
	}
	return schema.With("additionalProperties", jsonval.Of(false))
}

// strict is closed with every property required, as OpenAI's SDK sends it. What follows that also follows the user's schema.
func strict(schema jsonval.Value) jsonval.Value {
	var names []string
	for name := range schema.Get("properties").Members() {
		names = append(names, name)
	}
	if len(names) > schema.Get("required").Len() {
		schema = schema.With("required", jsonval.Of(names))
	}
	return closed(schema)
}

// unbounded is closed with any bounds told in the description, as Anthropic's SDK sends it.
func unbounded(schema jsonval.Value) jsonval.Value {
	kept, told := jsonval.Value("{}"), []string{}
	for key, value := range schema.Members() {
		if slices.Contains(bounds, key) {
			told = append(told, key+": "+string(value))
		} else {
			kept = kept.With(key, value)
		}
	}
	if len(told) > 0 {
		description := schema.Get("description").TextOrEmpty() + " (" + strings.Join(told, ", ") + ")"
		kept = kept.With("description", jsonval.Of(strings.TrimSpace(description)))
	}
	return closed(kept)
}
