// Package table reads rows from CSV, TSV, JSON, Parquet and xlsx files, as people really save them.
// A file's content says what it is, and its rows can be read any number of times, one at a time.
package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/textfile"
)

// Limits on a file.
const (
	// MaxRows is as many cases as a server takes.
	MaxRows      = 100_000
	MaxCellBytes = 1 << 20
	maxRowBytes  = 8 << 20
	// MaxBytes limits a download, and what a gzip or Parquet file unpacks to.
	MaxBytes   = 512 << 20
	sniffBytes = 256 << 10
)

// The errors for passing them.
var (
	ErrTooManyRows = errors.New("the file has more than the limit of 100,000 rows\nsplit it")
	errTooLarge    = errors.New("it unpacks to more than the limit of 512 MiB\nsplit it, or leave out its large columns")
)

// Row is one row.
type Row struct {
	// Line is the one that it starts on. In a Parquet file it is the row's number.
	Line  int
	Cells []string
	// Keys name the cells of a JSON object or a Parquet row, and Values are those cells with their
	// types. Other formats name their cells in a row of their own.
	Keys   []string
	Values []jsonval.Value
	// Faulty are the places of the cells whose formula failed.
	Faulty []int
	// DecimalComma is set where semicolons separate, as they do where 3,142 may be near pi.
	DecimalComma bool
}

// Options say what a file cannot say itself. All can be empty.
type Options struct {
	// Sheet is one of a workbook's, in place of the first.
	Sheet string `json:"sheet,omitempty"`
	// Key leads to the list of rows in a JSON object.
	Key      string `json:"rows,omitempty"`
	Encoding string `json:"encoding,omitempty"`
}

// File is an open table.
type File struct {
	// Notes say how it is being read, where that is not plain to see.
	Notes []string
	// Sheets are a workbook's. Any other file has none.
	Sheets []string
	// Instruction is what a file says once, to go before each of its questions.
	Instruction string
	// Unit is what Row.Line counts.
	Unit string

	file *os.File
	book io.Closer
	read func(emit func(Row) bool) error
}

// Open opens the file at a path. Of its name, only the extension counts.
func Open(path, name string, options Options) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	f := &File{file: file, Unit: "line"}
	if err := f.recognise(strings.ToLower(name), options); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Close closes the file.
func (f *File) Close() {
	_ = f.file.Close()
	if f.book != nil {
		_ = f.book.Close()
	}
}

// Rows yields the rows that are not blank. An error ends them.
func (f *File) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		err := f.read(func(row Row) bool {
			return !slices.ContainsFunc(row.Cells, func(cell string) bool { return strings.TrimSpace(cell) != "" }) ||
				yield(row, nil)
		})
		if err != nil {
			yield(Row{}, err)
		}
	}
}

func (f *File) fromStart() io.Reader { return io.NewSectionReader(f.file, 0, 1<<62) }

func (f *File) head() string {
	head := make([]byte, 4)
	n, _ := f.file.ReadAt(head, 0)
	return string(head[:n])
}

func (f *File) recognise(name string, options Options) error {
	if strings.HasPrefix(f.head(), "\x1f\x8b") {
		if err := f.gunzip(); err != nil {
			return err
		}
	}
	switch f.head() {
	case "":
		return errors.New("the file is empty, or is not a file")
	case "PK\x03\x04":
		return f.openWorkbook(options.Sheet)
	case "\xd0\xcf\x11\xe0":
		return errors.New("this is an old .xls workbook, or one with a password\nsave it as xlsx or CSV")
	case "PAR1":
		f.Unit, f.read = "row", f.readParquet
		return nil
	}
	return f.openText(filepath.Ext(strings.TrimSuffix(name, ".gz")), options)
}

// gunzip puts the unpacked content in the file's place. It has no name, so nothing is left however tp ends.
func (f *File) gunzip() error {
	packed := f.file
	defer packed.Close()
	unpacker, err := gzip.NewReader(bufio.NewReader(packed))
	if err != nil {
		return fmt.Errorf("its gzip is broken: %w", err)
	}
	if f.file, err = os.CreateTemp("", "tp-import-"); err != nil {
		return err
	}
	_ = os.Remove(f.file.Name())
	size, err := io.Copy(f.file, io.LimitReader(unpacker, MaxBytes+1))
	switch {
	case err != nil:
		return fmt.Errorf("its gzip cannot be unpacked: %w\nif the file was cut short, download it again", err)
	case size > MaxBytes:
		return errTooLarge
	}
	return nil
}

func (f *File) openText(extension string, options Options) error {
	encoding, err := f.encoding(options.Encoding)
	if err != nil {
		return err
	}
	text := func() *bufio.Reader {
		return bufio.NewReaderSize(textfile.NewReader(f.fromStart(), encoding), sniffBytes)
	}
	start, _ := text().Peek(sniffBytes)
	first := bytes.ToLower(bytes.TrimSpace(start[:min(len(start), 4096)]))
	switch {
	case bytes.HasPrefix(first, []byte("<!doctype html")), bytes.HasPrefix(first, []byte("<html")):
		return errors.New("this is a web page, and not the data that it shows\nuse the page's link to the raw file, or its download link")
	case bytes.HasPrefix(first, []byte("version https://git-lfs")):
		return errors.New("this is a Git LFS pointer, and not the data\nfetch the data with: git lfs pull")
	case strings.Contains(extension, "json"), extension != ".csv" && extension != ".tsv" && bytes.IndexAny(first, "{[") == 0:
		return f.openJSON(text, bytes.HasPrefix(first, []byte("[")), options.Key)
	}
	f.read = func(emit func(Row) bool) error { return readDelimited(text(), start, emit) }
	return nil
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
