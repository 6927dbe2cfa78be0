package patch

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/internal/profile/replica"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/storetest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

var (
	cells  = grid.Grid{Size: 256, Levels: 3}
	header = record.Header{ChunkSize: 256, Levels: 3, Commit: 1, Format: 2, Branches: []record.Branch{{Name: "main"}}}
)

func at(x, y float64) worlditem.Pos { return worlditem.Pos{X: x, Y: y} }

// rooms returns content with an area of 512 by 512 at each X, and a tileset of 4 columns.
func rooms(xs map[string]float64) *Content {
	c := &Content{Columns: func(string) int { return 4 }, LevelOf: func(*worlditem.StackItem) uint8 { return 0 }}
	for _, name := range []string{"a", "b", "c"} {
		if x, ok := xs[name]; ok {
			c.Areas = append(c.Areas, Area{Area: record.Area{ID: "#" + name, Name: name, Bounds: worlditem.XYWH(x, 0, 512, 512), Origin: worlditem.Vec{X: x}}})
		}
	}
	return c
}

// play saves a coin and a tile edit at each position, with its X as the edit's value.
func play(t *testing.T, c *Content, places ...worlditem.Pos) store.Store {
	s, b, minter := store.NewMemory(), new(journal.Batch), worlditem.NewMinter(1)
	for _, p := range places {
		coin := worlditem.StackItem{ID: minter.Next(), Kind: "Coin", Pos: p, Tracked: true}
		b.Put(cells.Key(p, 0), coin.ID, codec.AppendItem(nil, &coin, 0))
		b.EditTile(cells.Key(p, 0), record.TileEdit{Layer: "walls", Center: p.Vec(), Fill: tile.Fill{Value: int32(p.X), Tile: worlditem.Tile{Set: "bricks", Index: 7}}})
	}
	_, err := journal.NewProfile(s).WithWitness(Witness(c)).Commit(t.Context(), b, header)
	require.NoError(t, err)
	return s
}

// patched applies a patch, and makes it durable.
func patched(t *testing.T, s store.Store, c *Content) []Note {
	out, notes, err := Apply(t.Context(), s, header, c)
	require.NoError(t, err)
	require.NoError(t, out.Commit(t.Context(), nil))
	return notes
}

// saved returns the coins and the edits, after checking their groups, their revisions and the index.
func saved(t *testing.T, s store.Store) (coins []worlditem.Pos, edits map[worlditem.Pos]tile.Fill) {
	keys, err := listGroups(t.Context(), s)
	require.NoError(t, err)
	profile := journal.NewProfile(s)
	edits = make(map[worlditem.Pos]tile.Fill)
	for _, key := range keys {
		g, _, err := profile.Whole(t.Context(), key)
		require.NoError(t, err)
		for _, row := range g.Items {
			found := profile.Find(t.Context(), row.ID())
			require.Equal(t, key, cells.Key(found.Item.Pos, key.Level))
			require.Equal(t, header.Revision(), g.Revisions[row.ID()])
			coins = append(coins, found.Item.Pos)
		}
		for _, e := range g.Tiles {
			p := worlditem.Pos{Space: key.Name, X: e.Center.X, Y: e.Center.Y}
			require.Equal(t, key, cells.Key(p, 0))
			edits[p] = e.Fill
		}
	}
	return coins, edits
}

func values(edits map[worlditem.Pos]tile.Fill) map[worlditem.Pos]int32 {
	out := make(map[worlditem.Pos]int32)
	for p, fill := range edits {
		out[p] = fill.Value
	}
	return out
}

func TestAProfileThatIsUpToDateCostsOneRead(t *testing.T) {
	c := rooms(map[string]float64{"a": 0})
	disk := storetest.NewFaulty(play(t, c, at(8, 8)))
	out, notes, err := Apply(t.Context(), disk, header, c)
	require.NoError(t, err)
	assert.Same(t, disk, out)
	assert.Empty(t, notes)
	assert.Equal(t, []int{1, 0}, []int{disk.Calls(storetest.Read), disk.Calls(storetest.Scan | storetest.Commit)})
}

func TestAreasCanSwapPlaces(t *testing.T) {
	s := play(t, rooms(map[string]float64{"a": 0, "b": 512}), at(8, 8), at(520, 8), at(5000, 8))
	notes := patched(t, s, rooms(map[string]float64{"a": 512, "b": 0}))
	coins, edits := saved(t, s)
	assert.Len(t, coins, 3)
	assert.Equal(t, map[worlditem.Pos]int32{at(520, 8): 8, at(8, 8): 520, at(5000, 8): 5000}, values(edits))
	require.Len(t, notes, 2)
	assert.Equal(t, `the area "a" has moved from (0.0, 0.0) to (512.0, 0.0), with 1 item and 1 tile edit`, notes[0].String())
}

