package config

import "bytes"

// overlongList finds a list with more than most items, and returns its line, or 0. The YAML
// library takes a hundred times a list's size to read it and cannot be stopped part way, so this
// goes by a list's dashes and commas alone.
func overlongList(text []byte, most int) (line int) {
	if bytes.Count(text, []byte(","))+bytes.Count(text, []byte("-")) < most {
		return 0
	}
	type list struct{ line, indent, items int }
	var block, flow []list
	number := 0
	for row := range bytes.Lines(text) {
		number++
		rest := bytes.TrimLeft(row, " ")
		if len(flow) == 0 && len(bytes.TrimSpace(rest)) > 0 && rest[0] != '#' {
			indent := len(row) - len(rest)
			isItem := rest[0] == '-' && (len(rest) == 1 || isSpace(rest[1]))
			for len(block) > 0 && (block[len(block)-1].indent > indent || block[len(block)-1].indent == indent && !isItem) {
				block = block[:len(block)-1]
			}
			if isItem && (len(block) == 0 || block[len(block)-1].indent < indent) {
				block = append(block, list{line: number, indent: indent})
			}
			if isItem {
				block[len(block)-1].items++
				if block[len(block)-1].items > most {
					return block[len(block)-1].line
				}
			}
		}
		// Brackets and quotes count only where a value starts.
		starts, quote := true, byte(0)
		for i, c := range rest {
			switch last := len(flow) - 1; {
			case quote != 0:
				if c == quote && rest[i-1] != '\\' {
					quote = 0
				}
			case c == '#' && (i == 0 || isSpace(rest[i-1])):
				quote = '\n'
			case isSpace(c):
			case starts && (c == '"' || c == '\''):
				quote, starts = c, false
			case starts && (c == '[' || c == '{') && len(flow) < deepestList:
				flow = append(flow, list{line: number, items: 1})
			case last >= 0 && (c == ']' || c == '}'):
				flow, starts = flow[:last], false
			case last >= 0 && c == ',':
				starts = true
				if flow[last].items > most { // the last comma may have nothing after it
					return flow[last].line
				}
				flow[last].items++
			default:
				starts = c == ':' || c == '-' && starts || isAnchor(rest[:i+1])
			}
		}
	}
	return 0
}

// deepestList is beyond what the YAML library reads.
const deepestList = 20_000

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

// isAnchor reports whether a text ends within a short word that starts with &, after which the value starts.
func isAnchor(text []byte) bool {
	text = text[max(len(text)-64, 0):]
	word := text[bytes.LastIndexAny(text, " \t[{,")+1:]
	return len(word) > 0 && word[0] == '&'
}
