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
	h, err := p.headerIfAny(ctx)
	if err != nil {
		return err
	}
	fingerprint, err := p.fingerprint(ctx, h, write)
	if err != nil {
		return err
	}
	for _, problem := range p.Problems.List {
		_ = write(object{"type", lineDamage, "problem", problem.String()}.appendJSON(nil)) // Flush returns the error
	}
	_ = write(object{"type", lineEnd}.optional("fingerprint", fingerprint).appendJSON(nil))
	return out.Flush()
}

func (p *Profile) headerIfAny(ctx context.Context) (*record.Header, error) {
	h, found, err := p.Header(ctx)
	if !found {
		return nil, err
	}
	return &h, nil
}

// line is one line of an export.
type line struct {
	typ string
	// subject tells it from the other lines of its type, in any profile.
	subject string
	object
}

// lineVisitor passes lines to visit until that fails.
type lineVisitor struct {
	visit func(line) error
	err   error
}

func (l *lineVisitor) emit(typ, subject string, o object) {
	if l.err == nil {
		l.err = l.visit(line{typ, subject, o})
	}
}

// eachLine visits the lines that say what the profile holds, starting with a header unless that is nil.
func (p *Profile) eachLine(ctx context.Context, h *record.Header, visit func(line) error) error {
	l := &lineVisitor{visit: visit}
	if h != nil {
		l.emit(lineHeader, "", headerLine(*h))
	}
	if err := p.contentLine(ctx, l); err != nil {
		return err
	}
	if err := p.eachGroup(ctx, func(g *group) error { return p.groupLines(l, g) }); err != nil {
		return err
	}
	err := p.eachPlace(ctx, func(id worlditem.ID, place record.Place, _ int) error {
		if typ := tombstone(place.Fate); typ != "" { // the other rows follow from the items
			l.emit(typ, id.String(), object{"type", typ, "item", id.String()})
		}
		return l.err
	})
	if err != nil {
		return err
	}
	if err := p.doomedLines(ctx, l); err != nil {
		return err
	}
	err = p.eachRemoval(ctx, func(id worlditem.ID, r record.Removal) error {
		l.emit(lineRemoved, id.String(), object{"type", lineRemoved, "item", id.String()}.optional("fate", tombstone(r.Fate), "overruled", r.Overruled).revision("revision", r.Revision))
		return l.err
	})
	if err != nil {
		return err
	}
	err = p.eachOther(ctx, func(e store.Entry) error {
		l.emit(lineOther, e.Key, object{"type", lineOther, "key", e.Key, "value", e.Value})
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

func (p *Profile) groupLines(l *lineVisitor, g *group) error {
	if g.Empty() {
		return nil
	}
	in := g.key.String()
	l.emit(lineGroup, in, object{"type", lineGroup, "in", in, "stamp", g.Stamp})
	for _, id := range g.Gone {
		l.emit(lineGone, id.String()+" from "+in, object{"type", lineGone, "in", in, "item", id.String()})
	}
	for _, e := range g.Tiles {
		subject := fmt.Sprintf("%s (%g, %g) in %s", e.Layer, e.Center.X, e.Center.Y, in)
		l.emit(lineTile, subject, tileLine(in, e).revision("revision", g.Revisions[e.ID()]))
	}
	for _, a := range g.Actions {
		if p.checkAction(g, a) {
			l.emit(lineAction, a.ID.String(), actionLine(in, a).revision("revision", g.Revisions[a.ID]))
		}
	}
	return p.itemsOf(g, func(it *Item) error {
		l.emit(lineItem, it.ID.String(), it.line(in))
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
