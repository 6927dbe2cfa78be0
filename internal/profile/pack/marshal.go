package pack

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/vmihailenco/msgpack/v5"
)

// Limits of Unmarshal. The library recurses, and allocates a list before it reads one.
const (
	maxDepth    = 32
	maxElements = 1 << 21
)

// Marshal encodes one of the engine's own values with the msgpack library. A struct
// is the list of its exported fields, so their order matters and their names do not.
func Marshal(v any) []byte {
	var b bytes.Buffer
	encoder := msgpack.NewEncoder(&b)
	encoder.UseArrayEncodedStructs(true)
	encoder.UseCompactInts(true)
	if err := encoder.Encode(v); err != nil {
		panic(err) // the type is ours, so this is a bug
	}
	return b.Bytes()
}

// Unmarshal undoes Marshal, into the zero value that v points to. It is safe on any
// input. It refuses trailing bytes, and whatever the library would alter in silence,
// such as 300 in an int8 or nil in a string. v must hold no map or msgpack.RawMessage.
func Unmarshal(data []byte, v any) error {
	data, err := normalize(data)
	if err != nil {
		return err
	}
	if err := msgpack.Unmarshal(data, v); err != nil {
		return err
	}
	again, err := normalize(Marshal(v))
	if err == nil && !bytes.Equal(data, again) {
		err = errors.New("a value is out of range, or of the wrong type")
	}
	return err
}

// UnmarshalList is Unmarshal for a list whose last values are optional. It fills as
// many of the targets, which are pointers, as the list has values, and returns that count.
func UnmarshalList(data []byte, targets ...any) (int, error) {
	r := NewReader(data)
	n := r.Array()
	if n > len(targets) {
		r.Fail(fmt.Errorf("found a list of %d values where one of up to %d should be", n, len(targets)))
	}
	for i := 0; i < n && r.Err() == nil; i++ {
		r.Fail(Unmarshal(r.Raw(), targets[i]))
	}
	return n, r.End()
}

// normalize checks the lengths and depth of one value, and returns it in the one form
// that equal values share: the shortest, with whole floats as integers.
func normalize(data []byte) ([]byte, error) {
	n := normalizer{Reader: NewReader(data), out: make([]byte, 0, len(data))}
	n.value(0)
	return n.out, n.End()
}

type normalizer struct {
	Reader
	out      []byte
	elements uint64
}

func (n *normalizer) value(depth int) {
	t := n.Next()
	n.elements += t.Values()
	switch {
	case depth > maxDepth:
		n.Fail(fmt.Errorf("values are nested more than %d deep", maxDepth))
	case n.elements > maxElements:
		n.Fail(fmt.Errorf("there are more than %d values", maxElements))
	case t.Kind == KindMap:
		n.Fail(errors.New("found a map where none should be"))
	}
	n.out = appendNormal(n.out, t)
	for left := t.Values(); left > 0 && n.Err() == nil; left-- {
		n.value(depth + 1)
	}
}

func appendNormal(b []byte, t Token) []byte {
	switch t.Kind {
	case KindBool:
		return Bool(b, t.N != 0)
	case KindUint:
		return Uint(b, t.N)
	case KindInt:
		return Int(b, int64(t.N))
	case KindFloat:
		f := math.Float64frombits(t.N)
		if isWhole(f) && t.N != 1<<63 { // minus zero stays a float
			return Int(b, int64(f))
		}
		return Float(b, f)
	case KindString:
		return String(b, string(t.Data))
	case KindBytes:
		return Bytes(b, t.Data)
	case KindExt:
		return append(Ext(b, t.Tag, len(t.Data)), t.Data...)
	case KindArray:
		return Array(b, int(t.N))
	}
	return Nil(b)
}
