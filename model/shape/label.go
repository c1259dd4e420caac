package shape

import (
	"html"
	"strings"
)

// A label is the text of a node.
type label struct {
	lines []string          // trimmed, and none empty
	ports map[string]string // the text of a record's fields that have a <port>
}

// parseLabel undoes the escapes in the label of the node with an id. The fields
// of a record are lines.
func parseLabel(text, id string, record bool) label {
	var l label
	var line strings.Builder
	var port string
	for ; text != ""; text = text[1:] {
		switch c := text[0]; {
		case c == '\\' && len(text) > 1:
			text = text[1:]
			switch text[0] {
			case 'l', 'n', 'r':
				l.add(&line, &port)
			case 'N':
				line.WriteString(unescapeID(id))
			default:
				line.WriteByte(text[0])
			}
		case c == '\n', record && (c == '|' || c == '{' || c == '}'):
			l.add(&line, &port)
		case record && c == '<':
			name, _, _ := strings.Cut(text[1:], ">")
			port = strings.TrimSpace(name)
			text = text[min(len(name)+1, len(text)-1):]
		default:
			line.WriteByte(c)
		}
	}
	l.add(&line, &port)
	return l
}

// add ends a line or a field, and clears both arguments.
func (l *label) add(line *strings.Builder, port *string) {
	switch text := strings.TrimSpace(html.UnescapeString(line.String())); {
	case *port != "":
		if l.ports == nil {
			l.ports = map[string]string{}
		}
		l.ports[*port] = text
	case text != "":
		l.lines = append(l.lines, text)
	}
	line.Reset()
	*port = ""
}

// fromHTML returns the text of an HTML label as a plain one: breaks and cells
// end lines, and other tags are dropped.
func fromHTML(markup string) string {
	var text strings.Builder
	for rest := markup; rest != ""; {
		var plain, tag string
		plain, rest, _ = strings.Cut(rest, "<")
		tag, rest, _ = strings.Cut(rest, ">")
		text.WriteString(strings.ReplaceAll(plain, `\`, `\\`))
		tag = strings.ToLower(tag)
		if strings.HasPrefix(tag, "br") || tag == "/td" {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// withoutBranch returns the lines of a block from opt -passes=dot-cfg, with
// wrapped lines joined and without the branch, for which the edges stand.
func withoutBranch(lines []string) []string {
	var code []string
	for len(lines) > 0 {
		n := 1
		for n < len(lines) && strings.HasPrefix(lines[n], "...") {
			lines[n] = lines[n][len("..."):]
			n++
		}
		line := strings.Join(lines[:n], "")
		if strings.HasPrefix(line, "br ") || strings.HasPrefix(line, "switch ") {
			break
		}
		code = append(code, line)
		lines = lines[n:]
	}
	return code
}
