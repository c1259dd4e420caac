package interp

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// An access is some bytes of a page that the accesses of one class have touched in one call.
type access struct {
	class         *sem.AccessClass
	read, written uint64
}

type pageOf struct {
	object uint32
	start  int64
}

// auditRange is auditClass for an access of any size.
func (l *lane) auditRange(f *frame, class *sem.AccessClass, o *Object, offset, size int64, write bool) {
	for at := offset; at < offset+size; at = at&^(pageSize-1) + pageSize {
		l.auditClass(f, class, o, at, offset+size-at, write)
	}
	n := len(class.Fields)
	if n == 0 || size < class.Fields[n-1].Offset+class.Fields[n-1].Size { // it is only a piece of the copy
		return
	}
	for _, field := range class.Fields {
		l.auditRange(f, field.Class, o, offset+field.Offset, min(field.Size, size), write)
	}
}

// auditClass checks an access against the promises of the others in its call.
//
// It errs on the side of finding a fault: a program may reuse memory for another
// type. So such a fault excuses the compiler, and never accuses it.
func (l *lane) auditClass(f *frame, class *sem.AccessClass, o *Object, offset, size int64, write bool) {
	f = l.auditedFrame(f)
	if class.Unknown != "" {
		l.loseTrack()
	}
	key := pageOf{o.ID, offset &^ (pageSize - 1)}
	span := spanOf(offset-key.start, offset+size-key.start)
	if class.Invariant {
		if p := o.existing(offset >> 6); o.layers != nil || o.IsNamed() && p != nil && p.written&span != 0 {
			l.tolerate("it writes memory that was promised to be invariant")
		}
		o.invariant, o.watched = true, true
	}
	if f.accesses == nil {
		f.accesses = map[pageOf][]access{}
	}
	others := f.accesses[key]
	own := slices.IndexFunc(others, func(a access) bool { return a.class == class })
	if own < 0 {
		own, others = len(others), append(others, access{class: class})
		f.accesses[key] = others
	}
	for _, a := range others {
		conflicts := a.written
		if write {
			conflicts |= a.read
		}
		if span&conflicts != 0 && class.Excludes(a.class) {
			l.tolerate("two accesses overlap whose types or scopes promise that they do not")
		}
	}
	if write {
		others[own].written |= span
	} else {
		others[own].read |= span
	}
}

// auditedFrame returns the frame that remembers the accesses of a call.
func (l *lane) auditedFrame(f *frame) *frame {
	if l.Wary {
		return &l.frames[0]
	}
	return f
}

// loseTrack notes that the audit may have missed a broken promise about aliasing.
func (l *lane) loseTrack() {
	if l.Wary {
		l.tolerate("it makes promises about aliasing that cannot be checked")
	}
}

// beginScope forgets the accesses that a new instance of a scope does not bind.
func (f *frame) beginScope(id int32) {
	names := func(s sem.Scope) bool { return s.ID == id }
	for key, all := range f.accesses {
		f.accesses[key] = slices.DeleteFunc(all, func(a access) bool {
			return slices.ContainsFunc(a.class.Scopes, names) || slices.ContainsFunc(a.class.NoAlias, names)
		})
	}
}

func (f *frame) forgetAccesses(o *Object) {
	for key := range f.accesses {
		if key.object == o.ID {
			delete(f.accesses, key)
		}
	}
}
