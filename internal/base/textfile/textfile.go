// Package textfile reads text as editors save it.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file of at most limit bytes as UTF-8 with LF line ends.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	tooBig := fmt.Errorf("the file is larger than the limit of %s", humanize.IBytes(uint64(limit)))
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, tooBig
	}
	raw, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(raw)) > limit {
		return nil, tooBig
	}
	return Decode(raw)
}

// ReadRegular is Read for a path that another program may have made a pipe or a folder.
func ReadRegular(path string, limit int64) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", errors.New("it is not a file")
	}
	text, err := Read(path, limit)
	return string(text), err
}

// NewReader turns text in an encoding into UTF-8. A BOM overrules the encoding, and is dropped.
func NewReader(raw io.Reader, e encoding.Encoding) io.Reader {
	return transform.NewReader(raw, decoder(e))
}

func decoder(e encoding.Encoding) transform.Transformer { return unicode.BOMOverride(e.NewDecoder()) }

// Decode turns UTF-8, or UTF-16 with a BOM, into UTF-8 without a BOM and with LF line ends.
func Decode(raw []byte) ([]byte, error) {
	text, _, err := transform.Bytes(decoder(encoding.Nop), raw)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("the file holds NUL bytes, as UTF-16 without a BOM does; save it as UTF-8")
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) {
			return nil, fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", number)
		}
	}
	return text, nil
}
