package window

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

const rowHeight = 24

// browser is the dialog that lists the saved groups and their items.
type browser struct {
	saving *world.Receipt // the list waits for it
	groups listing[inspect.Node]
	items  listing[inspect.Item]
	chosen world.GroupKey
}

func newBrowser(s *pane) *browser {
	b := &browser{}
	if s.frozen() { // no commit could finish
		b.readTree(s)
	} else {
		b.saving = s.player.World.Save()
	}
	return b
}

// frozen reports whether the pane's world has stopped streaming and saving.
func (s *pane) frozen() bool { return s.game.clock.Paused && s.member.Peer == nil }

func (b *browser) readTree(s *pane) {
	b.saving = nil
	b.groups.read(s.game, (*inspect.Profile).Tree)
}

func (b *browser) choose(s *pane, key world.GroupKey) {
	b.chosen = key
	b.items.read(s.game, func(p *inspect.Profile, ctx context.Context) ([]inspect.Item, error) { return p.Items(ctx, key) })
}

func (b *browser) draw(s *pane) {
	if b.saving != nil && (b.saving.Done() || b.saving.Err() != nil || s.frozen()) {
		b.readTree(s)
	}
	c := s.canvas
	left := c.Dialog(c.Centered(1000, 600), "Saved in this profile", s.closeDialog)
	c.Text("Only what was touched is saved. Choose a group, then click an item to jump to it.", left.Min.X, left.Max.Y-6, ui.Small)
	left.Max.Y -= 24
	right := left
	left.Max.X = left.Center().X - 5
	right.Min.X = left.Max.X + 10
	if b.chosen.IsZero() && len(b.groups.rows) > 0 {
		b.choose(s, b.groups.rows[0].Key)
	}
	b.groups.draw(c, left, func(n inspect.Node) row { return b.groupRow(s.player.World, n) }, func(n inspect.Node) { b.choose(s, n.Key) })
	b.items.draw(c, right, itemRow, func(item inspect.Item) {
		s.jumpTo(item)
		s.closeDialog()
	})
}

func (b *browser) groupRow(w *world.World, n inspect.Node) row {
	r := row{depth: n.Depth, name: n.Key.String(), detail: fmt.Sprintf("%d saved", n.Items), chosen: n.Key == b.chosen}
	if n.Key.Class == wigroup.Child { // a profile has no name for an owner that was never touched
		owner, _ := w.Item(n.Key.Owner)
		id := n.Key.Owner.String()
		r.name = cmp.Or(n.Owner, owner.Name(), "Item "+id[:6]+"…"+id[len(id)-4:]) + ": " + cmp.Or(n.Key.Name, "contents")
	}
	if n.Gone > 0 {
		r.detail += fmt.Sprintf(", %d gone", n.Gone)
	}
	if n.Damaged {
		r.detail = "damaged"
	}
	return r
}

func itemRow(item inspect.Item) row {
	r := row{name: item.Name.String(), detail: fmt.Sprintf("%s at %.0f, %.0f", item.Kind, item.At.X, item.At.Y)}
	if !item.Holder.IsZero() {
		r.depth = 1
	}
	return r
}

// listing is a scrolling list whose rows are read from the store on a goroutine.
type listing[T any] struct {
	result chan readResult[T]
	cancel context.CancelFunc
	rows   []T
	status string // shown while there are no rows
	top    int
}

type readResult[T any] struct {
	rows []T
	err  error
}

type row struct {
	depth        int
	name, detail string
	chosen       bool
}

func (l *listing[T]) read(g *game, list func(*inspect.Profile, context.Context) ([]T, error)) {
	if l.cancel != nil {
		l.cancel()
	}
	if g.opts.Store == nil {
		l.status = "This world has no profile."
		return
	}
	ctx, cancel := context.WithCancel(g.ctx)
	result := make(chan readResult[T], 1)
	*l = listing[T]{result: result, cancel: cancel, status: "Reading…"}
	g.workers.Go(func() {
		defer cancel()
		rows, err := list(inspect.New(g.opts.Store), ctx)
		result <- readResult[T]{rows, err}
	})
}

func (l *listing[T]) collect() {
	select {
	case r := <-l.result:
		l.rows, l.status = r.rows, "Nothing is saved here."
		if r.err != nil {
			l.status = r.err.Error()
		}
	default:
	}
}

func (l *listing[T]) draw(c *ui.Canvas, box ui.Rect, describe func(T) row, clicked func(T)) {
	const gutter, indent, deepest = 10, 16, 12
	l.collect()
	c.Chip(box, ui.Night)
	if len(l.rows) == 0 {
		for i, line := range c.Wrap(l.status, ui.Small, box.Size().X-2*gutter, 8) {
			c.Text(line, box.Min.X+gutter, box.Min.Y+16+float64(i)*18, ui.Small)
		}
		return
	}
	fits := max(int(box.Size().Y/rowHeight), 1)
	l.top = max(min(l.top, len(l.rows)-fits), 0)
	shown := l.rows[l.top:min(l.top+fits, len(l.rows))]
	c.Region(box, func(m ui.Mouse) {
		l.top -= 3 * m.Wheel
		i := int((m.At.Y - box.Min.Y) / rowHeight)
		if m.At.X >= box.Max.X-2*gutter && (m.Click || m.Drag != ui.Vec{}) {
			l.top = int((m.At.Y-box.Min.Y)/box.Size().Y*float64(len(l.rows))) - fits/2
		} else if m.Click && i < len(shown) {
			clicked(shown[i])
		}
	})
	for i, value := range shown {
		r, style := describe(value), ui.Body
		line := worlditem.XYWH(box.Min.X, box.Min.Y+float64(i)*rowHeight, box.Size().X-gutter, rowHeight)
		if r.chosen || line.Contains(c.Cursor()) {
			c.Chip(line, ui.Slate)
			style = style.In(ui.Gold)
		}
		x, y := line.Min.X+gutter+float64(min(r.depth, deepest))*indent, line.Center().Y
		detail := c.Fit(r.detail, ui.Small, line.Size().X/2)
		c.Text(c.Fit(r.name, style, line.Max.X-x-c.Width(detail, ui.Small)-2*gutter), x, y, style)
		c.Text(detail, line.Max.X-gutter, y, ui.Small.Anchored(1))
	}
	if len(l.rows) > fits {
		perRow := (box.Size().Y - gutter) / float64(len(l.rows))
		c.Chip(worlditem.XYWH(box.Max.X-8, box.Min.Y+float64(l.top)*perRow, 6, float64(fits)*perRow+gutter), ui.Brass)
	}
}
