package llvm

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

// attachments are what the metadata on an instruction promises.
type attachments struct {
	value   valueFacts
	class   *sem.AccessClass
	callees []string
	inexact bool   // its floats may be rounded otherwise
	unshown bool   // it has a promise about its value that the dump does not spell out
	unknown string // a kind that is in no table
}

var (
	attachmentText = lazy.Regexp(`, *(![\w.\-]+) +(!\d+|!\{[^}]*\})?`)
	nodeItem       = lazy.Regexp(`!"(?:[^"])*"|!\d+|i\d+ +-?\d+|@[\w.$\-]+`)
)

// attachmentsOf reads the metadata of an instruction. alone says that it was
// printed without its module, so that its numbers mean nothing there.
func (s *semantics) attachmentsOf(f *form, alone bool) *attachments {
	key := formKey{f, alone}
	if a := s.attached[key]; a != nil {
		return a
	}
	a := new(attachments)
	s.attached[key] = a
	var class sem.AccessClass
	var classKey string
	for _, match := range attachmentText().FindAllStringSubmatch(f.text[f.attached:], -1) {
		kind, node := match[1], match[2]
		if !modelledMetadata[kind] {
			if !isKnownMetadata(kind) {
				a.unknown = kind
			}
			continue
		}
		shown := !alone && s.isShown(node)
		switch kind {
		case "!tbaa", "!tbaa.struct", "!alias.scope", "!noalias", "!invariant.load":
			classKey += kind + node
			s.addToClass(&class, kind, node, shown)
		default:
			a.add(kind, s.items(node), shown)
		}
	}
	if classKey != "" {
		if alone {
			classKey += " alone"
		}
		if s.classes[classKey] == nil {
			s.classes[classKey] = &class
		}
		a.class = s.classes[classKey]
	}
	return a
}

func (a *attachments) add(kind string, items []string, shown bool) {
	numbers := integersIn(strings.Join(items, " "))
	switch v := &a.value; {
	case kind == "!nonnull":
		v.nonNull = true
	case kind == "!noundef":
		v.noUndef = true
	case kind == "!fpmath":
		a.inexact = true
	case kind == "!callees":
		if shown {
			a.callees = items
		}
	case !shown || len(numbers) == 0:
		a.unshown = true
	case kind == "!range":
		v.bounds = numbers
	default:
		v.add(attribute{kind[1:], numbers[0]})
	}
}

func (s *semantics) addToClass(class *sem.AccessClass, kind, node string, shown bool) {
	switch {
	case kind == "!invariant.load":
		class.Invariant = true
	case !shown:
		class.Unknown += kind + node
	case kind == "!tbaa.struct":
		class.Fields = s.copiedFields(node)
	case kind == "!alias.scope":
		class.Scopes = s.scopes(node)
	case kind == "!noalias":
		class.NoAlias = s.scopes(node)
	default:
		var immutable bool
		class.Type, immutable = s.typeTag(node)
		class.Invariant = class.Invariant || immutable
		if class.Type == nil {
			class.Unknown += kind + node
		}
	}
}

// readNodes returns the text of each numbered node.
func (s *semantics) readNodes() map[string]string {
	nodes := map[string]string{}
	for _, decl := range s.m.Decls {
		if node := formOf(decl.Instr); node.name == "metadata" {
			name, text, _ := strings.Cut(node.text, "=")
			nodes[strings.TrimSpace(name)] = text
		}
	}
	return nodes
}

func (s *semantics) isShown(node string) bool {
	return strings.HasPrefix(node, "!{") || s.nodes()[node] != ""
}

// items returns the strings, nodes, integers and globals in a node.
func (s *semantics) items(node string) []string {
	if !strings.HasPrefix(node, "!{") {
		node = s.nodes()[node]
	}
	return nodeItem().FindAllString(node, -1)
}

func isNode(item string) bool { return len(item) > 1 && item[0] == '!' && isDigit(item[1]) }

func integerItem(item string) int64 { return number(item[strings.IndexByte(item, ' ')+1:]) }

// scopes reads a list of scopes, each of which names its domain second.
func (s *semantics) scopes(list string) (scopes []sem.Scope) {
	for _, scope := range s.items(list) {
		if items := s.items(scope); isNode(scope) && len(items) > 1 {
			scopes = append(scopes, sem.Scope{ID: int32(number(scope[1:])), Domain: int32(number(items[1][1:]))})
		}
	}
	return scopes
}

// copiedFields reads the offset, the size and the access tag of each field of a copy.
func (s *semantics) copiedFields(node string) (fields []sem.AccessField) {
	for items := s.items(node); len(items) >= 3; items = items[3:] {
		class := new(sem.AccessClass)
		s.addToClass(class, "!tbaa", items[2], true)
		fields = append(fields, sem.AccessField{Offset: integerItem(items[0]), Size: integerItem(items[1]),
			Class: class})
	}
	return fields
}

// typeTag reads an access tag: its base type, its own type and its offset. It
// returns nil for the other formats of TBAA.
func (s *semantics) typeTag(node string) (tag *sem.TypeTag, immutable bool) {
	items := s.items(node)
	if len(items) < 3 || !isNode(items[0]) || !isNode(items[1]) {
		return nil, false
	}
	if base := s.items(items[0]); len(base) > 0 && isNode(base[0]) {
		return nil, false
	}
	tag = &sem.TypeTag{Base: s.typeNode(items[0], 0), Access: s.typeNode(items[1], 0), Offset: integerItem(items[2])}
	return tag, len(items) > 3 && integerItem(items[3]) != 0
}

// typeNode reads a type: its name, and then each field's type and offset.
func (s *semantics) typeNode(name string, depth int) *sem.TypeNode {
	if s.typeNodes[name] == nil {
		t := new(sem.TypeNode)
		s.typeNodes[name] = t
		items := s.items(name)
		for i := 1; i < len(items) && isNode(items[i]) && depth < maxNesting; i += 2 {
			field := sem.TypeField{Type: s.typeNode(items[i], depth+1)}
			if i+1 < len(items) {
				field.Offset = integerItem(items[i+1])
			}
			t.Fields = append(t.Fields, field)
		}
	}
	return s.typeNodes[name]
}

// constrain returns the result of an instruction under what its metadata promises.
func (a *attachments) constrain(b *sem.Builder, v sem.Value) sem.Value {
	if a.unshown {
		v = sem.Map(v, func(x sem.Reg) sem.Reg {
			if b.Scalar(x) == sem.I8 { // the range of a byte is that of a Boolean or an enumeration
				return b.Select(b.Compare(sem.Greater, x, b.Like(x, 1)), b.Suspect(x), x)
			}
			return b.Suspect(x)
		})
	}
	return a.value.constrain(b, v)
}
