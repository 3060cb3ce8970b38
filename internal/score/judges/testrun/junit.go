package testrun

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/net/html/charset"
)

// RemoveJUnit removes the files that match, so that none but the runner's own is read.
func RemoveJUnit(work *os.Root, pattern string) error {
	names, err := fs.Glob(work.FS(), pattern)
	for _, name := range names {
		err = errors.Join(err, work.RemoveAll(name))
	}
	return err
}

// AddJUnit adds the tests of the files that match. Where there is none, no test has passed.
func (r *Results) AddJUnit(work *os.Root, pattern string) {
	logged := r.Failed
	*r = Results{CutShort: r.CutShort, Due: true}
	names, _ := fs.Glob(work.FS(), pattern)
	for _, name := range names {
		if err := r.addFile(work, name); err != nil {
			r.Failed = append(r.Failed, fmt.Sprintf("%s, which cannot be read: %v", name, err))
		}
	}
	if len(r.Failed) == 0 { // such as a test that the solution's code skipped
		r.Failed = logged
	}
}

func (r *Results) addFile(work *os.Root, name string) error {
	file, err := work.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe would wait for ever
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := xml.NewDecoder(io.LimitReader(file, mostLogSize))
	decoder.CharsetReader = charset.NewReaderLabel
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		start, isStart := token.(xml.StartElement)
		if !isStart || start.Name.Local != "testcase" {
			continue
		}
		var test junitCase
		if err := decoder.DecodeElement(&test, &start); err != nil {
			return err
		}
		switch {
		case test.Failure != nil || test.Error != nil:
			r.Failed = append(r.Failed, test.Name)
		case test.Skipped == nil:
			r.Passed++
		}
	}
}

type junitCase struct {
	Name    string    `xml:"name,attr"`
	Failure *struct{} `xml:"failure"`
	Error   *struct{} `xml:"error"`
	Skipped *struct{} `xml:"skipped"`
}
