package widget

import (
	"image"
	"slices"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/sahilm/fuzzy"

	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A Dialog is a box over the screen with up to three parts: text to read, a
// field to type in, and items to choose from.
type Dialog struct {
	Title string
	Text  []theme.Line // paragraphs
	Field *Field
	Items []Item
	Empty string // stands in place of the items if there are none
	Wide  bool
	Hang  int // the indent of a paragraph after its first line

	Typed  func(text string) // is told of each change to the field
	Submit func(text string) // takes the field when no item is chosen

	list List // over the items, or if there are none, over the text
}

// An Item is one choice. Its name is what a picker searches.
type Item struct {
	Name   string
	Detail theme.Line
	Key    string // if set, typing it chooses the item
	Do     func()
}

// A Field is a line of text being edited.
type Field struct{ input textinput.Model }

// NewField returns a field that holds some text, with the cursor at its end.
func NewField(text string) *Field {
	f := &Field{textinput.New()}
	f.input.Cursor.SetMode(cursor.CursorStatic)
	f.input.KeyMap.Paste.Unbind() // the terminal pastes
	f.input.Focus()
	f.input.SetValue(text)
	return f
}

// Text returns what the field holds.
func (f *Field) Text() string { return f.input.Value() }

func (f *Field) line(width int) theme.Line {
	text, at := []rune(f.Text()+" "), f.input.Position()
	line := theme.Text("› ", theme.Focus).Add(string(text[:at]), theme.Plain).Add(string(text[at]), theme.Selected)
	from := max(line.Width()-width, 0)
	return line.Add(string(text[at+1:]), theme.Plain).Cut(from, from+width)
}

// NewPicker returns a dialog whose items narrow, by fuzzy search, as the user types.
func NewPicker(title string, items []Item) *Dialog {
	d := &Dialog{Title: title, Field: NewField(""), Items: items, Empty: "Nothing matches."}
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.Name
	}
	d.Typed = func(query string) {
		if query == "" {
			d.SetItems(items)
			return
		}
		var found []Item
		for _, m := range fuzzy.Find(query, names) {
			found = append(found, items[m.Index])
			if m.Str == query {
				found[0], found[len(found)-1] = found[len(found)-1], found[0]
			}
		}
		d.SetItems(found)
	}
	return d
}

// SetItems replaces the items, and puts the cursor on the first.
func (d *Dialog) SetItems(items []Item) { d.Items, d.list = items, List{} }

// Point puts the cursor on an item.
func (d *Dialog) Point(i int) { d.list.Cursor = i }

// Move moves the cursor, or scrolls the text if there are no items.
func (d *Dialog) Move(by int) {
	if len(d.Items) > 0 {
		d.list.Move(by, len(d.Items))
	} else {
		d.list.Top += by
	}
}

// Key handles a key. If that ends the dialog, it returns what to do then.
func (d *Dialog) Key(k tea.KeyMsg) (do func()) {
	const page = 10
	moves := map[string]int{
		"up": -1, "ctrl+p": -1, "shift+tab": -1, "pgup": -page,
		"down": 1, "ctrl+n": 1, "tab": 1, "pgdown": page,
	}
	name := k.String()
	if d.Field == nil {
		moves["k"], moves["j"], moves[" "] = -1, 1, page
	}
	shortcut := slices.IndexFunc(d.Items, func(item Item) bool { return item.Key == name })
	switch {
	case name == "esc", d.Field == nil && (name == "q" || name == "?"):
		return func() {}
	case moves[name] != 0:
		d.Move(moves[name])
	case shortcut >= 0:
		return d.Items[shortcut].Do
	case name == "enter":
		return d.chosen()
	case d.Field != nil:
		before := d.Field.Text()
		d.Field.input, _ = d.Field.input.Update(k)
		if d.Typed != nil && d.Field.Text() != before {
			d.Typed(d.Field.Text())
		}
	}
	return nil
}

func (d *Dialog) chosen() func() {
	switch {
	case len(d.Items) > 0:
		return d.Items[max(d.list.Cursor, 0)].Do
	case d.Field == nil:
		return func() {}
	case d.Submit != nil:
		return func() { d.Submit(d.Field.Text()) }
	}
	return nil
}

// A dialogLayout is where the parts of a dialog go on one screen.
type dialogLayout struct {
	box  image.Rectangle
	head []theme.Line // stays put
	body []theme.Line // scrolls, if there are no items
	rows int          // under the head
}

