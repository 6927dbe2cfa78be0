// Package agenda is a queue of things by the tick at which each is due, which can change.
package agenda

import "math"

// Never is later than any tick.
const Never = math.MaxInt64

// Place is where an entry is in its Queue. The zero Place is in none.
type Place struct{ index int32 } // one more than its index in the heap

// Queue is a heap with four children to a node, which halves the cache misses of a large one. The zero Queue is empty.
type Queue[T any] struct{ heap []entry[T] }

type entry[T any] struct {
	due   int64
	place *Place
	value T
}

// Len returns the number of entries.
func (q *Queue[T]) Len() int { return len(q.heap) }

// Due returns the earliest tick, or Never.
func (q *Queue[T]) Due() int64 {
	if len(q.heap) == 0 {
		return Never
	}
	return q.heap[0].due
}

// First returns the value that is due earliest. There must be one.
func (q *Queue[T]) First() T { return q.heap[0].value }

// Set adds a value, or changes its tick. The Queue keeps p up to date until Remove.
func (q *Queue[T]) Set(p *Place, value T, due int64) {
	if p.index == 0 {
		q.heap = append(q.heap, entry[T]{})
		p.index = int32(len(q.heap))
	}
	q.settle(int(p.index-1), entry[T]{due, p, value})
}

// Remove takes an entry out, if it is in.
func (q *Queue[T]) Remove(p *Place) {
	if p.index == 0 {
		return
	}
	hole, end := int(p.index-1), len(q.heap)-1
	last := q.heap[end]
	p.index, q.heap[end] = 0, entry[T]{}
	q.heap = q.heap[:end]
	if hole < end {
		q.settle(hole, last)
	}
}

// settle puts e into the hole at i, or as far above or below it as it belongs.
func (q *Queue[T]) settle(i int, e entry[T]) {
	const fan = 4
	for i > 0 && e.due < q.heap[(i-1)/fan].due {
		q.put(i, q.heap[(i-1)/fan])
		i = (i - 1) / fan
	}
	for {
		least, due := i, e.due
		for child := fan*i + 1; child <= fan*i+fan && child < len(q.heap); child++ {
			if q.heap[child].due < due {
				least, due = child, q.heap[child].due
			}
		}
		if least == i {
			break
		}
		q.put(i, q.heap[least])
		i = least
	}
	q.put(i, e)
}

func (q *Queue[T]) put(i int, e entry[T]) { q.heap[i], e.place.index = e, int32(i+1) }
