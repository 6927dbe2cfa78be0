package search

import "math"

// heap gives back numbers by their priorities, lowest first, and then by the numbers themselves.
// Each entry is the bits of a priority, which is not negative, above those of a number.
type heap []uint64

func (h *heap) push(priority float32, number uint32) {
	entry := uint64(math.Float32bits(priority))<<32 | uint64(number)
	*h = append(*h, entry)
	list, i := *h, len(*h)-1
	for ; i > 0 && list[(i-1)/2] > entry; i = (i - 1) / 2 {
		list[i] = list[(i-1)/2]
	}
	list[i] = entry
}

func (h heap) top() uint32 { return uint32(h[0]) }

func (h *heap) pop() {
	list := *h
	n := len(list) - 1
	last, i := list[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && list[child+1] < list[child] {
			child++
		}
		if last <= list[child] {
			break
		}
		list[i], i = list[child], child
	}
	list[i], *h = last, list[:n]
}
