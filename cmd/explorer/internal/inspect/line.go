package inspect

import (
	"encoding/hex"
	"strconv"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/jsonpack"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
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
	lineOther     = "other"
	lineDamage    = "damage"
	lineEnd       = "end"
)

const timeLayout = "2006-01-02T15:04:05.000Z07:00"

// object is a JSON object that lacks its closing brace.
type object []byte

func begin(b []byte) object { return append(b, '{') }

func (o object) end() []byte { return append(o, '}') }

func (o object) key(name string) object {
	if o[len(o)-1] != '{' {
		o = append(o, ',')
	}
	return append(append(append(o, '"'), name...), '"', ':')
}

func (o object) text(name, v string) object      { return jsonpack.AppendText(o.key(name), v) }
func (o object) int(name string, v int64) object { return jsonpack.AppendInt(o.key(name), v) }

func (o object) float(name string, v float64) object { return jsonpack.AppendFloat(o.key(name), v, 64) }

func (o object) id(name string, id worlditem.ID) object {
	b := id.Bytes()
	return append(hex.AppendEncode(append(o.key(name), '"'), b[:]), '"')
}

// The rest write nothing for a zero value.

func (o object) flag(name string, set bool) object {
	if !set {
		return o
	}
	return strconv.AppendBool(o.key(name), true)
}

func (o object) someInt(name string, v int64) object {
	if v == 0 {
		return o
	}
	return o.int(name, v)
}

func (o object) someFloat(name string, v float64) object {
	if v == 0 && 1/v > 0 { // -0 is kept
		return o
	}
	return o.float(name, v)
}

func (o object) value(name string, packed []byte) object {
	if len(packed) == 0 {
		return o
	}
	return jsonpack.Append(o.key(name), packed)
}

func list[T any](o object, name string, values []T, fill func(object, T) object) object {
	if len(values) == 0 {
		return o
	}
	o = append(o.key(name), '[')
	for _, v := range values {
		o = append(fill(begin(o), v).end(), ',')
	}
	o[len(o)-1] = ']'
	return o
}

func (o object) tile(t worlditem.Tile) object {
	if t.Set != "" {
		o = o.text("set", t.Set)
	}
	return o.someInt("index", int64(t.Index)).someInt("flip", int64(t.Flip))
}

func (o object) header(h record.Header) object {
	return o.int("format", record.Version).text("world", h.World).text("title", h.Title).
		float("chunkSize", h.ChunkSize).int("levels", int64(h.Levels)).int("tick", h.Tick).int("commit", h.Commit).
		int("playTimeMs", h.PlayTime.Milliseconds()).text("savedAt", h.SavedAt.Format(timeLayout)).
		branches("branches", h.Branches).branches("merged", h.Merged)
}

func (o object) branches(name string, branches []record.Branch) object {
	return list(o, name, branches, func(o object, b record.Branch) object {
		return o.text("name", b.Name).someInt("commit", b.Commit).someInt("tick", b.Tick)
	})
}

func (o object) tileEdit(e record.TileEdit) object {
	return o.text("layer", e.Layer).float("x", e.Center.X).float("y", e.Center.Y).tile(e.Fill.Tile).
		someInt("value", int64(e.Fill.Value)).someFloat("fade", float64(e.Fill.Fade)).
		someFloat("offsetX", float64(e.Fill.OffsetX)).someFloat("offsetY", float64(e.Fill.OffsetY))
}

func (o object) action(a record.Action) object {
	o = o.id("request", a.ID).id("target", a.Target).text("action", a.Name).value("args", a.Args)
	if from := a.Origin; from != (record.Origin{}) {
		o = begin(o.key("origin")).text("peer", from.Peer).id("sender", from.Sender).text("in", from.Group.String()).
			text("script", from.Script).float("seen", from.Seen).int("hops", int64(from.Hops)).end()
	}
	return o
}

// AppendJSON appends the item's line of an export, without a line break.
func (it *Item) AppendJSON(b []byte) []byte { return it.appendJSON(b, it.Group.String()) }

func (it *Item) appendJSON(b []byte, group string) []byte {
	o := begin(b).id("id", it.ID).text("kind", it.Kind).text("group", group)
	if !it.Holder.IsZero() {
		o = o.id("holder", it.Holder)
	}
	if name := it.Name.String(); worlditem.ParseName(name) == it.Name {
		o = o.text("name", name)
	} else {
		o = o.text("name", it.Name.Base).int("ordinal", int64(it.Name.Ordinal))
	}
	if it.Pos.Space != "" {
		o = o.text("space", it.Pos.Space)
	}
	o = o.float("x", it.Pos.X).float("y", it.Pos.Y).someFloat("radius", it.Radius).int("stamp", it.Stamp).int("seen", it.Seen).
		flag("native", it.Flags&codec.Native != 0).flag("posted", it.Flags&codec.Posted != 0).flag("tracked", it.Tracked)
	if l := it.Look; l != nil {
		o = begin(o.key("look")).float("minX", l.Bounds.Min.X).float("minY", l.Bounds.Min.Y).
			float("maxX", l.Bounds.Max.X).float("maxY", l.Bounds.Max.Y).someFloat("rotation", l.Rotation).
			someInt("layer", int64(l.Layer)).tile(l.Tile).someFloat("fade", float64(l.Fade)).end()
	}
	o = list(o, "timers", it.Timers, func(o object, t worlditem.Timer) object {
		return o.text("script", t.Script).text("name", t.Name).int("due", t.Due)
	})
	return o.value("props", it.Props).value("scripts", it.State).end()
}
