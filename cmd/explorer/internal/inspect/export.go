package inspect

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/jsonpack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/worlditem"
)

// Export writes the profile as JSON Lines, which docs/profiles.md describes. It
// holds one group in memory at a time. Each of the Problems gets a line too, so
// that Import cannot take the export of a damaged profile for a whole one.
func (p *Profile) Export(ctx context.Context, w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10)
	write := func(json []byte) error {
		_, err := out.Write(append(json, '\n'))
		return err
	}
	fingerprint, err := p.fingerprint(ctx, write)
	if err != nil {
		return err
	}
	for _, problem := range p.Problems.List {
		if err := write(begin(nil).text("type", lineDamage).text("problem", problem.String()).end()); err != nil {
			return err
		}
	}
	end := begin(nil).text("type", lineEnd)
	if fingerprint != "" {
		end = end.text("fingerprint", fingerprint)
	}
	if err := write(end.end()); err != nil {
		return err
	}
	return out.Flush()
}

// line is one line of an export.
type line struct {
	typ string
	// subject tells it from the other lines of its type, in any profile.
	subject string
	// json is good until the next line.
	json []byte
}

// liner makes lines in one buffer, and stops at visit's first error.
type liner struct {
	visit func(line) error
	buf   []byte
	err   error
}

func (l *liner) begin(typ string) object { return begin(l.buf[:0]).text("type", typ) }

func (l *liner) emit(typ, subject string, json []byte) {
	if l.buf = json; l.err == nil {
		l.err = l.visit(line{typ, subject, json})
	}
}

// eachLine visits the lines that say what the profile holds.
func (p *Profile) eachLine(ctx context.Context, visit func(line) error) error {
	l := &liner{visit: visit}
	h, found, err := p.Header(ctx)
	if err != nil {
		return err
	}
	if found {
		l.emit(lineHeader, "", l.begin(lineHeader).header(h).end())
	}
	if err := p.eachGroup(ctx, func(g *group) error { return p.groupLines(l, g) }); err != nil {
		return err
	}
	err = p.eachPlace(ctx, func(id worlditem.ID, place record.Place, _ int) error {
		if typ := tombstone(place.Fate); typ != "" { // the other rows follow from the items
			l.emit(typ, id.String(), l.begin(typ).id("item", id).end())
		}
		return l.err
	})
	if err != nil {
		return err
	}
	err = p.eachOther(ctx, func(e store.Entry) error {
		o := jsonpack.AppendBytes(l.begin(lineOther).text("key", e.Key).key("value"), e.Value)
		l.emit(lineOther, e.Key, object(o).end())
		return l.err
	})
	return cmp.Or(err, l.err)
}

func tombstone(fate record.Fate) string {
	switch fate {
	case record.Destroyed:
		return lineDestroyed
	case record.Consumed:
		return lineConsumed
	}
	return ""
}

func (p *Profile) groupLines(l *liner, g *group) error {
	if g.Empty() {
		return nil
	}
	in := g.key.String()
	l.emit(lineGroup, in, l.begin(lineGroup).text("in", in).int("stamp", g.Stamp).end())
	for _, id := range g.Gone {
		l.emit(lineGone, id.String()+" from "+in, l.begin(lineGone).text("in", in).id("item", id).end())
	}
	for _, e := range g.Tiles {
		subject := fmt.Sprintf("%s (%g, %g) in %s", e.Layer, e.Center.X, e.Center.Y, in)
		l.emit(lineTile, subject, l.begin(lineTile).text("in", in).tileEdit(e).end())
	}
	for _, a := range g.Actions {
		if p.checkAction(g, a) {
			l.emit(lineAction, a.ID.String(), l.begin(lineAction).text("in", in).action(a).end())
		}
	}
	if l.err != nil {
		return l.err
	}
	return p.itemsOf(g, func(it *Item) error {
		l.emit(lineItem, it.ID.String(), it.appendJSON(l.buf[:0], in))
		return l.err
	})
}

// checkAction reports whether an action's arguments can be read.
func (p *Profile) checkAction(g *group, a record.Action) bool {
	_, err := jsonpack.Check(a.Args)
	if err != nil {
		p.Problems.Add(Problem{Class: Damage, Group: g.key, Text: fmt.Sprintf("action %v: %v", a.ID, err)})
	}
	return err == nil
}
