package patch

import (
	"bytes"
	"errors"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/origin"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// maxDepth bounds the nesting that a rewriter follows, containers included.
const maxDepth = 10_000

// rewriter passes the positions and pictures of saved items through two functions. It leaves
// alone what play has not changed, since that follows the content when it loads, and whatever is malformed.
type rewriter struct {
	pos  func(worlditem.Pos) worlditem.Pos
	tile func(worlditem.Tile) worlditem.Tile

	decoder codec.ItemDecoder
	depth   int
}

// item rewrites s and all that it holds. Unless it stands somewhere, its zero Pos means none.
func (w *rewriter) item(s *worlditem.StackItem, stands bool) {
	o, _ := origin.Decode(s.Origin)
	if stands || o.Home != nil || s.Pos != (worlditem.Pos{}) {
		s.Pos = w.pos(s.Pos)
	}
	if s.Journey != nil {
		s.Journey = w.journey(s.Journey)
	}
	s.Origin = origin.Move(s.Origin, w.pos)
	if s.Look != nil && !origin.HasGivenPicture(s.Look, o.Look) {
		look := *s.Look
		look.Tile = w.tile(look.Tile)
		s.Look = &look
	}
	if o.Home == nil {
		s.Props = w.values(s.Props)
	}
	s.State = w.state(s.State, o.Fields)
}

// journey moves each point with its own area. The journey goes to the space of its destination.
func (w *rewriter) journey(j *worlditem.Journey) *worlditem.Journey {
	moved := *j
	moved.Route = make([]worlditem.Vec, len(j.Route))
	for i, point := range j.Route {
		p := w.pos(worlditem.Pos{Space: j.Space, X: point.X, Y: point.Y})
		moved.Space, moved.Route[i] = p.Space, p.Vec()
	}
	if moved.Check() != nil {
		return j
	}
	return &moved
}

func (w *rewriter) state(state []byte, given origin.Digests) []byte {
	if !mayMatter(state) {
		return state
	}
	scripts, ok := origin.Entries(state)
	if !ok {
		return state
	}
	for i, script := range scripts {
		fields, ok := origin.Entries(script.Value)
		for j, f := range fields {
			if follows, _ := given.Find(origin.Digest(script.Name, f.Name, f.Value)); !follows {
				fields[j].Value = w.values(f.Value)
			}
		}
		if ok {
			scripts[i].Value = origin.EncodeEntries(fields)
		}
	}
	return origin.EncodeEntries(scripts)
}

// The first key of a saved Pos, and the second of a saved Tile.
const spaceKey, indexKey = "\xa5Space", "\xa5Index"

func mayMatter(values []byte) bool {
	return bytes.Contains(values, []byte(spaceKey)) || bytes.Contains(values, []byte(indexKey)) || codec.MayHoldItem(values)
}

// values rewrites each Pos, Tile and item among some encoded values.
func (w *rewriter) values(encoded []byte) []byte {
	if !mayMatter(encoded) {
		return encoded
	}
	var out []byte
	r := pack.NewReader(encoded)
	for len(r.Rest()) > 0 {
		out = w.appendNext(out, &r)
	}
	if r.Err() != nil {
		return encoded
	}
	return out
}

// appendNext takes one token: a map or a list is only its head, unless it is a Pos or a Tile.
func (w *rewriter) appendNext(b []byte, r *pack.Reader) []byte {
	t, raw := r.NextRaw()
	if codec.IsItem(t) {
		return append(b, w.held(raw)...)
	}
	b = append(b, raw...)
	if t.Kind != pack.KindMap || t.N != 3 {
		return b
	}
	ahead := *r
	switch rest := r.Rest(); {
	case bytes.HasPrefix(rest, []byte(spaceKey)):
		p := worlditem.Pos{Space: string(after(&ahead, "Space").Text()), X: after(&ahead, "X").Float(), Y: after(&ahead, "Y").Float()}
		if ahead.Err() == nil && p.Check() == nil && p != (worlditem.Pos{}) {
			*r, p = ahead, w.pos(p)
			b = pack.String(pack.String(b, "Space"), p.Space)
			return pack.Float(pack.String(pack.Float(pack.String(b, "X"), p.X), "Y"), p.Y)
		}
	case bytes.HasPrefix(rest, []byte("\xa3Set")):
		tile := worlditem.Tile{
			Set: string(after(&ahead, "Set").Text()), Index: int32(after(&ahead, "Index").Int(32)), Flip: worlditem.Flip(after(&ahead, "Flip").Uint(8)),
		}
		if ahead.Err() == nil {
			*r, tile = ahead, w.tile(tile)
			b = pack.String(pack.String(b, "Set"), tile.Set)
			return pack.Uint(pack.String(pack.Int(pack.String(b, "Index"), int64(tile.Index)), "Flip"), uint64(tile.Flip))
		}
	}
	return b
}

var errOtherKey = errors.New("it is another struct")

// after reads a map's next key, which must be the given one.
func after(r *pack.Reader, key string) *pack.Reader {
	if string(r.Text()) != key {
		r.Fail(errOtherKey)
	}
	return r
}

func (w *rewriter) held(row codec.Row) codec.Row {
	var s worlditem.StackItem
	flags, err := w.decoder.Decode(row, &s)
	if err != nil || s.Pos.Check() != nil || w.depth == maxDepth {
		return row
	}
	w.depth++
	w.item(&s, false)
	w.depth--
	return codec.AppendItem(nil, &s, flags)
}
