package inspect

import (
	"context"
	"errors"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/worlditem"
)

// lineContent has what the profile remembers of the content that it was played on.
const lineContent = "content"

// content returns what the profile remembers. Sound is false if that is damaged, which is noted.
func (p *Profile) content(ctx context.Context) (c record.Content, sound bool, err error) {
	c, err = p.framer.ReadContent(ctx, p.store)
	if errors.Is(err, store.ErrDamaged) {
		p.Problems.Add(Problem{Class: Damage, Text: "content: " + err.Error()})
		return c, false, nil
	}
	return c, true, err
}

func (p *Profile) contentLine(ctx context.Context, l *lineVisitor) error {
	c, _, err := p.content(ctx)
	if c.Empty() {
		return err
	}
	area := func(a record.Area) object {
		return object{"key", a.ID, "name", a.Name}.optional("space", a.Space).
			with("minX", a.Bounds.Min.X, "minY", a.Bounds.Min.Y, "maxX", a.Bounds.Max.X, "maxY", a.Bounds.Max.Y, "originX", a.Origin.X, "originY", a.Origin.Y).
			optional("missing", a.Missing)
	}
	counts := func(list []record.Count, key string) []object {
		return objects(list, func(c record.Count) object { return object{"name", c.Name, key, c.N} })
	}
	rename := func(r record.Rename) object { return object{"of", r.Of, "from", r.From, "to", r.To} }
	l.emit(lineContent, "", object{"type", lineContent}.optional(
		"areas", objects(c.Areas, area), "tilesets", counts(c.Tilesets, "columns"), "kinds", counts(c.Kinds, "level"), "renames", objects(c.Renames, rename)))
	return nil
}

func (im *importer) addContentRecord(f *fields) error {
	counts := func(name, key string) []record.Count {
		return innerList(f, name, func(f *fields) record.Count { return record.Count{Name: f.text("name"), N: int(f.uint(key, 31))} })
	}
	c := record.Content{
		Areas: innerList(f, "areas", readArea), Tilesets: counts("tilesets", "columns"), Kinds: counts("kinds", "level"),
		Renames: innerList(f, "renames", func(f *fields) record.Rename {
			return record.Rename{Of: f.text("of"), From: f.text("from"), To: f.text("to")}
		}),
	}
	im.out.add(im.framer.WriteOf(&c))
	return f.done()
}

func readArea(f *fields) record.Area {
	point := func(name string) worlditem.Vec { return worlditem.Vec{X: f.float(name + "X"), Y: f.float(name + "Y")} }
	a := record.Area{
		ID: f.text("key"), Name: f.text("name"), Space: f.text("space"),
		Bounds: worlditem.Rect{Min: point("min"), Max: point("max")}, Origin: point("origin"), Missing: f.flag("missing"),
	}
	f.check("originX", a.Check())
	return a
}
