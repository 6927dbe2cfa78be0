package codec

import (
	"errors"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// ReadSoundRow is ReadRow for an item from another peer, which must decode.
func ReadSoundRow(r *pack.Reader) Row {
	row := ReadRow(r)
	if row == nil {
		return nil
	}
	if err := new(ItemDecoder).Check(row); err != nil {
		r.Fail(err)
		return nil
	}
	return row
}

// Check returns an error unless an item decodes, and has an ID and a position that can be used.
func (d *ItemDecoder) Check(row Row) error {
	var s worlditem.StackItem
	if _, err := d.Decode(row, &s); err != nil {
		return err
	}
	if s.ID.IsZero() {
		return errors.New("an item has no ID")
	}
	return s.Pos.Check()
}

// maxRewrite bounds the nesting that Rewrite follows, containers included.
const maxRewrite = 10_000

// Rewrite appends a sequence of values with each item in it replaced by what swap
// returns for it. An item swapped for nil leaves its list, or is nil elsewhere.
// It does not look inside items: swap may.
func Rewrite(b, values []byte, swap func(Row) Row) ([]byte, error) {
	r := pack.NewReader(values)
	for len(r.Rest()) > 0 {
		b = rewriteOrNil(b, &r, swap, 0)
	}
	return b, r.Err()
}

// MapHeld returns the item with Rewrite applied to what it holds. It returns row
// itself if that holds nothing, or if its values are malformed.
func (row Row) MapHeld(swap func(Row) Row) Row {
	payload := row.payload()
	if !MayHoldItem(payload[worlditem.IDSize:]) {
		return row
	}
	b, mark := pack.BeginExt(nil, TagItem)
	b, err := Rewrite(append(b, payload[:worlditem.IDSize]...), payload[worlditem.IDSize:], swap)
	if err != nil {
		return row
	}
	return pack.EndExt(b, mark)
}

func rewriteOrNil(b []byte, r *pack.Reader, swap func(Row) Row, depth int) []byte {
	if out := rewrite(b, r, swap, depth); len(out) > len(b) {
		return out
	}
	return pack.Nil(b)
}

func rewrite(b []byte, r *pack.Reader, swap func(Row) Row, depth int) []byte {
	t, raw := r.NextRaw()
	switch {
	case depth > maxRewrite:
		r.Fail(errors.New("values are nested too deeply"))
		return b
	case IsItem(t):
		return append(b, swap(raw)...)
	case t.Kind == pack.KindArray:
		var kept []byte
		count := 0
		for n := t.N; n > 0 && r.Err() == nil; n-- {
			before := len(kept)
			kept = rewrite(kept, r, swap, depth+1)
			if len(kept) > before {
				count++
			}
		}
		return append(pack.Array(b, count), kept...)
	}
	b = append(b, raw...)
	for n := t.Values(); n > 0 && r.Err() == nil; n-- {
		b = rewriteOrNil(b, r, swap, depth+1)
	}
	return b
}
