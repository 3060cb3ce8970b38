package dataset

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"trapstreet/internal/author/dataset/table"
	"trapstreet/internal/testkit"
)

func TestAWorkbooksTroublesAreNamed(t *testing.T) {
	book, dir := excelize.NewFile(), t.TempDir()
	_, err := book.NewSheet("Quiz")
	testkit.Must(t, errors.Join(err,
		book.SetSheetRow("Sheet1", "A1", &[]string{"Read me first"}),
		book.SetSheetRow("Quiz", "A1", &[]string{"question", "answer", "note"}),
		book.SetSheetRow("Quiz", "A2", &[]string{"one", "1", "#REF!"}),
		book.SetSheetRow("Quiz", "A3", &[]string{"two", "#N/A"}),
		book.SaveAs(filepath.Join(dir, "f.xlsx"))))
	for sheet, want := range map[string]string{"": "--sheet: Sheet1, Quiz", "quiz": "line 3: a cell holds the error #N/A"} {
		im := Import{Sources: []string{filepath.Join(dir, "f.xlsx")}, Settings: Settings{Options: table.Options{Sheet: sheet}}, Dir: filepath.Join(dir, "task")}
		if _, err := im.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("sheet %q gave %v", sheet, err)
		}
	}
}
