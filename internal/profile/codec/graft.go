package codec

import (
	"bytes"
	"reflect"

	"github.com/hinterland/hinterland/internal/profile/pack"
)

// Graft appends fresh, an encoding of t, with the fields of old that t lacks
// put back byte for byte. Old must be data that Decode accepted.
//
// Fields are found at any depth: in structs by name, and in maps by key. In a
// list, an element keeps those of an old element whose known fields are equal
// to its own, or else, if the length has not changed, of the one at its index.
func (t *Type) Graft(b, fresh, old []byte) []byte { return graft(b, t.root, fresh, old) }

func graft(b []byte, n *node, fresh, old []byte) []byte {
	if isNil(fresh) || isNil(old) || pack.Peek(fresh).Kind != pack.Peek(old).Kind {
		return append(b, fresh...)
	}
	switch n.op {
	case opPointer:
		return graft(b, n.elem, fresh, old)
	case opStruct, opMap:
		return graftEntries(b, n, fresh, old)
	case opSlice, opArray:
		return graftElements(b, n.elem, fresh, old)
	}
	return append(b, fresh...)
}

func isNil(value []byte) bool { return len(value) == 0 || pack.Peek(value).Kind == pack.KindNil }

// split returns the values inside an array or map.
func split(value []byte) [][]byte {
	r := pack.NewReader(value)
	values := make([][]byte, r.Next().Values())
	for i := range values {
		values[i] = r.Raw()
	}
	return values
}

func graftEntries(b []byte, n *node, fresh, old []byte) []byte {
	news, olds := split(fresh), split(old)
	oldValues := make(map[string][]byte, len(olds)/2)
	var unknown [][]byte
	for i := 0; i < len(olds); i += 2 {
		oldValues[string(olds[i])] = olds[i+1]
		if name := pack.Peek(olds[i]).Data; n.op == opStruct && n.fieldNamed(name) == nil && string(name) != VersionKey {
			unknown = append(unknown, olds[i], olds[i+1])
		}
	}
	b = pack.Map(b, (len(news)+len(unknown))/2)
	for i := 0; i < len(news); i += 2 {
		b = append(b, news[i]...)
		if child := n.child(news[i]); child != nil {
			b = graft(b, child, news[i+1], oldValues[string(news[i])])
		} else {
			b = append(b, news[i+1]...)
		}
	}
	return append(b, bytes.Join(unknown, nil)...)
}

// child returns the node of the value under an encoded key, or nil.
func (n *node) child(key []byte) *node {
	if n.op == opMap {
		return n.elem
	}
	if f := n.fieldNamed(pack.Peek(key).Data); f != nil {
		return f.node
	}
	return nil
}

func graftElements(b []byte, elem *node, fresh, old []byte) []byte {
	news, olds := split(fresh), split(old)
	unmatched := make(map[string][]int, len(olds)) // indexes in olds, by what is known of them
	for i, value := range olds {
		known := string(knownPart(elem, value))
		unmatched[known] = append(unmatched[known], i)
	}
	partners, used := make([][]byte, len(news)), make([]bool, len(olds))
	for i, value := range news {
		if same := unmatched[string(value)]; len(same) > 0 {
			partners[i], used[same[0]], unmatched[string(value)] = olds[same[0]], true, same[1:]
		}
	}
	b = pack.Array(b, len(news))
	for i, value := range news {
		if partners[i] == nil && len(news) == len(olds) && !used[i] {
			partners[i] = olds[i]
		}
		b = graft(b, elem, value, partners[i])
	}
	return b
}

// knownPart returns value as this build would write it.
func knownPart(n *node, value []byte) []byte {
	p := reflect.New(n.typ).UnsafePointer()
	d := decoder{Reader: pack.NewReader(value)}
	d.value(n, p)
	var e encoder
	return e.value(nil, n, p)
}
