package pack

import (
	"fmt"
	"slices"
)

// List reads an array whose values take at least minSize bytes each, so that a
// false length cannot ask for much memory.
func List[T any](r *Reader, minSize int, read func(*Reader) T) []T {
	n := r.Array()
	if n > len(r.Rest())/minSize {
		r.Fail(fmt.Errorf("a list of %d values has only %d bytes", n, len(r.Rest())))
	}
	if n == 0 || r.Err() != nil {
		return nil
	}
	const trusted = 1 << 13 // past this many, room is made only for values that turn up
	list := make([]T, 0, min(n, trusted))
	for len(list) < n && r.Err() == nil {
		if len(list) == cap(list) {
			list = slices.Grow(list, min(n-len(list), 7*len(list)))
		}
		list = append(list, read(r))
	}
	return list
}

// AppendList appends an array of values.
func AppendList[T any](b []byte, list []T, appendOne func([]byte, T) []byte) []byte {
	b = Array(b, len(list))
	for _, v := range list {
		b = appendOne(b, v)
	}
	return b
}
