package coop_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/tileedit"
	"github.com/hinterland/hinterland/world/tile"
)

// miner digs stones out of paved land, and builds with them.
type miner struct{ Stones int }

func minerScript() world.ScriptDef {
	return world.Script("miner", miner{}, world.Action("dug", (*miner).dug))
}

func (m *miner) dug(_ *world.Ctx, r world.TileResult) (struct{}, error) {
	m.Stones += stonesIn(r)
	return struct{}{}, nil
}

// stonesIn counts those that were dug, and those that were paid and not built with.
func stonesIn(r world.TileResult) (n int) {
	for _, c := range r.Done {
		n += int(1 - c.Now.Value)
	}
	for _, e := range r.Refused {
		if e.Restore || e.Fill.Value == 1 {
			n++
		}
	}
	return n
}

var stone = tile.Fill{Value: 1}

func digAt(places ...world.Pos) (cells []tile.Edit) {
	for _, pos := range places {
		cells = append(cells, tile.Edit{Layer: "ground", Pos: pos, If: &stone})
	}
	return cells
}

// quarry has the simulation's players dig and build, and checks at every commit to every
// store that no stone is made or lost. Only a merge may change their number.
type quarry struct {
	fail func(format string, args ...any)
	// careless plants a bug: cells are dug whatever they hold.
	careless bool
	totals   map[string]int // by store and lineage
	merged   bool
	pages    map[string]countedPage // by their bytes
	// underWay counts the saved edits that were on their way from one peer to another.
	underWay int
}

type countedPage struct {
	stones    int
	revisions []record.Revision
}

// sites are the corners where four chunks meet, so that an edit has several owners.
const sites = 4

func site(n, cell int) world.Pos { return wt.At(float64(256+n*512+cell%2*16-8), float64(cell/2*16-8)) }

func (q *quarry) act(dice *rand.Rand, me *world.Viewer) {
	edit, build := world.TileEdit{AllOrNone: dice.IntN(3) == 0, Tell: me.Avatar().ID()}, dice.IntN(2) == 0
	for _, n := range dice.Perm(sites * 4)[:1+dice.IntN(4)] {
		cell := digAt(site(n/4, n%4))[0]
		if build {
			cell.If, cell.Restore = new(tile.Fill), dice.IntN(2) == 0
		} else if q.careless {
			cell.If = nil
		}
		if build && !cell.Restore {
			cell.Fill = stone
		}
		edit.Cells = append(edit.Cells, cell)
	}
	_ = world.Edit(me.Avatar(), func(m *miner, ctx *world.Ctx) {
		if _, err := ctx.World().EditTiles(edit); err == nil && build {
			m.Stones -= len(edit.Cells)
		}
	})
}

func (q *quarry) audit(t *testing.T, name string, s store.Store, header record.Header) {
	total, history, merging := 0, header.History(), false
	require.NoError(t, s.Scan(context.Background(), record.GroupPrefix, func(e store.Entry) error {
		page, known := q.pages[string(e.Value)]
		if !known {
			p, err := quarryFramer().OpenPage(e, record.Everything)
			require.NoError(t, err)
			page = countedPage{q.count(t, &p.Group), slices.Collect(maps.Values(p.Revisions))}
			q.pages[string(e.Value)] = page
		}
		total += page.stones
		for _, r := range page.revisions {
			merging = merging || !history.Has(r)
		}
		return nil
	}))
	q.merged = q.merged || merging || len(header.Merged) > 0
	lineage := fmt.Sprint(name, header.Branches, header.Merged)
	if _, known := q.totals[lineage]; merging || !known && q.merged {
		q.totals[lineage] = total
	}
	if total != q.totals[lineage] {
		q.fail("the store of %s has %d stones over what the land had, and not %d", name, total, q.totals[lineage])
	}
}

var quarryFramer = sync.OnceValue(record.NewFramer)

func (q *quarry) count(t *testing.T, g *record.Group) (stones int) {
	for _, e := range g.Tiles {
		if !e.Restored {
			stones += int(e.Fill.Value - 1)
		}
	}
	for _, row := range g.Items {
		var item world.StackItem
		_, err := new(codec.ItemDecoder).Decode(row, &item)
		require.NoError(t, err)
		if item.Kind == "Player" {
			var scripts struct {
				Miner miner `msgpack:"miner"`
			}
			require.NoError(t, msgpack.Unmarshal(item.State, &scripts))
			stones += scripts.Miner.Stones
		}
	}
	for _, a := range g.Actions {
		switch a.Name {
		case "dug":
			var r struct {
				Done    []tile.Change
				Refused []tile.Edit
			}
			require.NoError(t, msgpack.Unmarshal(a.Args, &r))
			stones += stonesIn(world.TileResult{Done: r.Done, Refused: r.Refused})
		case tileedit.ActionName:
			stones += stonesInJob(a.Args)
			q.underWay += min(len(a.Origin.Peer), 1)
		}
	}
	return stones
}

