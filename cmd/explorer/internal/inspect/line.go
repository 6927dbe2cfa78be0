package inspect

import (
	"cmp"
	"encoding/base64"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/jsonpack"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/origin"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// The types of line in an export. An item's line has no type, and no other line
// has the keys id, kind or group.
const (
	lineItem      = "item"
	lineHeader    = "header"
	lineGroup     = "record"
	lineGone      = "gone"
	lineTile      = "tile"
	lineAction    = "action"
	lineDestroyed = "destroyed"
	lineConsumed  = "consumed"
	lineRemoved   = "removed"
	lineDoomed    = "doomed"
	lineOther     = "other"
	lineDamage    = "damage"
	lineEnd       = "end"
)

const timeLayout = "2006-01-02T15:04:05.000Z07:00"

// object is the keys and values of a JSON object, in order. The msgpack library encodes
// it, and jsonpack turns that into JSON, so a line's own values read as a script's do.
type object []any

// EncodeMsgpack implements msgpack.CustomEncoder.
func (o object) EncodeMsgpack(e *msgpack.Encoder) error {
	return cmp.Or(e.EncodeMapLen(len(o)/2), e.EncodeMulti(o...))
}

func (o object) appendJSON(b []byte) []byte { return jsonpack.Append(b, pack.Marshal(o)) }

func (o object) with(pairs ...any) object { return append(o, pairs...) }

// optional adds those of the pairs whose values are not zero or nil. Minus zero is added.
func (o object) optional(pairs ...any) object {
	for pair := range slices.Chunk(pairs, 2) {
		if v := reflect.ValueOf(pair[1]); !v.IsZero() || v.CanFloat() && math.Signbit(v.Float()) {
			o = append(o, pair...)
		}
	}
	return o
}

func objects[T any](values []T, objectOf func(T) object) (list []object) {
	for _, v := range values {
		list = append(list, objectOf(v))
	}
	return list
}

func (o object) tile(t worlditem.Tile) object {
	return o.optional("set", t.Set, "index", t.Index, "flip", uint8(t.Flip))
}

// revision adds a revision, unless it is zero.
func (o object) revision(key string, r record.Revision) object {
	if r == (record.Revision{}) {
		return o
	}
	return o.with(key, object{"branch", r.Branch, "commit", r.Commit})
}

func headerLine(h record.Header) object {
	branch := func(b record.Branch) object {
		return object{"name", b.Name}.optional("commit", b.Commit, "tick", b.Tick)
	}
	if h.Format < 2 {
		h.Unrecorded = record.Revision{} // the format says it
	}
	return object{
		"type", lineHeader, "format", h.Format, "world", h.World, "title", h.Title, "chunkSize", h.ChunkSize, "levels", h.Levels,
		"tick", h.Tick, "commit", h.Commit, "playTimeMs", h.PlayTime.Milliseconds(), "savedAt", h.SavedAt.Format(timeLayout),
	}.optional("branches", objects(h.Branches, branch), "merged", objects(h.Merged, branch)).revision("unrecorded", h.Unrecorded)
}

func tileLine(in string, e record.TileEdit) object {
	return object{"type", lineTile, "in", in, "layer", e.Layer, "x", e.Center.X, "y", e.Center.Y}.tile(e.Fill.Tile).
		optional("value", e.Fill.Value, "fade", e.Fill.Fade, "offsetX", e.Fill.OffsetX, "offsetY", e.Fill.OffsetY, "restored", e.Restored)
}

func actionLine(in string, a record.Action) object {
	o := object{"type", lineAction, "in", in, "request", a.ID.String(), "target", a.Target.String(), "action", a.Name}
	o = o.optional("args", msgpack.RawMessage(a.Args))
	o = o.optional("far", a.Far, "via", objects(a.Via, func(key wigroup.Key) object { return object{"in", key.String()} }))
	if from := a.Origin; from != (record.Origin{}) {
		o = o.with("origin", object{
			"peer", from.Peer, "sender", from.Sender.String(), "in", from.Group.String(), "script", from.Script, "seen", from.Seen, "hops", from.Hops,
		})
	}
	return o
}

// AppendJSON appends the item's line of an export, without a line break.
func (it *Item) AppendJSON(b []byte) []byte { return it.line(it.Group.String()).appendJSON(b) }

func (it *Item) line(group string) object {
	o := make(object, 0, 32).with("id", it.ID.String(), "kind", it.Kind, "group", group)
	if !it.Holder.IsZero() {
		o = o.with("holder", it.Holder.String())
	}
	if name := it.Name.String(); worlditem.ParseName(name) == it.Name {
		o = o.with("name", name)
	} else {
		o = o.with("name", it.Name.Base, "ordinal", it.Name.Ordinal)
	}
	o = o.optional("space", it.Pos.Space).with("x", it.Pos.X, "y", it.Pos.Y).optional("radius", it.Radius).with("stamp", it.Stamp, "seen", it.Seen)
	o = o.optional("native", it.Flags&codec.Native != 0, "posted", it.Flags&codec.Posted != 0, "tracked", it.Tracked)
	if l := it.Look; l != nil {
		look := object{"minX", l.Bounds.Min.X, "minY", l.Bounds.Min.Y, "maxX", l.Bounds.Max.X, "maxY", l.Bounds.Max.Y}
		o = o.with("look", look.optional("rotation", l.Rotation, "layer", l.Layer).tile(l.Tile).optional("fade", l.Fade))
	}
	if s := it.Seat; s != nil {
		o = o.with("seat", object{"carrier", s.Carrier.String(), "x", s.Offset.X, "y", s.Offset.Y})
	}
	timers := objects(it.Timers, func(t worlditem.Timer) object {
		return object{"script", t.Script, "name", t.Name, "due", t.Due}.optional("wake", t.Wake)
	})
	o = o.optional("elapsedFrom", it.ElapsedFrom)
	if j := it.Journey; j != nil {
		route := objects(j.Route, func(v worlditem.Vec) object { return object{"x", v.X, "y", v.Y} })
		o = o.with("journey", object{}.optional("space", j.Space).with("speed", j.Speed, "start", j.Start, "route", route))
	}
	if changed, known := origin.Changed(&it.StackItem); known {
		o = o.optional("changed", strings.Join(changed, " "))
	}
	o = o.optional("given", base64.StdEncoding.EncodeToString(it.Origin))
	return o.revision("revision", it.Revision).optional("timers", timers, "props", msgpack.RawMessage(it.Props), "scripts", msgpack.RawMessage(it.State))
}
