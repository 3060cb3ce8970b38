package pages

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/a-h/templ"
	lru "github.com/hashicorp/golang-lru/v2"
)

// drawnParts holds the parts of boards that were drawn last, each about 100 KB.
var drawnParts, _ = lru.New[string, func() (string, error)](64)

// remembered draws a part of a board once for all readers, until the board changes.
// The part must not depend on who reads it.
func (v TaskView) remembered(f Frame, name string, part templ.Component) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		key := fmt.Sprintln(name, v.Version.ID, v.Version.Sequence, v.Version.Direction, v.Task.Metric, v.Board.Kind, v.Board.AgainstLeader, f.URL.RawQuery)
		draw := sync.OnceValues(func() (string, error) {
			var html strings.Builder
			err := part.Render(context.WithoutCancel(ctx), &html)
			return html.String(), err
		})
		if known, found, _ := drawnParts.PeekOrAdd(key, draw); found {
			draw = known
		}
		html, err := draw()
		if err == nil {
			_, err = io.WriteString(w, html)
		}
		return err
	})
}
