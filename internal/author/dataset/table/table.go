// Package table reads rows from CSV, TSV, JSON and xlsx files, as people really save them.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on a file.
const (
	MaxCellBytes     = 1 << 20
	maxRowBytes      = 8 << 20
	maxUnpackedBytes = 256 << 20
	sniffBytes       = 256 << 10
)

// Row is one row, and the line that it starts on.
type Row struct {
	Line  int
	Cells []string
	// Keys name the cells of a JSON object. Other formats name them in a row of their own.
	Keys []string
	// Faulty are the places of the cells whose formula failed.
	Faulty []int
	// DecimalComma is set where semicolons separate, as they do where 3,142 may be near pi.
	DecimalComma bool
}

// Rows yields a file's rows. An error ends them.
type Rows = iter.Seq2[Row, error]

// Read yields the rows that are not blank. Sheet names one of a workbook's, or is empty for the first.
func Read(path, sheet string) Rows {
	return func(yield func(Row, error) bool) {
		err := read(path, sheet, func(row Row) bool {
			return !slices.ContainsFunc(row.Cells, func(cell string) bool { return strings.TrimSpace(cell) != "" }) ||
				yield(row, nil)
		})
		if err != nil {
			yield(Row{}, err)
		}
	}
}

func read(path, sheet string, emit func(Row) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer file.Close()
	head := make([]byte, 4)
	if n, _ := file.ReadAt(head, 0); n == 0 {
		return errors.New("the file is empty, or is not a file")
	}
	switch string(head) {
	case "PK\x03\x04":
		return readWorkbook(path, sheet, emit)
	case "\xd0\xcf\x11\xe0":
		return errors.New("this is an old .xls workbook, or one with a password\nsave it as xlsx or CSV")
	}
	decoder := unicode.BOMOverride(guessEncoding(file, head).NewDecoder())
	text := bufio.NewReaderSize(transform.NewReader(file, decoder), sniffBytes)
	start, _ := text.Peek(sniffBytes)
	first, extension := bytes.TrimSpace(start), strings.ToLower(filepath.Ext(path))
	switch {
	case bytes.IndexByte(start, 0) >= 0:
		return errors.New("the file is not text\nsave it as CSV, JSON Lines or xlsx")
	case strings.Contains(extension, "json"), extension != ".csv" && extension != ".tsv" && bytes.IndexAny(first, "{[") == 0:
		return readJSON(text, bytes.HasPrefix(first, []byte("[")), emit)
	default:
		return readDelimited(text, start, emit)
	}
}

// guessEncoding is for a file with no BOM. What is not UTF-8 throughout is taken for Windows-1252.
func guessEncoding(file *os.File, head []byte) encoding.Encoding {
	switch {
	case head[0] != 0 && head[1] == 0 && head[2] != 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case head[0] == 0 && head[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	for all := bufio.NewReader(io.NewSectionReader(file, 0, 1<<62)); ; {
		switch r, size, err := all.ReadRune(); {
		case err != nil:
			return encoding.Nop
		case r == utf8.RuneError && size == 1:
			return charmap.Windows1252
		}
	}
}

// bounded stops a row that never ends, as after a quote that is not closed, from filling memory.
type bounded struct {
	io.Reader
	sinceRow int
}

var errLongRow = errors.New("a row is longer than the limit of 8 MiB; is a quote left open?")

func (b *bounded) Read(buffer []byte) (int, error) {
	if b.sinceRow > maxRowBytes {
		return 0, errLongRow
	}
	n, err := b.Reader.Read(buffer[:min(len(buffer), 64<<10)])
	b.sinceRow += n
	return n, err
}
