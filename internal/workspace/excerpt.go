package workspace

import (
	"os"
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
	text, start := make([]byte, min(limit, info.Size())), int64(0)
	if fromEnd {
		start = info.Size() - int64(len(text))
	}
	n, _ := file.ReadAt(text, start)
	return Excerpt{string(text[:n]), info.Size()}
}

// LastLine returns a file's last line that is not blank, which is where programs say why they failed.
func LastLine(path string) string {
	text := strings.TrimSpace(Tail(path, 2048).Text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}
