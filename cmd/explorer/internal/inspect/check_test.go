package inspect_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/inspecttest"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

func TestAPlayedProfileIsSound(t *testing.T) {
	p := inspect.New(play(t))
	n, err := p.Check(t.Context())
	require.NoError(t, err)
	assert.Empty(t, p.Problems.List)
	assert.Equal(t, inspect.Checked{Groups: 6, Items: inspecttest.Items, IndexRows: 9}, n)
}

// faults each spoil the story in one way, and say what Check must report first
// and how many items Repair must then keep.
var faults = map[string]struct {
	plant func(save)
	class inspect.Class
	kept  int
}{
	"damaged record":     {func(s save) { s.spoil(recordKey(s.Home)) }, inspect.Damage, inspecttest.Items - 5},
	"damaged index row":  {func(s save) { s.spoil(record.IndexKey(s.Chest)) }, inspect.Damage, inspecttest.Items},
	"damaged tombstone":  {func(s save) { s.spoil(record.IndexKey(s.Smashed)) }, inspect.Damage, inspecttest.Items},
	"missing header":     {func(s save) { s.write(record.HeaderKey, nil) }, inspect.Damage, inspecttest.Items},
	"missing record":     {func(s save) { s.write(recordKey(s.Away), nil) }, inspect.Missing, inspecttest.Items - 1},
	"missing index row":  {func(s save) { s.write(record.IndexKey(s.Chest), nil) }, inspect.Misfiled, inspecttest.Items},
	"missing tombstone":  {func(s save) { s.write(record.IndexKey(s.Eaten), nil) }, inspect.Misfiled, inspecttest.Items},
	"damaged index page": {func(s save) { s.spoil(record.IndexPageKey(s.Coin)) }, inspect.Damage, inspecttest.Items},
	"missing index page": {func(s save) { s.write(record.IndexPageKey(s.Coin), nil) }, inspect.Misfiled, inspecttest.Items},
	"wrong holder": {func(s save) {
		s.seal(record.IndexKey(s.Coin), record.Place{Fate: record.Kept, Group: s.Home, Holder: s.Chest}.Encode())
	}, inspect.Misfiled, inspecttest.Items},
	"tombstone of the living": {func(s save) {
		s.seal(record.IndexKey(s.Mule), record.Place{Fate: record.Destroyed}.Encode())
	}, inspect.Misfiled, inspecttest.Items},
	"doubled container":  {func(s save) { s.insert(s.Away, s.row(s.Home, s.Chest)) }, inspect.Doubled, inspecttest.Items},
	"held and loose":     {func(s save) { s.insert(s.Away, s.row(s.Home, s.Bag)) }, inspect.Doubled, inspecttest.Items},
	"destroyed owner":    {func(s save) { s.insert(wigroup.ChildKey(s.Smashed, ""), stray(nil)) }, inspect.Orphan, inspecttest.Items + 1},
	"own owner":          {func(s save) { s.insert(wigroup.ChildKey(strayID, ""), stray(nil)) }, inspect.Orphan, inspecttest.Items + 1},
	"consumed owner":     {func(s save) { s.insert(wigroup.ChildKey(s.Eaten, ""), stray(nil)) }, inspect.Orphan, inspecttest.Items + 1},
	"lost page":          {func(s save) { s.write(s.addPages()[2], nil) }, inspect.Damage, inspecttest.Items + 2},
	"lost list of pages": {func(s save) { s.write(s.addPages()[0], nil) }, inspect.Damage, inspecttest.Items + 3},
	"unlisted page": {func(s save) {
		s.seal(record.PageKey(s.addPages()[0], s.Chest), new(record.Page).Append(nil))
	}, inspect.Damage, inspecttest.Items + 3},
	"value set aside":               {func(s save) { s.write("x/o/shared@3", []byte("spoilt")) }, inspect.Damage, inspecttest.Items},
	"damaged removal":               {func(s save) { s.spoil(record.RemovalKey(strayID)) }, inspect.Damage, inspecttest.Items},
	"damaged list of doomed groups": {func(s save) { s.spoil(record.DoomedKey) }, inspect.Damage, inspecttest.Items},
	"damaged lineage": {func(s save) {
		s.Share(s.t)
		s.spoil(record.LineageKey)
	}, inspect.Damage, inspecttest.Items},
	"unsaved item": {func(s save) {
		s.seal(record.UnsavedKey, pack.Marshal([]record.Unsaved{{Item: s.Chest, Group: s.Home, Size: 1 << 30}}))
	}, inspect.Unsaved, inspecttest.Items},
	"unknown owner": {func(s save) {
		s.insert(wigroup.ChildKey(worlditem.IDFromBytes([16]byte{2}), ""), stray(nil))
	}, inspect.Orphan, inspecttest.Items + 1},
}

var strayID = worlditem.IDFromBytes([16]byte{1})

func stray(state []byte) codec.Row {
	return codec.AppendItem(nil, &worlditem.StackItem{ID: strayID, Kind: "Bread", State: state}, 0)
}