func TestAnAreaThatGrowsLeftwardsMovesNothing(t *testing.T) {
	c := rooms(map[string]float64{"a": 0})
	s := play(t, c, at(8, 8))
	c.Areas[0].Bounds.Min.X, c.Areas[0].Origin.X = -64, -64
	assert.Empty(t, patched(t, s, c))
	patched(t, s, rooms(map[string]float64{"a": 1000}))
	coins, _ := saved(t, s)
	assert.Equal(t, []worlditem.Pos{at(1072, 8)}, coins, "the new corner was remembered")
}

func TestWhatAMissingAreaHeldWaitsForItsReturn(t *testing.T) {
	s := play(t, rooms(map[string]float64{"a": 0, "b": 512, "c": 2048}), at(8, 8), at(520, 8), at(2056, 8))
	without := rooms(map[string]float64{"b": 0})
	notes := patched(t, s, without)
	assert.Contains(t, notes, Note{Change: AreaMissing, Name: "a", Items: 1, TileEdits: 1, Unplaced: true})
	coins, edits := saved(t, s)
	assert.ElementsMatch(t, []worlditem.Pos{at(8, 8), at(8, 8), at(2056, 8)}, coins)
	assert.Equal(t, map[worlditem.Pos]int32{{Space: "~parked/#a", X: 8, Y: 8}: 8, at(8, 8): 520, at(2056, 8): 2056}, values(edits))
	assert.Empty(t, patched(t, s, without), "it is reported once")

	patched(t, s, rooms(map[string]float64{"a": 4096, "b": 0, "c": 8192}))
	coins, edits = saved(t, s)
	assert.Contains(t, coins, at(8200, 8))
	assert.Equal(t, map[worlditem.Pos]int32{at(4104, 8): 8, at(8, 8): 520, at(8200, 8): 2056}, values(edits))
}

func TestAnEditThatLosesItsCellIsKept(t *testing.T) {
	s := play(t, rooms(map[string]float64{"a": 0}), at(8, 8), at(1032, 8))
	notes := patched(t, s, rooms(map[string]float64{"a": 1024}))
	assert.Contains(t, notes, Note{Change: CellTaken, Name: parkedSpace, TileEdits: 1, Unplaced: true})
	_, edits := saved(t, s)
	assert.Equal(t, map[worlditem.Pos]int32{at(1032, 8): 8, {Space: parkedSpace, X: 1032, Y: 8}: 1032}, values(edits))
}

func TestPicturesFollowTheirSheetsColumns(t *testing.T) {
	c := rooms(nil)
	s := play(t, c, at(8, 8))
	for _, step := range []struct {
		columns  int
		index    int32
		unplaced bool
	}{{6, 9, false}, {0, 9, false}, {4, 7, false}, {3, 7, true}} {
		c.Columns = func(string) int { return step.columns }
		notes := patched(t, s, c)
		_, edits := saved(t, s)
		assert.Equal(t, step.index, edits[at(8, 8)].Tile.Index, step)
		assert.Equal(t, step.unplaced, len(notes) == 2, step)
	}
}

func TestARenameIsAppliedOnce(t *testing.T) {
	c := rooms(nil)
	s := play(t, c, worlditem.Pos{Space: "up"}, worlditem.Pos{Space: "down", X: 1})
	c.Renames, _ = Renames(Space, map[string][]string{"up": {"down"}, "down": {"up"}})
	for range 2 {
		patched(t, s, c)
		coins, _ := saved(t, s)
		assert.ElementsMatch(t, []worlditem.Pos{{Space: "down"}, {Space: "up", X: 1}}, coins)
	}
	_, err := Renames(Layer, map[string][]string{"a": {"old"}, "b": {"old"}})
	assert.ErrorContains(t, err, `the layer "old" is listed twice`)
}

func TestAJourneyKeepsItsEndsInTheirAreas(t *testing.T) {
	m := newMover(rooms(map[string]float64{"a": 0, "b": 512}).record(), rooms(map[string]float64{"a": 0, "b": 1024}))
	m.prepare(t.Context())
	s := worlditem.StackItem{Journey: &worlditem.Journey{Route: []worlditem.Vec{{X: 8}, {X: 520}}, Speed: 1}}
	m.rewriter.item(&s, true)
	assert.Equal(t, []worlditem.Vec{{X: 8}, {X: 1032}}, s.Journey.Route)
}

