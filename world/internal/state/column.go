package state

import (
	"unsafe"

	"github.com/hinterland/hinterland/internal/paged"
)

// pageRows is how many rows a column allocates at a time. They never move.
const pageRows = 256

// column holds one script of every row, and hides its type from the Table.
type column struct {
	scriptType
	pages []unsafe.Pointer
	size  uintptr
}

// scriptType is what cannot be done without knowing a script's type. Each pointer is to a script.
type scriptType interface {
	newPage() unsafe.Pointer
	box(p unsafe.Pointer) any // a *T
	assign(to, from unsafe.Pointer)
	clear(p unsafe.Pointer)
	defaultValue() unsafe.Pointer
}

type typeOf[T any] struct{ defaults T }

func (*typeOf[T]) newPage() unsafe.Pointer        { return unsafe.Pointer(&paged.Make[T](pageRows)[0]) }
func (*typeOf[T]) box(p unsafe.Pointer) any       { return (*T)(p) }
func (*typeOf[T]) assign(to, from unsafe.Pointer) { *(*T)(to) = *(*T)(from) }
func (*typeOf[T]) clear(p unsafe.Pointer)         { *(*T)(p) = *new(T) }
func (t *typeOf[T]) defaultValue() unsafe.Pointer { return unsafe.Pointer(&t.defaults) }

// pointer returns the script of a row that has been reset.
func (c *column) pointer(row uint32) unsafe.Pointer {
	return unsafe.Add(c.pages[row/pageRows], uintptr(row%pageRows)*c.size)
}

// reach is pointer for any row.
func (c *column) reach(row uint32) unsafe.Pointer {
	for int(row/pageRows) >= len(c.pages) {
		c.pages = append(c.pages, c.newPage())
	}
	return c.pointer(row)
}

// reset gives a row a shallow copy of the defaults.
func (c *column) reset(row uint32) unsafe.Pointer {
	p := c.reach(row)
	c.assign(p, c.defaultValue())
	return p
}