// addPages saves a group of three pages, each with one item, and returns its keys.
func (s save) addPages() (keys []string) {
	var whole record.Page
	state, err := codec.AppendValue(nil, worlditem.Props{"text": strings.Repeat("x", 15_000)})
	require.NoError(s.t, err)
	for n := range byte(3) {
		whole.Items = append(whole.Items, codec.AppendItem(nil, &worlditem.StackItem{ID: worlditem.IDFromBytes([16]byte{3, n}), Kind: "Bread", State: state}, 0))
	}
	whole.Layout(recordKey(wigroup.ChunkKey("library", 0, 0, 0)), func(key string, p record.Page) {
		s.seal(key, p.Append(nil))
		keys = append(keys, key)
	})
	return keys
}

func TestCheckFindsEachFaultAndRepairMendsIt(t *testing.T) {
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			s := play(t)
			fault.plant(s)
			seen := problems(t, s)
			require.NotEmpty(t, seen)
			assert.Equal(t, fault.class, seen[0].Class, seen)

			_, err := inspect.New(s).Repair(t.Context())
			require.NoError(t, err)
			assert.Empty(t, problems(t, s))
			assert.Len(t, found(t, s, inspect.Query{}), fault.kept)
		})
	}
}

func TestUnreadableScriptsAreDamageToTheirItemAlone(t *testing.T) {
	for _, state := range append(packtest.Liars(), []byte{7}, append([]byte{0x81, 0xa0}, packtest.Nest(1<<20)...)) {
		s := play(t)
		s.insert(s.Home, stray(state))
		seen := problems(t, s)
		require.Len(t, seen, 1)
		assert.Equal(t, inspect.Problem{Class: inspect.Damage, Group: s.Home, Item: strayID, Text: seen[0].Text}, seen[0])
		assert.Len(t, found(t, s, inspect.Query{}), inspecttest.Items)
	}
}

func TestAfterRepairLostAuthoredItemsAreBackAndTheOwnerlessAreOnTheGround(t *testing.T) {
	s := play(t)
	s.spoil(recordKey(s.Away))
	s.spoil(recordKey(s.Hero))
	done, err := inspect.New(s).Repair(t.Context())
	require.NoError(t, err)
	assert.Equal(t, inspect.Repaired{Restored: 1, Players: []string{s.Hero.Name}, Lost: 1, Dropped: 1}, done)

	g := s.Resume(t, s)
	assert.Equal(t, worldtest.At(40, 10), g.Live(s.Carried).Pos())
	assert.Equal(t, s.Away, g.Live(s.Cargo).Group())
	assert.Equal(t, s.Home, g.Live(s.Mule).Group())
	assert.Equal(t, 1, g.Count("Mule"))
	assert.False(t, g.IsLive(s.Smashed))
}

func TestWhatWasSavedBesideADamagedRecordIsReadAndKept(t *testing.T) {
	s := play(t)
	s.spoil(recordKey(s.Away))
	s.Config.Store = s
	g := worldtest.Open(t, s.Config)
	g.Watch(worldtest.At(400, 100))
	since := g.Make("Gem", worldtest.At(400, 50)).ID()
	g.Commit()
	assert.Contains(t, found(t, s, inspect.Query{Kind: "Gem"}), since)

	_, err := inspect.New(s).Repair(t.Context())
	require.NoError(t, err)
	assert.Empty(t, problems(t, s))
	assert.NotNil(t, s.row(s.Away, since))
	assert.NotContains(t, contents(t, s), record.OverflowPrefix+s.Away.String())
}

// FuzzRecord gives the readers a record whose checksum is right.
func FuzzRecord(f *testing.F) {
	story := play(f)
	before := contents(f, story)
	for _, key := range []wigroup.Key{story.Home, story.Away, story.Hero, wigroup.ChunkKey("cellar", 0, -20, 0)} {
		g := story.group(key)
		f.Add(g.Append(nil))
	}
	framer := record.NewFramer()
	f.Fuzz(func(t *testing.T, payload []byte) {
		s := save{store.NewMemory(), story.Story, t}
		for key, value := range before {
			s.write(key, value)
		}
		s.write(recordKey(s.Home), framer.Seal(recordKey(s.Home), payload))
		p := inspect.New(s)
		require.NoError(t, p.Export(t.Context(), io.Discard))
		require.NoError(t, inspect.Diff(t.Context(), inspect.New(story), p, func(inspect.Change) error { return nil }))
		_, err := p.Tree(t.Context())
		require.NoError(t, err)
		_, err = p.Repair(t.Context())
		require.NoError(t, err)
	})
}

func TestADoomedGroupIsKeptAsItIsUntilTheGameDeletesIt(t *testing.T) {
	s := play(t)
	room := wigroup.ChildKey(s.Smashed, "")
	s.insert(room, stray(nil))
	s.seal(record.DoomedKey, pack.Marshal([]wigroup.Key{room}))
	assert.Empty(t, problems(t, s))

	repaired, err := inspect.New(s).Repair(t.Context())
	require.NoError(t, err)
	assert.Zero(t, repaired.Dropped)

	text := export(t, s)
	assert.Contains(t, text, `{"type":"doomed","in":"`+room.String()+`"}`)
	again := imported(t, text)
	assert.Equal(t, text, export(t, again))

	g := s.Resume(t, again)
	g.Run(1)
	require.NoError(t, g.Close())
	assert.NotContains(t, export(t, again), room.String())
	assert.Empty(t, problems(t, again))
}
