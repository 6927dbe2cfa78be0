package netem

import (
	"iter"
	"time"
)

// Queue holds values until they are due. Those due together leave in the order
// they came. It is a binary heap; container/heap would allocate for each value.
type Queue[T any] struct {
	heap []entry[T]
	next uint64
}

type entry[T any] struct {
	at    time.Duration
	order uint64
	value T
}

func (q *Queue[T]) before(i, j int) bool {
	a, b := &q.heap[i], &q.heap[j]
	return a.at < b.at || a.at == b.at && a.order < b.order
}

// Push adds a value that is due at the given time.
func (q *Queue[T]) Push(at time.Duration, value T) {
	q.next++
	q.heap = append(q.heap, entry[T]{at, q.next, value})
	for i := len(q.heap) - 1; i > 0 && q.before(i, (i-1)/2); i = (i - 1) / 2 {
		q.heap[i], q.heap[(i-1)/2] = q.heap[(i-1)/2], q.heap[i]
	}
}

// Due removes and yields, with their times, the values that are due by now. The loop may Push.
func (q *Queue[T]) Due(now time.Duration) iter.Seq2[T, time.Duration] {
	return func(yield func(T, time.Duration) bool) {
		for more := true; more && len(q.heap) > 0 && q.heap[0].at <= now; {
			more = yield(q.pop())
		}
	}
}

func (q *Queue[T]) pop() (T, time.Duration) {
	first, last := q.heap[0], len(q.heap)-1
	q.heap[0], q.heap[last] = q.heap[last], entry[T]{}
	q.heap = q.heap[:last]
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && q.before(child+1, child) {
			child++
		}
		if !q.before(child, i) {
			break
		}
		q.heap[i], q.heap[child] = q.heap[child], q.heap[i]
	}
	return first.value, first.at
}
