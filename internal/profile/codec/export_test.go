package codec

import "github.com/hinterland/hinterland/worlditem"

// Plain returns t without its fast path.
func (t *Type) Plain() *Type {
	plain := *t
	plain.program = nil
	return &plain
}

// DecodePlainly is Decode without its fast path.
func (d *ItemDecoder) DecodePlainly(payload []byte, s *worlditem.StackItem) (Flags, error) {
	return d.decode(payload, s)
}
