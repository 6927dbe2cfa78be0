package codec

import "github.com/hinterland/hinterland/worlditem"

// DecodePlainly is Decode without its fast path.
func (d *ItemDecoder) DecodePlainly(payload []byte, s *worlditem.StackItem) (Flags, error) {
	return d.decode(payload, s)
}
