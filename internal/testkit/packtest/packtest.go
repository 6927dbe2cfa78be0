// Package packtest makes seeded and hostile values for the tests of the formats.
package packtest

import (
	"bytes"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
)

// Seeds runs check with n sources of random numbers, and names the one that fails.
func Seeds(t *testing.T, n uint64, check func(Rand)) {
	t.Helper()
	var seed uint64
	defer func() {
		if t.Failed() {
			t.Logf("seed %d", seed)
		}
	}()
	for ; seed < n; seed++ {
		if check(Rand{rand.New(rand.NewPCG(seed, 1))}); t.Failed() {
			return
		}
	}
}

// Rand favours the values at which an encoding changes form.
type Rand struct{ *rand.Rand }

// Pick returns one of the choices.
func Pick[T any](r Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Whole returns a number of any width, often next to a power of two.
func (r Rand) Whole() int64 {
	if r.IntN(2) == 0 {
		return int64(r.Uint64()) >> r.IntN(64)
	}
	return Pick[int64](r, 1, -1)<<r.IntN(64) + r.Int64N(3) - 1
}

// Number returns any float but a NaN, which equals nothing.
func (r Rand) Number() float64 {
	v := Pick(r, math.Float64frombits(r.Uint64()), float64(r.Float32()), float64(r.Whole()), r.NormFloat64()*1000,
		Pick(r, 0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.MaxFloat64, math.SmallestNonzeroFloat64, 1e15, 1e21))
	if math.IsNaN(v) {
		return 0.1
	}
	return v
}

// Text returns a string that may be empty, long, unprintable or not UTF-8.
func (r Rand) Text() string {
	if r.IntN(20) == 0 {
		return strings.Repeat("x", Pick(r, 31, 32, 255, 256))
	}
	var b strings.Builder
	for range r.IntN(3) {
		b.WriteString(Pick(r, "Gold", "a", "-1", "é", "世界", "🐺", `"`, `\`, "/", "{[,", "\n", "\x00", "\x1b[2J", "\u202e", "\ufffd", "\xff",
			"$id", "$item", "$map", "$version"))
	}
	return b.String()
}

// Blob returns a few bytes, or none.
func (r Rand) Blob() []byte {
	b := make([]byte, Pick(r, 0, 1, 16, 255, 256))
	for i := range b {
		b[i] = byte(r.Uint32())
	}
	return b
}

// Value returns nil, a bool, int64, uint64 past int64, float64, string, []byte,
// []any or map[string]any, nested up to a depth.
func (r Rand) Value(depth int) any {
	if depth == 0 || r.IntN(3) == 0 {
		return Pick[any](r, nil, r.IntN(2) == 0, r.Whole(), r.Uint64()|1<<63, r.Number(), r.Text(), r.Blob())
	}
	list := make([]any, Pick(r, 0, 1, 2, 3, 3, 15, 16))
	for i := range list {
		list[i] = r.Value(r.IntN(depth))
	}
	if r.IntN(2) == 0 {
		return list
	}
	m := make(map[string]any)
	for _, v := range list {
		m[r.Text()] = v
	}
	return m
}

// Nest returns nil inside n lists.
func Nest(n int) []byte { return append(bytes.Repeat([]byte{0x91}, n), 0xc0) }

// Liars returns values whose heads promise gigabytes that do not follow.
func Liars() (values [][]byte) {
	for _, code := range []byte{0xc6, 0xc9, 0xdb, 0xdd, 0xdf} {
		values = append(values, []byte{code, 0x7f, 0xff, 0xff, 0xff}, []byte{code, 0xff, 0xff, 0xff, 0xff, 2, 0})
	}
	return values
}

// Allocated returns the bytes that the process allocates while work runs.
func Allocated(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}
