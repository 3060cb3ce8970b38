package dataset

import (
	"context"
	"errors"
	"hash/crc64"
	"slices"
	"strings"

	"trapstreet/internal/score/judges"
)

// Bounds on the columns of a JSON file, whose keys may differ in every row.
const (
	mostColumns = 2000
	// Fields inside objects are looked for in the first nestedRows rows, down to nestedDepth.
	nestedRows, nestedDepth = 20, 3
)

// column is what one column holds, over all rows.
type column struct {
	name string
	// key is the plain form of the last part of its name, and parent the column that it is a field of.
	key    string
	parent *column
	// These count cells.
	filled, lists, structures, letters, digits, worked int
	// chats are lists of messages, several the lists with more than one item, and spelled those of them that a text spells out.
	chats, several, spelled int
	bytes                   int
	isObject                bool
	// itemKey is where the objects in its lists keep their text.
	itemKey string
	// sum is equal for columns with the same content.
	sum uint64
}

// profile describes a file's columns.
type profile struct {
	columns []*column
	byName  map[string]*column
	rows    int
	sums    *crc64.Table
	// mayLackHeader is set where the names are only what the first row holds.
	mayLackHeader bool
	// nest is that of the rows.
	nest []string
}

func profileOf(ctx context.Context, t rows) (*profile, error) {
	p := &profile{byName: map[string]*column{}, sums: crc64.MakeTable(crc64.ECMA), mayLackHeader: t.header != nil && !t.numbered, nest: t.nest}
	for _, name := range t.header {
		p.addColumn(name, name, nil)
	}
	flat := slices.Clone(p.columns)
	err := t.each(ctx, func(r row) error {
		p.rows++
		for i, name := range r.header {
			if r.Keys == nil && r.from == t.part {
				p.count(flat[i], r.at(i), 0)
			} else if c := p.column(name, nil); c != nil {
				p.count(c, r.at(i), 0)
			}
		}
		return nil
	})
	if errors.Is(err, errNoRows) && t.header != nil { // the columns' names may tell why
		err = nil
	}
	return p, err
}

func (p *profile) addColumn(name, key string, parent *column) *column {
	c := &column{name: name, key: plainName(key), parent: parent}
	p.columns = append(p.columns, c)
	p.byName[name] = c
	return c
}

// column returns the column of a JSON key, or nil when there is no room for it.
func (p *profile) column(key string, parent *column) *column {
	name := key
	if parent != nil {
		name = parent.name + "." + key
	}
	if c := p.byName[name]; c != nil || len(p.byName) >= mostColumns || parent != nil && p.rows > nestedRows {
		return c
	}
	plain := plainName(key)
	if i := slices.IndexFunc(p.columns, func(c *column) bool { return c.parent == parent && c.key == plain }); i >= 0 && p.rows > 1 {
		p.byName[name] = p.columns[i] // a later row spells it another way
		return p.columns[i]
	}
	return p.addColumn(name, key, parent)
}

func (p *profile) count(c *column, content cell, depth int) {
	c.sum = crc64.Update(c.sum, p.sums, []byte(content.text+"\x00"))
	if content.isBlank() {
		return
	}
	c.filled++
	c.bytes += len(content.text)
	switch {
	case content.isList():
		c.lists++
		c.structures++
		if len(content.items()) > 1 {
			c.several++
			if content.isSpelled() {
				c.spelled++
			}
		}
	case content.structure() != nil:
		c.structures++
		if content.isChat() {
			c.chats++
		}
		for _, key := range []string{"text", "content", "value", "answer"} {
			if c.itemKey == "" && c.filled <= nestedRows && content.part("0").part(key).value != nil {
				c.itemKey = key
			}
		}
	case len(content.text) < 8 && judges.Letter(content.text) != "":
		c.letters++
	case len(content.text) == 1 && content.text >= "0" && content.text <= "9":
		c.digits++
	case judges.Results(content.text) != nil:
		c.worked++
	}
	c.isObject = c.isObject || content.value.IsObject()
	for key, value := range content.value.Members() {
		if field := p.column(key, c); field != nil && depth+1 < nestedDepth {
			p.count(field, cellOf(value), depth+1)
		}
	}
}

// measure counts what a column holds that is an item of a list, or a field of its items, as no profile has all of those.
func (p *profile) measure(ctx context.Context, t rows, c *column) error {
	if p.byName[c.name] == c || c.filled > 0 {
		return nil
	}
	return t.each(ctx, func(r row) error {
		p.count(c, r.get(c.name), nestedDepth)
		return nil
	})
}

// named returns the columns that hold something and have one of these plain names. Those at the top go
// before fields inside them, and of two with the same content only the first counts.
func (p *profile) named(names []string, fits func(*column) bool) (found []*column) {
	for _, nested := range []bool{false, true} {
		for _, c := range p.columns {
			isTwin := func(other *column) bool { return other.sum == c.sum && p.rows > 0 }
			if (c.parent != nil) == nested && slices.Contains(names, c.key) && (c.filled > 0 || p.rows == 0) &&
				(fits == nil || fits(c)) && !slices.ContainsFunc(found, isTwin) {
				found = append(found, c)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// first returns the first column with one of these names, trying them in their order.
func (p *profile) first(names string, fits func(*column) bool) *column {
	for name := range strings.FieldsSeq(names) {
		if found := p.named([]string{name}, fits); found != nil {
			return found[0]
		}
	}
	return nil
}

func namesOf(columns []*column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}

func atTop(c *column) bool { return c.parent == nil }

// part is a column that is yet to be measured.
func (c *column) part(name string) *column { return &column{name: c.name + "." + name, parent: c} }

// within reports whether a column is another, or lies inside it.
func (c *column) within(other *column) bool {
	return c != nil && (c == other || c.parent.within(other))
}
