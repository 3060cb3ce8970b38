package dataset

import (
	"slices"
	"strings"

	"trapstreet/internal/author/dataset/table"
	"trapstreet/internal/base/jsonval"
)

// questionNames are those that nothing but a question has.
var questionNames = strings.Fields("question query prompt problem input instruction q")

// nesting returns the keys of the lists that lead from a row to its questions, as from SQuAD's articles through their paragraphs.
func (s Settings) nesting(r row) []string {
	names := questionNames
	if given := slices.Concat(s.Inputs, parseTemplate(s.Template).names); len(given) > 0 {
		name := listIndex.ReplaceAllString(given[len(given)-1], ".$1")
		if content := r.get(name); !content.isBlank() && (content.structure() == nil || !strings.Contains(name, ".")) {
			return nil
		}
		names = []string{plainName(name[strings.LastIndexByte(name, '.')+1:])}
	}
	path, _ := pathTo(names, r.Row, nestedDepth)
	return path
}

func pathTo(names []string, r table.Row, depth int) (path []string, found bool) {
	if slices.ContainsFunc(r.Keys, func(key string) bool { return slices.Contains(names, plainName(key)) }) {
		return nil, true
	}
	for i, key := range r.Keys {
		for item := range r.Values[i].Items() {
			if depth == 0 || !item.IsObject() || slices.Contains(optionNames, plainName(key)) {
				break
			}
			if path, found = pathTo(names, inner(table.Row{}, "", item), depth-1); found {
				return append([]string{key}, path...), true
			}
		}
	}
	return nil, false
}

// unnest hands on a row for each object at the end of a path. Each has the cells of those around it too.
func unnest(r table.Row, path []string, use func(table.Row) error) error {
	if len(path) == 0 {
		return use(r)
	}
	i := slices.Index(r.Keys, path[0])
	if i < 0 { // which is then reported as a row without a question
		return use(r)
	}
	for item := range r.Values[i].Items() {
		if err := unnest(inner(r, path[0], item), path[1:], use); err != nil {
			return err
		}
	}
	return nil
}

// inner is the row of an item of the list under a key.
func inner(outer table.Row, key string, item jsonval.Value) table.Row {
	r := table.Row{Line: outer.Line, Keys: []string{}}
	for i, name := range outer.Keys {
		if name != key && item.Get(name) == nil {
			r.Keys = append(r.Keys, name)
			r.Cells = append(r.Cells, outer.Cells[i])
			r.Values = append(r.Values, outer.Values[i])
		}
	}
	for name, value := range item.Members() {
		r.Add(name, value)
	}
	return r
}

// withinNest shortens a path such as data.paragraphs.qas.question to the name that the rows have for it.
func withinNest(name string, nest []string) string {
	for _, key := range nest {
		if _, rest, found := strings.Cut("."+name, "."+key+"."); found {
			name = rest
		}
	}
	return name
}
