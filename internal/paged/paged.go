// Package paged provides an array that grows without moving, so that growth
// never costs a frame a large copy and pointers into it stay good.
package paged

import (
	"slices"
	"unsafe"
)

const pageSize = 256

// Array is an endless array of zero values, allocated a page at a time.
type Array[T any] struct{ pages []*[pageSize]T }

// At returns the address of element i, allocating up to it if need be.
func (a *Array[T]) At(i uint32) *T {
	for int(i/pageSize) >= len(a.pages) {
		a.pages = append(a.pages, (*[pageSize]T)(Make[T](pageSize)))
	}
	return &a.pages[i/pageSize][i%pageSize]
}

// Make is make for memory that will be read before it is written. If that is new to the process,
// reading it first costs a second page fault, which interrupts every processor. So Make writes to it.
// Without that, loading into fresh memory takes 7% longer.
func Make[T any](n int) []T {
	const systemPage = 4 << 10
	s := make([]T, n)
	for at := uintptr(0); at < uintptr(n)*unsafe.Sizeof(*new(T)); at += systemPage {
		*(*byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), at)) = 0
	}
	return s
}

// Known is At for an element that At has already reached. Without it, a frame of movers takes 10% longer.
func (a *Array[T]) Known(i uint32) *T { return &a.pages[i/pageSize][i%pageSize] }

// Slots hands out small indexes, reusing the ones given back.
type Slots struct {
	free []uint32
	next uint32
}

// Take returns an index that is not in use.
func (s *Slots) Take() uint32 {
	if n := len(s.free); n > 0 {
		i := s.free[n-1]
		s.free = s.free[:n-1]
		return i
	}
	s.next++
	return s.next - 1
}

// Give takes back an index.
func (s *Slots) Give(i uint32) { s.free = append(s.free, i) }

// Limit returns one more than the largest index ever taken.
func (s *Slots) Limit() uint32 { return s.next }

// DropFirst removes the first n elements of a queue, and the room left by a burst.
func DropFirst[T any](queue []T, n int) []T {
	const keptRoom = 1 << 12
	if n == len(queue) && cap(queue) > keptRoom {
		return nil
	}
	return slices.Delete(queue, 0, n)
}
