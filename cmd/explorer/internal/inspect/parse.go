package inspect

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"time"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/jsonpack"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

func (im *importer) addLine(text []byte) error {
	text = bytes.TrimPrefix(text, []byte("\ufeff")) // as where two files were joined
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	if trimmed := bytes.TrimSpace(text); trimmed[0] != '{' || len(trimmed) == 1 {
		return fmt.Errorf("found %.40q where a JSON object should be; an export has a whole one on each line", trimmed)
	}
	packed, err := jsonpack.Parse(text)
	if err != nil {
		return err
	}
	f := fieldsOf(packed)
	switch typ := cmp.Or(f.text("type"), lineItem); typ {
	case lineHeader:
		return im.addHeader(f)
	case lineEnd:
		im.ended, im.fingerprint = true, f.text("fingerprint")
		return f.done()
	case lineDamage:
		return fmt.Errorf("the exported profile was damaged (%.200s); salvage it and export that, or delete this line", f.text("problem"))
	default:
		im.hasContent = true
		return im.addContent(typ, f)
	}
}

func (im *importer) addContent(typ string, f *fields) error {
	e := entry{typ: typ, line: im.line}
	switch typ {
	case lineItem:
		return im.addItem(f)
	case lineGroup:
		e.value = pack.Int(nil, f.int("stamp", 64))
	case lineGone:
		f.need("item")
		e.value = codec.AppendID(nil, f.id("item"))
	case lineTile:
		e.value, e.revision = readTileEdit(f).Append(nil), inner(f, "revision", readRevision)
	case lineAction:
		a := readAction(f)
		im.ids.add(idLine{a.ID, im.line})
		e.value, e.revision = a.Append(nil), inner(f, "revision", readRevision)
	case lineDestroyed, lineConsumed:
		f.need("item")
		id := f.id("item")
		im.ids.add(idLine{id, im.line})
		im.out.place(id, record.Place{Fate: fateNamed(typ)})
		return f.done()
	case lineRemoved:
		f.need("item", "revision")
		im.out.put(record.RemovalKey(f.id("item")), readRemoval(f).Encode())
		return f.done()
	case lineDoomed:
		im.doomedGroups = append(im.doomedGroups, f.group("in"))
		return f.done()
	case lineContent:
		return im.addContentRecord(f)
	case lineOther:
		w := readOther(f)
		if f.err == nil {
			im.out.add(w)
		}
		return f.done()
	default:
		return fmt.Errorf("the type %.40q is unknown", typ)
	}
	im.spool.add(f.group("in"), e)
	return f.done()
}

func (im *importer) addItem(f *fields) error {
	it := readItem(f)
	if err := cmp.Or(f.done(), checkItem(&it.StackItem)); err != nil {
		return err
	}
	im.items++
	im.ids.add(idLine{it.ID, im.line})
	im.spool.add(it.Group, entry{lineItem, im.line, it.Holder, it.Revision, codec.AppendItem(nil, &it.StackItem, it.Flags)})
	return nil
}

func (im *importer) addHeader(f *fields) error {
	if im.headerLine > 0 {
		return fmt.Errorf("line %d is a header too", im.headerLine)
	}
	f.need("format", "world", "chunkSize", "levels", "tick", "commit")
	format := int(f.int("format", 32))
	if format > record.Version {
		return fmt.Errorf("%w: its format is version %d, and this build reads up to version %d", record.ErrNewer, format, record.Version)
	}
	h := record.Header{
		World: f.text("world"), Title: f.text("title"), ChunkSize: f.float("chunkSize"), Levels: int(f.uint("levels", 8)),
		Tick: int64(f.uint("tick", 63)), Commit: int64(f.uint("commit", 63)),
		PlayTime: time.Duration(f.uint("playTimeMs", 43)) * time.Millisecond, SavedAt: f.timestamp("savedAt"),
		Branches: innerList(f, "branches", readBranch), Merged: innerList(f, "merged", readBranch),
		Unrecorded: inner(f, "unrecorded", readRevision), Format: format,
	}
	if format < 2 {
		h.Unrecorded = h.Revision()
	}
	im.headerLine, im.header = im.line, h
	return cmp.Or(f.done(), gridOf(h).Check())
}

func readItem(f *fields) (it Item) {
	f.need("id", "kind", "group", "x", "y")
	it.ID, it.Kind, it.Group, it.Holder = f.id("id"), f.text("kind"), f.group("group"), f.id("holder")
	switch {
	case f.has("ordinal"):
		it.Name = worlditem.Name{Base: f.text("name"), Ordinal: uint32(f.uint("ordinal", 24))}
	case f.has("name"):
		it.Name = worlditem.ParseName(f.text("name"))
	default: // it takes a free number when its group loads
		it.Name, it.Flags = worlditem.Name{Base: it.Kind, Ordinal: 1}, codec.Posted
	}
	it.Pos = worlditem.Pos{Space: f.text("space"), X: f.float("x"), Y: f.float("y")}
	it.Radius, it.Stamp, it.Seen, it.Tracked = f.float("radius"), f.int("stamp", 64), -1, f.flag("tracked")
	if f.has("seen") {
		it.Seen = f.int("seen", 64)
	}
	if f.flag("native") {
		it.Flags |= codec.Native
	}
	if f.flag("posted") {
		it.Flags |= codec.Posted
	}
	it.Look, it.Timers = inner(f, "look", readLook), innerList(f, "timers", readTimer)
	it.Seat = inner(f, "seat", readSeat)
	it.ElapsedFrom, it.Journey = int64(f.uint("elapsedFrom", 63)), inner(f, "journey", readJourney)
	it.Props, it.State = f.object("props"), f.object("scripts")
	it.Revision = inner(f, "revision", readRevision)
	f.text("changed") // it is for people, and follows from the rest
	it.Origin = readGiven(f)
	return it
}

