package dataset

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/score/judges"
)

// mostTitleRows is how far down a header is looked for.
const mostTitleRows = 20

func filled(cells []string) (count int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

// width leaves out the blank cells at a row's end.
func width(cells []string) int {
	n := len(cells)
	for n > 0 && strings.TrimSpace(cells[n-1]) == "" {
		n--
	}
	return n
}

// findRows finds the header, or that there is none.
func (p *part) findRows(s Settings, isHeader func([]string) bool) error {
	var top [][]string
	widest := 0
	for r, err := range p.file.Rows() {
		if r.Keys != nil {
			p.nest = s.nesting(row{Row: r, header: r.Keys})
		}
		if r.Keys != nil || err != nil && len(top) == 0 {
			return err
		}
		if err != nil || len(top) == mostTitleRows { // an error is met again later
			break
		}
		top = append(top, r.Cells)
		if filled(r.Cells) > filled(top[widest]) {
			widest = len(top) - 1
		}
	}
	if len(top) == 0 {
		return errors.New("the file has no rows")
	}
	titles := max(slices.IndexFunc(top, func(cells []string) bool { return filled(cells) > 1 }), 0)
	named := slices.DeleteFunc(slices.Concat(s.Inputs, s.Expected), func(name string) bool { return strings.Trim(name, "0123456789") == "" })
	if s.NoHeader || len(named) == 0 && endsInLetters(top[titles:]) {
		p.numbered = true
		p.titles = titles
		p.top = top[titles:]
		for i := range len(slices.MaxFunc(top, func(a, b []string) int { return len(a) - len(b) })) {
			p.header = append(p.header, strconv.Itoa(i+1))
		}
		return nil
	}
	at := slices.IndexFunc(top, isHeader)
	// A row of data may hold "1" and "6" by chance, but a title is narrower than its header.
	if byNumber := len(named) == 0 && len(s.Inputs)+len(s.Expected) > 0; byNumber && (at < 0 || at > titles && filled(top[titles]) >= filled(top[at])) {
		return errors.New("the first row has no columns with those numbers as names\nif the table has no header, add --no-header")
	}
	if at < 0 {
		at = widest // for the message that lists the columns
	}
	p.header = top[at]
	p.titles = at
	return nil
}

// endsInLetters recognises rows that are a question, its options, and the right one's letter.
func endsInLetters(top [][]string) bool {
	fitting := 0
	for i, cells := range top {
		n := width(cells)
		if letter := judges.Letter(cells[n-1]); n >= 4 && letter != "" && int(letter[0]-'A') < n-2 {
			fitting++
		} else if i == 0 {
			return false
		}
	}
	return 2*fitting > len(top) && !slices.ContainsFunc(top[0][:2], func(cell string) bool { return slices.Contains(inputNames[0], plainName(cell)) })
}
