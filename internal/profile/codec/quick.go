package codec

import (
	"math"
	"unsafe"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// Most scripts are a few numbers and words, saved by the build that loads them.
// Their encoding is then fixed bytes with values between, and a list of steps
// reads it to the same effect as the general code. Without them, loading takes 1.5 times as long.

// step is some fixed bytes, and the value that follows them.
type step struct {
	before       pack.Fixed
	op           op
	offset, size uintptr
}

// program is the steps of a type, and the fixed bytes that end it.
type program struct {
	steps []step
	after pack.Fixed
}

// compileProgram returns nil for a type with lists, maps or anything else of no fixed shape.
func compileProgram(root *node, version int) *program {
	if root.op != opStruct {
		return nil
	}
	p, fixed := new(program), pack.Map(nil, len(root.fields))
	if version != 0 {
		fixed = pack.Int(pack.String(pack.Map(nil, len(root.fields)+1), VersionKey), int64(version))
	}
	var add func(n *node, offset uintptr, depth int) bool
	add = func(n *node, offset uintptr, depth int) bool {
		for _, f := range n.fields {
			fixed = append(fixed, f.packed...)
			switch {
			case f.node.op <= opBytes:
				p.steps, fixed = append(p.steps, step{pack.NewFixed(fixed), f.node.op, offset + f.offset, f.node.size}), nil
			case f.node.op != opStruct || depth >= MaxDepth/2:
				return false
			default:
				fixed = pack.Map(fixed, len(f.node.fields))
				if !add(f.node, offset+f.offset, depth+1) {
					return false
				}
			}
		}
		return true
	}
	if !add(root, 0, 0) {
		return nil
	}
	p.after = pack.NewFixed(fixed)
	return p
}

// Quick decodes the value at b[i] into p if it is just as Append would write it,
// and returns where the next begins. Otherwise it returns pack.Unusual, and may
// have set some fields.
func (t *Type) Quick(b []byte, i int, p unsafe.Pointer, words *Words) (next int) {
	if t.program == nil {
		return pack.Unusual
	}
	for n := range t.program.steps {
		s := &t.program.steps[n]
		if i = s.before.Skip(b, i); i >= len(b) {
			return pack.Unusual
		}
		i = s.read(b, i, unsafe.Add(p, s.offset), words)
	}
	return t.program.after.Skip(b, i)
}

func (s *step) read(b []byte, i int, p unsafe.Pointer, words *Words) (next int) {
	switch s.op {
	case opBool:
		if b[i]|1 != 0xc3 {
			return pack.Unusual
		}
		*(*bool)(p), next = b[i] == 0xc3, i+1
	case opInt, opUint:
		v, next := pack.QuickInt(b, i)
		if shift := 64 - 8*s.size; s.op == opInt && v<<shift>>shift != v || s.op == opUint && (v < 0 || uint64(v)<<shift>>shift != uint64(v)) {
			return pack.Unusual
		}
		storeBits(p, s.size, uint64(v))
		return next
	case opFloat:
		v, next := pack.QuickFloat(b, i)
		switch {
		case s.size == 8:
			*(*float64)(p) = v
		case math.Abs(v) > math.MaxFloat32:
			return pack.Unusual
		default:
			*(*float32)(p) = float32(v)
		}
		return next
	case opString:
		text, next := pack.QuickText(b, i)
		*(*string)(p) = words.Of(text)
		return next
	default:
		data, next := pack.QuickBytes(b, i)
		*(*[]byte)(p) = append([]byte(nil), data...)
		return next
	}
	return next
}

// Words remembers recent short strings, so that items share those that repeat. Without
// it a loaded item takes 6% more heap. The zero value is ready to use.
type Words struct{ recent [64]string }

// Of returns text as a string.
func (w *Words) Of(text []byte) string {
	if len(text) == 0 {
		return ""
	}
	slot := &w.recent[(int(text[0])*7+int(text[len(text)/2])*3+int(text[len(text)-1])+len(text)*11)%len(w.recent)]
	if *slot != string(text) {
		*slot = string(text)
	}
	return *slot
}

// quick decodes an item that has none of the optional parts, if its values are usual.
// Without it, loading takes 15% longer.
func (d *ItemDecoder) quick(b []byte, s *worlditem.StackItem) (Flags, bool) {
	flags := Flags(b[worlditem.IDSize])
	if flags&^(Native|Posted|tracked) != 0 {
		return 0, false
	}
	kind, i := pack.QuickText(b, worlditem.IDSize+1)
	base := kind
	if i < len(b) && b[i] == 0xc0 {
		i++
	} else {
		base, i = pack.QuickText(b, i)
	}
	ordinal, i := pack.QuickInt(b, i)
	space, i := pack.QuickText(b, i)
	x, i := pack.QuickFloat(b, i)
	y, i := pack.QuickFloat(b, i)
	stamp, i := pack.QuickInt(b, i)
	since, i := pack.QuickInt(b, i)
	if i > len(b) || ordinal>>24 != 0 {
		return 0, false
	}
	if d.words == nil {
		d.words = new(Words)
	}
	*s = worlditem.StackItem{}
	s.ID, s.Kind = worlditem.IDFromBytes([worlditem.IDSize]byte(b)), d.words.Of(kind)
	s.Name, s.Pos = worlditem.Name{Base: d.words.Of(base), Ordinal: uint32(ordinal)}, worlditem.Pos{Space: d.words.Of(space), X: x, Y: y}
	s.Stamp, s.Seen, s.Tracked = stamp, stamp+since, flags&tracked != 0
	s.Seat, b = splitSeat(b[i:])
	s.Origin, s.State = splitOrigin(b)
	return flags & (Native | Posted), true
}
