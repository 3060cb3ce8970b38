package workspace

import (
	"os"
	"slices"
	"strings"
)

// Excerpt is a part of a file.
type Excerpt struct {
	Text string
	// Size is that of the whole file.
	Size int64
}

// Partial reports whether the file has more than the excerpt.
func (e Excerpt) Partial() bool { return e.Size > int64(len(e.Text)) }

// Head reads at most limit bytes from the start of a file. A missing file is empty.
func Head(path string, limit int64) Excerpt { return excerpt(path, limit, false) }

// Tail reads at most limit bytes from the end of a file. A missing file is empty.
func Tail(path string, limit int64) Excerpt { return excerpt(path, limit, true) }

func excerpt(path string, limit int64, fromEnd bool) Excerpt {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return Excerpt{}
	}
	file, err := os.Open(path)
	if err != nil {
		return Excerpt{}
	}
	defer file.Close()
	text := make([]byte, min(limit, info.Size()))
	start := int64(0)
	if fromEnd {
		start = info.Size() - int64(len(text))
	}
	n, _ := file.ReadAt(text, start)
	return Excerpt{string(text[:n]), info.Size()}
}

// LastLine returns where programs say why they failed: the last line, less any indented remedy or trace below it.
func LastLine(path string) string {
	lines := strings.Split(strings.TrimSpace(Tail(path, 2048).Text), "\n")
	for _, line := range slices.Backward(lines[1:]) {
		if strings.TrimLeft(line, " \t\r") == line && line != "" {
			return strings.TrimSpace(line)
		}
	}
	return strings.TrimSpace(lines[0])
}
