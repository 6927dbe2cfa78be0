package tileedit

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// ActionName marks the saved actions that are tile edits. They have no target.
const ActionName = "(edit tiles)"

// job is one edit and what has become of it so far. It is all that passes from one owner to the next.
type job struct {
	request   worlditem.ID
	cells     []cell
	allOrNone bool
	// tell, last seen in tellIn, is sent the result.
	tell   worlditem.ID
	tellIn wigroup.Key
	// err is why the first cell was refused.
	err error
}

type cell struct {
	tile.Edit
	state state
	// change and wasEdited are set once it is done.
	change    tile.Change
	wasEdited bool
}

type state uint8

const (
	waiting state = iota
	done
	refused
	// repeated is a cell that the edit names again later.
	repeated
	// undoing is done, but is to be put back since another was refused.
	undoing
)

func (c *cell) open() bool { return c.state == waiting || c.state == undoing }

// giveUp leaves an open cell as it is.
func (c *cell) giveUp() {
	if c.state == undoing {
		c.state = done
	} else {
		c.state = refused
	}
}

// refuse gives up a cell, and the rest with it if they go together.
func (j *job) refuse(c *cell, why error) {
	c.giveUp()
	if j.err != nil {
		return
	}
	j.err = fmt.Errorf("edit the tile of layer %.80q at %v: %w", c.Layer, c.Pos, why)
	for i := 0; i < len(j.cells) && j.allOrNone; i++ {
		switch other := &j.cells[i]; other.state {
		case waiting:
			other.state = refused
		case done:
			other.state = undoing
		}
	}
}

func (j *job) result() Result {
	r := Result{Request: j.request}
	for _, c := range j.cells {
		switch c.state {
		case done:
			r.Done = append(r.Done, c.change)
		case refused:
			r.Refused = append(r.Refused, c.Edit)
		}
	}
	return r
}

// encode returns
//
//	[request ID, all or none, ID to tell, its group, error text, [cause...], [cell...]]
//	cell: [state, space, asked, [expected], [was, now, was edited]]
//
// Asked, expected, was and now are record.TileEdits. The last two lists are empty if there is nothing to say.
func (j *job) encode() []byte {
	b := pack.Bool(codec.AppendID(pack.Array(nil, 7), j.request), j.allOrNone)
	b = record.AppendKey(codec.AppendID(b, j.tell), j.tellIn)
	failure, crossed := j.err.(*fault.Remote) //nolint:errorlint // one that wraps it has another text
	if !crossed {
		failure = cmp.Or(fault.ToRemote(j.err), new(fault.Remote))
	}
	b = pack.AppendList(pack.String(b, failure.Text), failure.Causes, pack.Uint)
	return pack.AppendList(b, j.cells, appendCell)
}

func appendCell(b []byte, c cell) []byte {
	b = pack.String(pack.Uint(pack.Array(b, 5), uint64(c.state)), c.Pos.Space)
	b = record.TileEdit{Layer: c.Layer, Center: c.Pos.Vec(), Fill: c.Fill, Restored: c.Restore}.Append(b)
	if c.If == nil {
		b = pack.Array(b, 0)
	} else {
		b = record.TileEdit{Fill: *c.If}.Append(pack.Array(b, 1))
	}
	if c.state != done && c.state != undoing {
		return pack.Array(b, 0)
	}
	b = record.TileEdit{Center: c.change.Pos.Vec(), Fill: c.change.Was}.Append(pack.Array(b, 3))
	return pack.Bool(record.TileEdit{Fill: c.change.Now}.Append(b), c.wasEdited)
}

var errShape = errors.New("a list has the wrong length")

// decodeJob undoes encode. It is safe on any input.
func decodeJob(data []byte) (job, error) {
	r := pack.NewReader(data)
	if r.Array() != 7 {
		r.Fail(errShape)
	}
	j := job{request: codec.ReadID(&r), allOrNone: r.Bool(), tell: codec.ReadID(&r), tellIn: record.ReadKey(&r)}
	failure := &fault.Remote{Text: string(r.Text()), Causes: pack.List(&r, 1, func(r *pack.Reader) uint64 { return r.Uint(64) })}
	if failure.Text != "" {
		j.err = failure
	}
	j.cells = pack.List(&r, 8, readCell)
	if !j.tell.IsZero() && r.Err() == nil {
		r.Fail(j.tellIn.Check())
	}
	return j, r.End()
}

func readCell(r *pack.Reader) (c cell) {
	if r.Array() != 5 {
		r.Fail(errShape)
	}
	c.state = state(r.Uint(8))
	space, asked := string(r.Text()), record.ReadTileEdit(r)
	c.Edit = tile.Edit{Layer: asked.Layer, Pos: worlditem.Pos{Space: space, X: asked.Center.X, Y: asked.Center.Y}, Fill: asked.Fill, Restore: asked.Restored}
	if expected := pack.List(r, 4, record.ReadTileEdit); len(expected) > 0 {
		c.If = &expected[0].Fill
	}
	switch r.Array() {
	case 0:
	case 3:
		was, now := record.ReadTileEdit(r), record.ReadTileEdit(r)
		c.change = tile.Change{Layer: c.Layer, Pos: worlditem.Pos{Space: space, X: was.Center.X, Y: was.Center.Y}, Was: was.Fill, Now: now.Fill}
		c.wasEdited = r.Bool()
	default:
		r.Fail(errShape)
	}
	if c.state > undoing {
		r.Fail(fmt.Errorf("a cell is in the unknown state %d", c.state))
	}
	r.Fail(cmp.Or(checkCell(c.Edit), ground.CheckFill(c.change.Was)))
	return c
}

func checkCell(e tile.Edit) error {
	switch {
	case e.Restore && e.Fill != (tile.Fill{}):
		return errors.New("it has both Restore and a Fill")
	case len(e.Layer) > worlditem.MaxNameSize:
		return fmt.Errorf("its layer's name is %d bytes long; the limit is %d", len(e.Layer), worlditem.MaxNameSize)
	}
	return cmp.Or(e.Pos.Check(), ground.CheckFill(e.Fill))
}