// stonesInJob reads a tile edit that is under way, as docs/format.md describes it.
func stonesInJob(args []byte) (n int) {
	r := pack.NewReader(args)
	for range r.Array() - 1 {
		r.Raw()
	}
	for range r.Array() {
		r.Array()
		r.Raw()
		r.Raw()
		asked := record.ReadTileEdit(&r)
		r.Raw()
		changed := len(r.Raw()) > 1
		if build := asked.Restored || asked.Fill == stone; build != changed {
			n++
		}
	}
	return n
}

// agree returns an error if two players see the quarry differently.
func (*quarry) agree(players []*player) error {
	for n := range sites * 4 {
		seen := make(map[tile.Fill]bool)
		for _, pl := range players {
			if fill, loaded := pl.World.TileAt("ground", site(n/4, n%4)); loaded {
				seen[fill] = true
			}
		}
		if len(seen) > 1 {
			return fmt.Errorf("the players disagree about the tile at %v", site(n/4, n%4))
		}
	}
	return nil
}

func TestTheSimulationNoticesAStoneThatIsDugTwice(t *testing.T) {
	s, noticed := newSimulation(t, 1), false
	s.ledger.quarry.careless, s.ledger.quarry.fail = true, func(string, ...any) { noticed = true }
	for i := 0; i < 20 && !noticed; i++ {
		s.play(50, s.act)
	}
	assert.True(t, noticed)
}

func (pl *player) editTiles(e world.TileEdit) world.ID {
	pl.party.t.Helper()
	request, err := pl.World.EditTiles(e)
	require.NoError(pl.party.t, err)
	return request
}

func (pl *player) awaitTiles(request world.ID) (world.TileResult, error) {
	pl.party.t.Helper()
	var answer world.Event
	pl.party.until("the tiles are edited", func() bool {
		events := pl.heard(world.TilesEdited)
		i := slices.IndexFunc(events, func(e world.Event) bool { return e.Request == request })
		if i >= 0 {
			answer = events[i]
		}
		return i >= 0
	})
	result, _ := answer.Result.(world.TileResult)
	return result, answer.Err
}

func (pl *player) ground(pos world.Pos) tile.Fill {
	fill, _ := pl.World.TileAt("ground", pos)
	return fill
}

func TestOfTwoPlayersWhoMineOneBlockOneGetsIt(t *testing.T) {
	p := newParty(t, 1, &wt.Land{Paved: true})
	host, a, b := p.arrive("host", den), p.arrive("a", den), p.arrive("b", camp)
	first, second := a.editTiles(world.TileEdit{Cells: digAt(den)}), b.editTiles(world.TileEdit{Cells: digAt(den)})
	won, errWon := a.awaitTiles(first)
	lost, errLost := b.awaitTiles(second)
	require.NoError(t, errWon)
	assert.Equal(t, stone, won.Done[0].Was)
	assert.ErrorIs(t, errLost, world.ErrUnexpectedTile)
	assert.Equal(t, digAt(den), lost.Refused)
	for _, pl := range []*player{host, a} {
		assert.Zero(t, pl.ground(den))
		assert.Len(t, pl.heard(world.TilesChanged), 1, pl.Name)
	}
}

func TestAllOrNoneIsUndoneAcrossOwners(t *testing.T) {
	p := newParty(t, 1, &wt.Land{Paved: true})
	host, a, b := p.arrive("host", den), p.arrive("a", camp), p.arrive("b", far)
	require.NoError(t, host.World.SetTile("ground", den, tile.Fill{Value: 5}))
	result, err := b.awaitTiles(b.editTiles(world.TileEdit{Cells: digAt(far, camp, den), AllOrNone: true}))
	assert.ErrorIs(t, err, world.ErrUnexpectedTile)
	assert.Len(t, result.Refused, 3)
	assert.NotEmpty(t, a.heard(world.TilesChanged), "it was dug for a moment")
	assert.Equal(t, []tile.Fill{stone, stone}, []tile.Fill{a.ground(camp), b.ground(far)})
}

func TestAnEditOutlivesTheOwnerThatItWasSentTo(t *testing.T) {
	p := newParty(t, 1, &wt.Land{Paved: true})
	_, a, b := p.arrive("host", camp), p.arrive("a", den), p.arrive("b", den)
	a.save() // so that no autosave is about to come
	require.NoError(t, a.World.SetTile("ground", den.Add(16, 0), tile.Fill{}))
	p.until("b sees the hole", func() bool { return b.ground(den.Add(16, 0)) != stone })
	a.Crash()
	result, err := b.awaitTiles(b.editTiles(world.TileEdit{Cells: digAt(den)}))
	require.NoError(t, err)
	assert.Len(t, result.Done, 1)
	assert.Equal(t, stone, b.ground(den.Add(16, 0)), "the hole was never saved")
	assert.GreaterOrEqual(t, len(b.heard(world.TilesChanged)), 2, "and the game hears that it is undone")
}
