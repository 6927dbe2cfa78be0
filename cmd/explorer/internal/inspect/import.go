package inspect

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/jsonpack"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// maxLine bounds a line of an import: enough for a container of a million items.
const maxLine = 128 << 20

// LineError is a mistake in an import.
type LineError struct {
	// Line counts from 1.
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }

func lineErrorf(line int, format string, args ...any) error {
	return &LineError{line, fmt.Errorf(format, args...)}
}

// Import fills an empty store from an export, whose lines and keys may be in
// any order, and returns how many items it held. The result passes Check.
// It takes several commits, so after an error the store is to be thrown away.
func (p *Profile) Import(ctx context.Context, r io.Reader) (items int, err error) {
	d := newDraft()
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop))) // PowerShell redirects as UTF-16
	lines.Buffer(nil, maxLine)
	lines.Split(splitLines())
	for lines.Scan() {
		d.line++
		p.advance(len(lines.Bytes()) + 1)
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if err := d.addLine(lines.Bytes()); err != nil {
			return 0, &LineError{d.line, err}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return 0, lineErrorf(d.line+1, "it is longer than %d MiB", maxLine>>20)
	}
	if err := lines.Err(); err != nil {
		return 0, err
	}
	if err := p.build(ctx, d); err != nil {
		return 0, err
	}
	return len(d.items), p.forkIfEdited(ctx, d.header, d.fingerprint)
}

// splitLines splits at LF, CRLF or CR, looking at each byte only once or twice
// however small the pieces in which a long line arrives.
func splitLines() bufio.SplitFunc {
	seen := 0
	return func(data []byte, atEOF bool) (advance int, token []byte, err error) {
		i := bytes.IndexAny(data[seen:], "\r\n")
		if i < 0 {
			i = len(data) - seen
		}
		i, seen = seen+i, 0
		switch rest := data[i:]; {
		case bytes.HasPrefix(rest, []byte("\r\n")):
			return i + 2, data[:i], nil
		case len(rest) > 1 || string(rest) == "\n":
			return i + 1, data[:i], nil
		case atEOF && len(data) > 0:
			return len(data), data[:i], nil
		}
		seen = i
		return 0, nil, nil
	}
}

func (d *draft) addLine(text []byte) error {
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
	switch typ := f.text("type"); typ {
	case "", lineItem:
		return d.addItem(readItem(f), f)
	case lineHeader:
		return d.addHeader(f)
	case lineGroup:
		g := d.group(f.group("in"))
		g.Stamp = f.int("stamp", 64)
	case lineGone:
		f.need("item")
		g := d.group(f.group("in"))
		g.Gone = append(g.Gone, f.id("item"))
	case lineTile:
		g := d.group(f.group("in"))
		g.Tiles = append(g.Tiles, readTileEdit(f))
	case lineAction:
		return d.addAction(f)
	case lineDestroyed:
		return d.addTombstone(f, record.Destroyed)
	case lineConsumed:
		return d.addTombstone(f, record.Consumed)
	case lineOther:
		d.other = append(d.other, readOther(f))
	case lineEnd:
		d.ended, d.fingerprint = true, f.text("fingerprint")
	case lineDamage:
		return fmt.Errorf("the exported profile was damaged (%.200s); salvage it and export that, or delete this line", f.text("problem"))
	default:
		return fmt.Errorf("the type %.40q is unknown", typ)
	}
	return f.done()
}

func (d *draft) addHeader(f *fields) error {
	if d.headerLine > 0 {
		return fmt.Errorf("line %d is a header too", d.headerLine)
	}
	f.need("format", "world", "chunkSize", "levels", "tick", "commit")
	if format := f.int("format", 32); format > record.Version {
		return fmt.Errorf("%w: its format is version %d, and this build reads up to version %d", record.ErrNewer, format, record.Version)
	}
	d.headerLine, d.header = d.line, record.Header{
		World: f.text("world"), Title: f.text("title"), ChunkSize: f.float("chunkSize"), Levels: int(f.uint("levels", 8)),
		Tick: int64(f.uint("tick", 63)), Commit: int64(f.uint("commit", 63)),
		PlayTime: time.Duration(f.uint("playTimeMs", 43)) * time.Millisecond, SavedAt: f.timestamp("savedAt"),
		Branches: innerList(f, "branches", readBranch), Merged: innerList(f, "merged", readBranch),
	}
	if err := f.done(); err != nil {
		return err
	}
	return gridOf(d.header).Check()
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
	it.Props, it.State = f.object("props"), f.object("scripts")
	return it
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

func readTimer(f *fields) worlditem.Timer {
	f.need("script", "due")
	return worlditem.Timer{Script: f.text("script"), Name: f.text("name"), Due: f.int("due", 64)}
}

func readBranch(f *fields) record.Branch {
	f.need("name")
	return record.Branch{Name: f.text("name"), Commit: int64(f.uint("commit", 63)), Tick: int64(f.uint("tick", 63))}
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
	return record.TileEdit{
		Layer: f.text("layer"), Center: worlditem.Vec{X: f.float("x"), Y: f.float("y")},
		Fill: tile.Fill{
			Tile: f.tile(), Value: int32(f.int("value", 32)),
			Fade: f.float32("fade"), OffsetX: f.float32("offsetX"), OffsetY: f.float32("offsetY"),
		},
	}
}

func readOther(f *fields) store.Write {
	f.need("key", "value")
	w := store.Write{Key: f.text("key"), Value: take(f, "value", func(r *pack.Reader) []byte { return r.Want(pack.KindBytes).Data })}
	if record.Reserved(w.Key) {
		f.check("key", fmt.Errorf("%.80q belongs to the profile itself", w.Key))
	}
	f.check("key", store.CheckWrites([]store.Write{w}))
	return w
}
