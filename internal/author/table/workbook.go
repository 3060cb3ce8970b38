package table

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

func readWorkbook(path, sheet string, emit func(Row) bool) error {
	book, err := openWorkbook(path)
	if err != nil {
		return fmt.Errorf("it is not an xlsx workbook that unpacks to at most 256 MiB: %w\nsave it as CSV", err)
	}
	defer func() { _ = book.Close() }()
	sheets := book.GetSheetList()
	i := slices.IndexFunc(sheets, func(name string) bool {
		visible, _ := book.GetSheetVisible(name)
		return strings.EqualFold(name, sheet) || sheet == "" && visible
	})
	if i < 0 {
		return fmt.Errorf("it has no sheet %q, only: %s", sheet, strings.Join(sheets, ", "))
	}
	rows, err := book.Rows(sheets[i])
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for line := 1; rows.Next(); line++ {
		cells, err := rows.Columns()
		if err != nil || !emit(Row{Line: line, Cells: cells}) {
			return err
		}
	}
	return rows.Error()
}

func openWorkbook(path string) (*excelize.File, error) {
	// A workbook leaves the form of a short date to each reader's locale, and 11-09-89 could mean anything.
	return excelize.OpenFile(path, excelize.Options{UnzipSizeLimit: maxUnpackedBytes, ShortDatePattern: "yyyy-mm-dd"})
}

// Sheets names a workbook's sheets. Any other file has none.
func Sheets(path string) []string {
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".xlsx" && extension != ".xlsm" {
		return nil
	}
	book, err := openWorkbook(path)
	if err != nil {
		return nil
	}
	defer func() { _ = book.Close() }()
	return book.GetSheetList()
}