// arrange places the dialog. One with a field hangs from a fixed row, so that
// it holds still while its items come and go.
func (d *Dialog) arrange(screen image.Point) dialogLayout {
	width := min(screen.X, 80)
	if d.Wide {
		width = min(screen.X, 118)
	}
	var l dialogLayout
	for _, paragraph := range d.Text {
		lead := paragraph.Cut(0, d.Hang)
		for _, line := range paragraph.Cut(d.Hang, paragraph.Width()).Wrap(max(width-4-d.Hang, 1)) {
			l.head, lead = append(l.head, slices.Concat(lead, line)), theme.Line{}.Pad(d.Hang)
		}
	}
	if len(l.head) > 0 && (d.Field != nil || len(d.Items) > 0) {
		l.head = append(l.head, nil)
	}
	switch {
	case d.Field != nil:
		l.head = append(l.head, d.Field.line(width-4))
	case len(d.Items) == 0:
		l.head, l.body = nil, l.head
	}
	if len(d.Items) == 0 && d.Empty != "" {
		l.body = append(l.body, theme.Text(d.Empty, theme.Dim).Wrap(max(width-4, 1))...)
	}
	room := max(screen.Y-4, 1)
	l.head = l.head[max(len(l.head)-(room-min(len(d.Items), room/2)), 0):]
	l.rows = min(len(d.Items)+len(l.body), room-len(l.head))
	size := image.Pt(width, len(l.head)+l.rows+2)
	at := image.Pt((screen.X-width)/2, max((screen.Y-size.Y)/3, min(screen.Y/5, 1)))
	if d.Typed != nil {
		at.Y = min(screen.Y/5, 1)
	}
	l.box = image.Rectangle{at, at.Add(size)}
	return l
}

// Settle scrolls the dialog to fit a screen. Call it after each change.
func (d *Dialog) Settle(screen image.Point) {
	if l := d.arrange(screen); len(d.Items) > 0 {
		d.list.Scroll(len(d.Items), l.rows)
	} else {
		d.list.Top = max(min(d.list.Top, len(l.body)-l.rows), 0)
	}
}

// Click handles a click as Key does a key. One outside the dialog ends it.
func (d *Dialog) Click(p, screen image.Point) (do func()) {
	l := d.arrange(screen)
	if !p.In(l.box) {
		return func() {}
	}
	if row := p.Y - l.box.Min.Y - 1 - len(l.head); 0 <= row && row < l.rows && len(d.Items) > 0 {
		return d.Items[d.list.Top+row].Do
	}
	return nil
}

// Over returns a screen, whose lines are all as wide as it, dimmed and with
// the dialog on top.
func (d *Dialog) Over(lines []theme.Line, screen image.Point) []theme.Line {
	l := d.arrange(screen)
	inner, n := l.box.Dx()-4, len(d.Items)+len(l.body)
	column := 0
	for _, item := range d.Items[min(d.list.Top, len(d.Items)):min(d.list.Top+max(l.rows, 200), len(d.Items))] {
		column = max(column, min(theme.Width(item.Name), inner*2/5))
	}
	content := slices.Concat(l.head, d.list.Lines(n, l.rows, func(i int) theme.Line {
		if len(d.Items) == 0 {
			return l.body[i]
		}
		return d.itemLine(i, column, inner)
	}))
	for i, line := range content {
		content[i] = slices.Concat(theme.Text(" ", theme.Plain), line.Clip(inner))
	}
	box := Frame(l.box.Dx(), Panel{
		Title: theme.Text(d.Title, theme.Title), Lines: content, Foot: Position(d.list.Top, l.rows, n),
		Height: len(content), Focused: true,
	})
	out := make([]theme.Line, len(lines))
	for y, line := range lines {
		out[y] = line.Styled(theme.Dim)
		if l.box.Min.Y <= y && y < l.box.Max.Y {
			out[y] = slices.Concat(out[y].Cut(0, l.box.Min.X), box[y-l.box.Min.Y], out[y].Cut(l.box.Max.X, screen.X))
		}
	}
	return out
}

func (d *Dialog) itemLine(i, column, width int) theme.Line {
	item := d.Items[i]
	line := theme.Text(item.Name, theme.Plain)
	if item.Detail != nil {
		line = slices.Concat(line.Fit(column).Add("  ", theme.Plain), item.Detail)
	}
	if item.Key != "" {
		line = slices.Concat(theme.Text(item.Key+"  ", theme.Focus), line)
	}
	if i == d.list.Cursor {
		return Cursor(line, width)
	}
	return line
}
