package tileedit

import (
	"cmp"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/tile"
)

// apply does the cells of a job that lie in our chunks, all of which have loaded or failed to.
// It returns a chunk of another owner's if there is more to do there.
func (q *Queue) apply(j *job) (next wigroup.Key) {
	spots := q.locate(j)
	for i := range j.cells {
		if c, at := &j.cells[i], spots[i]; c.state == waiting && at.Group().Owned {
			if fill, _ := at.Fill(); c.If != nil && fill != *c.If {
				j.refuse(c, fault.ErrUnexpectedTile)
			}
		}
	}
	for i := range j.cells {
		switch c, at := &j.cells[i], spots[i]; {
		case !c.open():
		case at == ground.Spot{}: // it was done before this visit, and has only now to be undone
			next = cmp.Or(next, q.cfg.Ground.ChunkOf(c.change.Pos))
		case !at.Group().Owned:
			next = cmp.Or(next, at.Group().Key())
		case c.state == waiting:
			q.do(c, at)
		default:
			q.undo(c, at)
		}
	}
	return next
}

// locate finds the open cells. It refuses those that are nowhere, and drops all but the last that name one cell.
func (q *Queue) locate(j *job) []ground.Spot {
	spots, last := make([]ground.Spot, len(j.cells)), make(map[ground.Spot]int)
	undoingBefore := j.allOrNone && j.err != nil // otherwise the chunks of what comes to be undone are not at hand
	for i := range j.cells {
		c := &j.cells[i]
		if c.state != waiting && (c.state != undoing || !undoingBefore) {
			continue
		}
		at, err := q.cfg.Ground.Locate(c.Layer, c.Pos)
		if err != nil {
			j.refuse(c, cmp.Or(q.loadFailure(c), err))
			continue
		}
		if earlier, twice := last[at]; twice && j.cells[earlier].state == waiting {
			j.cells[earlier].state = repeated
		}
		spots[i], last[at] = at, i
	}
	return spots
}

func (q *Queue) loadFailure(c *cell) error {
	for key := range q.cfg.Ground.Around(c.Layer, c.Pos) {
		if g := q.cfg.Items.Group(key); g != nil && !q.cfg.Ground.Has(key) {
			return q.cfg.Groups.Err(g)
		}
	}
	return nil
}

func (q *Queue) do(c *cell, at ground.Spot) {
	c.state, c.change = done, tile.Change{Layer: c.Layer, Pos: at.Pos()}
	c.change.Was, c.wasEdited = at.Fill()
	if c.Restore {
		q.cfg.Ground.Restore(at)
	} else {
		q.cfg.Ground.Set(at, c.Fill)
	}
	c.change.Now, _ = at.Fill()
}

// undo puts a cell back, unless someone has changed it meanwhile.
func (q *Queue) undo(c *cell, at ground.Spot) {
	switch fill, _ := at.Fill(); {
	case fill != c.change.Now:
		c.giveUp()
	case c.wasEdited:
		c.state = refused
		q.cfg.Ground.Set(at, c.change.Was)
	default:
		c.state = refused
		q.cfg.Ground.Restore(at)
	}
}
