package sem

import "slices"

// An AccessClass holds what a load or a store promises about the other accesses
// to the same bytes in the same call.
type AccessClass struct {
	Type      *TypeTag
	Scopes    []Scope // that it is in
	NoAlias   []Scope // whose accesses it does not overlap
	Invariant bool    // nothing ever changes the bytes
	// Fields holds what a copy promises of its parts.
	Fields []AccessField
	// Unknown stands for promises that a dump does not spell out. Two accesses
	// with different ones may have promised anything.
	Unknown string
}

// An AccessField is a range of a copy that has a class of its own.
type AccessField struct {
	Offset, Size int64
	Class        *AccessClass
}

// A Scope is a set of accesses. Those of one domain are judged together.
type Scope struct{ ID, Domain int32 }

// A TypeTag says that an access is to a part of an object of some type.
type TypeTag struct {
	Base, Access *TypeNode
	Offset       int64
}

// A TypeNode is a type, for the purpose of aliasing. A scalar type has its more
// general type as its one field, and the root has none.
type TypeNode struct{ Fields []TypeField }

// A TypeField is a member of a TypeNode.
type TypeField struct {
	Offset int64
	Type   *TypeNode
}

// maxTypeDepth bounds walks over types, which in a broken module may have cycles.
const maxTypeDepth = 64

// Excludes reports whether two accesses have promised not to touch the same bytes.
func (c *AccessClass) Excludes(d *AccessClass) bool {
	if c.Unknown != "" && d.Unknown != "" && c.Unknown != d.Unknown {
		return true
	}
	if c.Type != nil && d.Type != nil && !c.Type.mayAlias(d.Type) {
		return true
	}
	return covers(c.NoAlias, d.Scopes) || covers(d.NoAlias, c.Scopes)
}

// covers reports whether, in some domain, all of an access's scopes are excluded.
func covers(excluded, scopes []Scope) bool {
	return slices.ContainsFunc(scopes, func(s Scope) bool {
		return !slices.ContainsFunc(scopes, func(t Scope) bool {
			return t.Domain == s.Domain && !slices.Contains(excluded, t)
		})
	})
}

// mayAlias holds if the tags have different roots, or one lies on the other's
// path from its base type to the root.
func (t *TypeTag) mayAlias(u *TypeTag) bool {
	tRoot, tFound := t.walk(u)
	uRoot, uFound := u.walk(t)
	return tFound || uFound || tRoot != uRoot
}

// walk follows t from its base type to the root, and reports whether it passes u.
func (t *TypeTag) walk(u *TypeTag) (root *TypeNode, found bool) {
	node, offset := t.Base, t.Offset
	for range maxTypeDepth {
		found = found || node == u.Base && (offset == u.Offset || u.Access == u.Base)
		i := len(node.Fields) - 1
		for i > 0 && node.Fields[i].Offset > offset {
			i--
		}
		if i < 0 {
			break
		}
		offset -= node.Fields[i].Offset
		node = node.Fields[i].Type
	}
	return node, found
}
