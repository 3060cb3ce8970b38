package markdown

import (
	"io"
	"net/url"
	"path"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// anchorPrefix keeps a README's ids from taking those of the page around it.
const anchorPrefix = "readme-"

// Place is where a README lies, and how to reach the files beside it. Their paths start at the top of the repository.
type Place struct {
	Folder      string
	Page, Image func(file string) string
}

// Images lists the files of its repository that a README shows.
func Images(readme, folder string) (files []string) {
	HTML(readme, Place{Folder: folder, Page: path.Clean, Image: func(file string) string {
		files = append(files, file)
		return file
	}})
	return files
}

// anchors names headings as GitHub does, so that a README's own links find them.
type anchors map[string]int

func (used anchors) of(heading string) string {
	name := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			return unicode.ToLower(r)
		default:
			return -1
		}
	}, heading)
	used[name]++
	if used[name] > 1 {
		return name + "-" + strconv.Itoa(used[name]-1)
	}
	return name
}

// relink works on the HTML, as a README may write its images and links in either language.
func (p Place) relink(sanitised io.Reader) string {
	var out strings.Builder
	for tokens := html.NewTokenizer(sanitised); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		for i, attribute := range token.Attr {
			switch attribute.Key {
			case "id", "name":
				token.Attr[i].Val = anchorPrefix + strings.ToLower(attribute.Val)
			case "href":
				token.Attr[i].Val = p.address(attribute.Val, p.Page)
			case "src":
				token.Attr[i].Val = p.address(attribute.Val, p.Image)
			}
		}
		if token.Data == "input" && token.Type != html.TextToken { // which can only be a task list's box
			token.Attr = append(token.Attr, html.Attribute{Key: "type", Val: "checkbox"}, html.Attribute{Key: "disabled"})
		}
		out.WriteString(token.String())
	}
	return out.String()
}

func (p Place) address(written string, of func(file string) string) string {
	target, err := url.Parse(written)
	switch {
	case err != nil || target.Scheme != "" || target.Host != "":
		return written
	case target.Path == "":
		return "#" + anchorPrefix + strings.ToLower(target.Fragment)
	case path.IsAbs(target.Path):
		return of(path.Clean(target.Path)[1:])
	default:
		return of(path.Join("/", p.Folder, target.Path)[1:])
	}
}