func TestLargeItemsOfFormat1AreRefiled(t *testing.T) {
	c, old := rooms(nil), header
	s := play(t, c, at(8, 8))
	c.LevelOf, old.Format = func(*worlditem.StackItem) uint8 { return 2 }, 1
	out, notes, err := Apply(t.Context(), s, old, c)
	require.NoError(t, err)
	assert.Equal(t, []Note{{Change: Refiled, Items: 1}}, notes)
	keys, _ := listGroups(t.Context(), out)
	assert.Contains(t, keys, cells.Key(at(8, 8), 2))
}

func TestADamagedGroupDoesNotHoldUpTheRest(t *testing.T) {
	s := play(t, rooms(map[string]float64{"a": 0}), at(8, 8), at(300, 8))
	key := record.GroupPrefix + wigroup.ChunkKey("", 0, 0, 0).String()
	require.NoError(t, s.Commit(t.Context(), []store.Write{{Key: key, Value: []byte("scribble")}}))
	notes := patched(t, s, rooms(map[string]float64{"a": 1024}))
	assert.Equal(t, GroupDamaged, notes[len(notes)-1].Change)
	coins, _ := saved(t, s)
	assert.Equal(t, []worlditem.Pos{at(1324, 8)}, coins)
	assert.Equal(t, "scribble", contents(t, s)[key])
}

func contents(t *testing.T, s store.Store) map[string]string {
	all := make(map[string]string)
	require.NoError(t, s.Scan(t.Context(), "", func(e store.Entry) error {
		all[e.Key] = string(e.Value)
		return e.Err
	}))
	return all
}

type readOnly struct{ store.Store }

func (readOnly) Commit(context.Context, []store.Write) error { return store.ErrReadOnly }

// With little memory, the patch takes many commits.
func TestAPatchIsAllOrNothingWhereverTheStoreFails(t *testing.T) {
	const memory = 600
	var places []worlditem.Pos
	for x := 8.0; x < 1024; x += 128 {
		places = append(places, at(x, 8))
	}
	before, after := rooms(map[string]float64{"a": 0, "b": 512}), rooms(map[string]float64{"a": 128, "b": 640})
	describe := func(s store.Store) string {
		coins, edits := saved(t, s)
		return fmt.Sprint(coins, edits, contents(t, s)[record.ContentKey])
	}
	s := play(t, before, places...)
	was := describe(s)
	shown, _, err := apply(t.Context(), readOnly{s}, header, after, memory)
	require.NoError(t, err)
	want := describe(shown)
	require.Equal(t, was, describe(s))
	require.NotEqual(t, was, want)

	for _, happens := range []bool{false, true} {
		for n, failed := 0, true; failed; n++ {
			s := play(t, before, places...)
			disk := storetest.NewFaulty(s)
			disk.Fail(storetest.Fault{Skip: n, After: happens})
			_, _, err := apply(t.Context(), disk, header, after, memory)
			failed = disk.Failed() > 0
			if err == nil {
				require.Equal(t, want, describe(s), "call %d", n)
			}
			require.True(t, failed || err == nil && disk.Calls(storetest.Commit) > 4)

			require.NoError(t, replica.Recover(t.Context(), s))
			require.Contains(t, []string{was, want}, describe(s), "call %d", n)
			patched(t, s, after)
			require.Equal(t, want, describe(s), "call %d", n)
		}
	}
}

func FuzzContent(f *testing.F) {
	c := rooms(map[string]float64{"a": 0, "b": 512}).record()
	c.Tilesets, c.Renames = []record.Count{{Name: "bricks", N: 3}}, []record.Rename{{Of: Layer, From: "a", To: "b"}}
	f.Add(c.Encode(), []byte("\x83\xa5Space\xa0\xa1X\x01\xa1Y\x02\x83\xa3Set\xa6bricks\xa5Index\x04\xa4Flip\x00"))
	f.Fuzz(func(t *testing.T, remembered, values []byte) {
		old, _ := record.DecodeContent(remembered)
		m := newMover(old, rooms(map[string]float64{"a": 512}))
		m.prepare(t.Context())
		m.rewriter.values(values)
		now := m.record(true)
		_, err := record.DecodeContent(now.Encode())
		require.NoError(t, err)
	})
}