func readGiven(f *fields) []byte {
	if !f.has("given") {
		return nil
	}
	encoded, err := base64.StdEncoding.DecodeString(f.text("given"))
	f.check("given", err)
	return encoded
}

func readLook(f *fields) *worlditem.Look {
	return &worlditem.Look{
		Bounds: worlditem.Rect{
			Min: worlditem.Vec{X: f.float("minX"), Y: f.float("minY")},
			Max: worlditem.Vec{X: f.float("maxX"), Y: f.float("maxY")},
		},
		Rotation: f.float("rotation"), Layer: int32(f.int("layer", 32)), Tile: f.tile(), Fade: f.float32("fade"),
	}
}

func readSeat(f *fields) *worlditem.Seat {
	f.need("carrier")
	return &worlditem.Seat{Carrier: f.id("carrier"), Offset: worlditem.Vec{X: f.float("x"), Y: f.float("y")}}
}

func readTimer(f *fields) worlditem.Timer {
	f.need("script", "due")
	return worlditem.Timer{Script: f.text("script"), Name: f.text("name"), Due: f.int("due", 64), Wake: f.flag("wake")}
}

func readJourney(f *fields) *worlditem.Journey {
	f.need("speed", "start", "route")
	j := &worlditem.Journey{Space: f.text("space"), Speed: f.float("speed"), Start: f.int("start", 64)}
	j.Route = innerList(f, "route", func(f *fields) worlditem.Vec {
		f.need("x", "y")
		return worlditem.Vec{X: f.float("x"), Y: f.float("y")}
	})
	f.err = cmp.Or(f.err, j.Check())
	return j
}

func readBranch(f *fields) record.Branch {
	f.need("name")
	return record.Branch{Name: f.text("name"), Commit: int64(f.uint("commit", 63)), Tick: int64(f.uint("tick", 63))}
}

func readRevision(f *fields) record.Revision {
	f.need("branch")
	return record.Revision{Branch: f.text("branch"), Commit: int64(f.uint("commit", 63))}
}

func readRemoval(f *fields) record.Removal {
	name := f.text("fate")
	if name != "" && fateNamed(name) == 0 {
		f.check("fate", fmt.Errorf("%.40q is neither %s nor %s", name, lineDestroyed, lineConsumed))
	}
	return record.Removal{Fate: fateNamed(name), Revision: inner(f, "revision", readRevision), Overruled: f.flag("overruled")}
}

// fateNamed undoes tombstone.
func fateNamed(name string) record.Fate {
	return map[string]record.Fate{lineDestroyed: record.Destroyed, lineConsumed: record.Consumed}[name]
}

func readAction(f *fields) record.Action {
	f.need("request", "target", "action")
	a := record.Action{ID: f.id("request"), Target: f.id("target"), Name: f.text("action"), Args: f.raw("args")}
	a.Origin = inner(f, "origin", readOrigin)
	a.Via = innerList(f, "via", func(f *fields) wigroup.Key { return f.group("in") })
	a.Far = f.flag("far") || len(a.Via) > 0
	if a.Args == nil {
		a.Args = pack.Nil(nil)
	}
	return a
}

func readOrigin(f *fields) record.Origin {
	f.need("in")
	return record.Origin{
		Peer: f.text("peer"), Sender: f.id("sender"), Group: take(f, "in", record.ReadKey),
		Script: f.text("script"), Seen: f.float("seen"), Hops: uint8(f.uint("hops", 8)),
	}
}

func readTileEdit(f *fields) record.TileEdit {
	f.need("layer", "x", "y")
	e := record.TileEdit{
		Restored: f.flag("restored"),
		Layer:    f.text("layer"), Center: worlditem.Vec{X: f.float("x"), Y: f.float("y")},
		Fill: tile.Fill{
			Tile: f.tile(), Value: int32(f.int("value", 32)),
			Fade: f.float32("fade"), OffsetX: f.float32("offsetX"), OffsetY: f.float32("offsetY"),
		},
	}
	if e.Restored && e.Fill != (tile.Fill{}) {
		f.check("restored", errors.New("a restored cell holds nothing of its own"))
	}
	return e
}

func readOther(f *fields) store.Write {
	f.need("key", "value")
	w := store.Write{Key: f.text("key"), Value: take(f, "value", func(r *pack.Reader) []byte { return r.Bytes() })}
	if record.Reserved(w.Key) {
		f.check("key", fmt.Errorf("%.80q belongs to the profile itself", w.Key))
	}
	f.check("key", store.CheckWrites([]store.Write{w}))
	return w
}
