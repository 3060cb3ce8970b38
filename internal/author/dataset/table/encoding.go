package table

import (
	"bufio"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"trapstreet/internal/base/textfile"
)

var errNotText = errors.New("the file is not text\nsave it as CSV, JSON Lines, Parquet or xlsx")

// encoding returns the one of this name, once all of the file has proved to be in it. Without a name
// it is UTF-8, unless the file looks like one of Excel's or PowerShell's.
func (f *File) encoding(name string) (encoding.Encoding, error) {
	given, head := name != "", f.head()+"    "
	switch {
	case head[:2] == "\xff\xfe", !given && head[0] != 0 && head[1] == 0 && head[2] != 0:
		name = "utf-16le"
	case head[:2] == "\xfe\xff", !given && head[0] == 0 && head[1] != 0:
		name = "utf-16be"
	case head[:3] == "\xef\xbb\xbf", !given:
		name, given = "utf-8", given || head[0] == 0xef
	}
	e, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("--encoding %s is not known\nuse a name such as utf-8, windows-1252, utf-16le, shift_jis or gbk", name)
	}
	name, _ = htmlindex.Name(e)
	if name == "utf-8" {
		e = encoding.Nop // which leaves damage to be seen
	}
	switch found, err := f.scan(e); {
	case err != nil:
		return nil, err
	case found.damaged == 0 && name != "utf-8":
		f.Notes = append(f.Notes, "text in "+name)
	case found.damaged == 0:
	// Windows-1252 is valid UTF-8 only by rare chance, so a file with much of that is UTF-8.
	case name == "utf-8" && !given && 10*found.beyondASCII < found.damaged:
		if e, err = f.encoding("windows-1252"); err == nil {
			f.Notes[0] += fmt.Sprintf(", as line %d is not UTF-8; if letters look wrong, use --encoding", found.line)
		}
		return e, err
	default:
		return nil, fmt.Errorf("line %d is not valid %s\ncorrect that line, or name the file's encoding with --encoding", found.line, name)
	}
	return e, nil
}

// scanned counts a text's characters that are not ASCII.
type scanned struct {
	beyondASCII, damaged int
	// line has the first damaged one.
	line int
}

func (f *File) scan(e encoding.Encoding) (found scanned, err error) {
	text := bufio.NewReaderSize(textfile.NewReader(f.fromStart(), e), 64<<10)
	for line, last := 1, rune(0); ; {
		r, size, err := text.ReadRune()
		switch {
		case err != nil:
			return found, nil //nolint:nilerr // reading the rows reports it
		case r == 0:
			return found, errNotText
		case r == '\r', r == '\n' && last != '\r':
			line++
		case r == utf8.RuneError && (size == 1 || e != encoding.Nop):
			found.damaged++
			if found.line == 0 {
				found.line = line
			}
		case size > 1:
			found.beyondASCII++
		}
		last = r
	}
}
