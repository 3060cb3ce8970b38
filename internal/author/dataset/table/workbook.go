package table

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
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
	return readSheet(book, sheets[i], emit)
}

// readSheet gives cells as the sheet shows them. Their stored values tell what a format hides.
func readSheet(book *excelize.File, sheet string, emit func(Row) bool) error {
	shown, errShown := book.Rows(sheet)
	stored, errStored := book.Rows(sheet)
	if err := cmp.Or(errShown, errStored); err != nil {
		return err
	}
	defer func() { _, _ = shown.Close(), stored.Close() }()
	for line := 1; shown.Next() && stored.Next(); line++ {
		cells, errShown := shown.Columns()
		values, errStored := stored.Columns(excelize.Options{RawCellValue: true})
		if err := cmp.Or(errShown, errStored); err != nil {
			return err
		}
		row := Row{Line: line, Cells: cells}
		for i := range min(len(cells), len(values)) {
			cells[i] = withItsSign(cells[i], values[i])
			if slices.Contains(formulaErrors, values[i]) {
				row.Faulty = append(row.Faulty, i)
			}
		}
		if !emit(row) {
			return nil
		}
	}
	return shown.Error()
}

var formulaErrors = []string{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}

// withItsSign restores the minus that a format shows as red, or as brackets.
func withItsSign(shown, stored string) string {
	if number, err := strconv.ParseFloat(stored, 64); err != nil || number >= 0 || strings.ContainsAny(shown, "-−") {
		return shown
	}
	return "-" + strings.TrimSpace(strings.NewReplacer("(", "", ")", "").Replace(shown))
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
