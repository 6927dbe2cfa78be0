package state_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/world/internal/state"
	"github.com/hinterland/hinterland/worlditem"
)

type props = worlditem.Props

type purse struct {
	Gold  int32
	Notes []string
}

type mood struct{ Angry bool }

func newTable(t testing.TB, migrations ...func(props) error) *state.Table {
	def := state.Define("purse", purse{Gold: 5, Notes: []string{"new"}})
	def.Migrations = migrations
	table, err := state.NewTable([]state.Def{def, state.Define("mood", mood{})})
	require.NoError(t, err)
	return table
}

func encode(t testing.TB, v props) []byte {
	b, err := codec.AppendValue(nil, v)
	require.NoError(t, err)
	return b
}

func add(t *testing.T, table *state.Table, saved, properties []byte) (uint32, *purse) {
	row, err := table.Add(saved, properties)
	require.NoError(t, err)
	return row, table.Value(0, row).(*purse)
}

func save(t *testing.T, table *state.Table, row uint32) []byte {
	b, faults := table.Append(nil, row)
	require.Empty(t, faults)
	return b
}

// entry returns a key and a value of a map.
func entry(key string, value []byte) []byte { return append(pack.String(nil, key), value...) }

func TestScriptsComeBack(t *testing.T) {
	table := newTable(t)
	packtest.Seeds(t, 200, func(r packtest.Rand) {
		row, p := add(t, table, nil, nil)
		want := purse{int32(r.Whole()), []string{r.Text(), r.Text()}}
		*p, table.Value(1, row).(*mood).Angry = want, true
		saved := save(t, table, row)
		table.Remove(row)
		row, p = add(t, table, saved, nil)
		require.Equal(t, want, *p)
		require.Equal(t, &mood{true}, table.Value(1, row))
		require.Equal(t, saved, save(t, table, row))
	})
}

func TestRowsShareNothingWithTheDefaults(t *testing.T) {
	table := newTable(t)
	_, first := add(t, table, nil, nil)
	first.Notes[0] = "scribbled"
	_, second := add(t, table, nil, nil)
	assert.Equal(t, purse{5, []string{"new"}}, *second)
}

func TestPropertiesFillOnlyScriptsThatWereNotSaved(t *testing.T) {
	table := newTable(t)
	row, p := add(t, table, encode(t, props{"purse": props{"Gold": 0}}), encode(t, props{"gold": 99, "angry": true}))
	assert.Equal(t, purse{0, []string{"new"}}, *p)
	assert.Equal(t, &mood{true}, table.Value(1, row))
}

func TestStartingValuesTakePropertiesOnTop(t *testing.T) {
	table := newTable(t)
	saved, warnings, err := table.Starting([]any{purse{1, []string{"given"}}}, encode(t, props{"gold": 2, "notes": 3}))
	require.NoError(t, err)
	assert.ErrorContains(t, errors.Join(warnings...), `script "purse": property "notes"`)
	_, p := add(t, table, saved, nil)
	assert.Equal(t, purse{2, []string{"given"}}, *p)
	for _, values := range [][]any{{mood{}, mood{}}, {&mood{}}, {nil}} {
		_, _, err = table.Starting(values, nil)
		assert.ErrorContains(t, err, "is not one of the kind's scripts, or is given twice")
	}
}

func TestUnknownScriptsAndFieldsAreKeptByteForByte(t *testing.T) {
	table := newTable(t)
	packtest.Seeds(t, 200, func(r packtest.Rand) {
		field := entry("Silver", encode(t, props{"a": r.Value(3)}))
		script := entry("curse", packtest.Pick(r, encode(t, props{"b": r.Value(3)}), []byte{0xd4, 99, 7}, packtest.Nest(1000)))
		row, p := add(t, table, slices.Concat(pack.Map(nil, 2), script, entry("purse", pack.Map(nil, 1)), field), nil)
		p.Gold, p.Notes = 7, nil
		require.Equal(t, slices.Concat(
			pack.Map(nil, 3), entry("purse", pack.Map(nil, 3)), entry("Gold", pack.Int(nil, 7)), entry("Notes", pack.Array(nil, 0)), field,
			entry("mood", encode(t, props{"Angry": false})), script,
		), save(t, table, row))

		table.Remove(row)
		row, _ = add(t, table, nil, nil)
		require.NotContains(t, string(save(t, table, row)), "curse", "the next item in the row")
	})
}

func TestAKindWithoutScriptsKeepsThemAll(t *testing.T) {
	bare, err := state.NewTable(nil)
	require.NoError(t, err)
	for _, saved := range [][]byte{nil, encode(t, props{"purse": props{"Gold": 1}, "mood": nil})} {
		row, err := bare.Add(saved, nil)
		require.NoError(t, err)
		assert.Equal(t, saved, save(t, bare, row))
	}
}

func renameCoins(fields props) error {
	fields["Gold"] = fields["Coins"]
	delete(fields, "Coins")
	return nil
}

func inflate(fields props) error {
	gold, ok := fields["Gold"].(int64)
	if !ok {
		return errors.New("no gold")
	}
	fields["Gold"] = gold * 10
	return nil
}

func TestMigrationsRunInOrderFromTheSavedVersionAndOnlyOnce(t *testing.T) {
	table := newTable(t, renameCoins, inflate)
	gem := worlditem.StackItem{ID: worlditem.AuthoredID("gem"), Kind: "Gem"}
	for _, saved := range [][]byte{
		encode(t, props{"Coins": 3, "Charm": gem}),
		slices.Concat(pack.Map(nil, 3), entry("$version", pack.Int(nil, 1)), entry("Gold", pack.Int(nil, 3)), entry("Charm", codec.AppendItem(nil, &gem, 0))),
	} {
		saved = slices.Concat(pack.Map(nil, 1), entry("purse", saved))
		for range 2 {
			row, p := add(t, table, saved, nil)
			require.EqualValues(t, 30, p.Gold)
			saved = save(t, table, row)
		}
		scripts, err := codec.DecodeProps(saved)
		require.NoError(t, err)
		assert.Equal(t, props{"$version": int64(2), "Gold": int64(30), "Notes": []any{"new"}, "Charm": gem}, scripts["purse"])
	}
}

func TestAnUnreadableScriptIsOffAndKept(t *testing.T) {
	table := newTable(t, inflate)
	for want, fields := range map[string][]byte{
		"migrate to version 1: no gold":            encode(t, props{}),
		"saved as version 2, and this build knows": encode(t, props{"$version": 2}),
		"field Gold: 10000000000 does not fit":     encode(t, props{"Gold": 1_000_000_000}),
		"nested more than":                         append(pack.Map(nil, 1), entry("Gold", packtest.Nest(1<<18))...),
	} {
		saved := slices.Concat(pack.Map(nil, 2), entry("purse", fields), entry("mood", encode(t, props{"Angry": true})))
		row, err := table.Add(saved, nil)
		assert.ErrorContains(t, err, want)
		assert.Nil(t, table.Value(0, row))
		assert.Equal(t, &mood{true}, table.Value(1, row))
		assert.Equal(t, saved, save(t, table, row))
	}
}

func TestMalformedStateIsKeptWhole(t *testing.T) {
	table := newTable(t, renameCoins)
	good := encode(t, props{"purse": props{"Coins": 1}})
	for _, saved := range append(packtest.Liars(), good[:len(good)-1], append(slices.Clone(good), 0), pack.Int(nil, 1)) {
		row, err := table.Add(saved, nil)
		assert.ErrorContains(t, err, "kept as they are")
		assert.Nil(t, table.Value(1, row))
		assert.Equal(t, saved, save(t, table, row))
	}
}

func TestBadDefinitionsAreRefused(t *testing.T) {
	for want, defs := range map[string][]state.Def{
		"it has no name":               {state.Define("", mood{})},
		"pass a value, not a pointer":  {state.Define("mood", &mood{})},
		"another of that name or type": {state.Define("a", mood{}), state.Define("b", mood{})},
		"not made by world.Script":     {{}},
	} {
		_, err := state.NewTable(defs)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzTable(f *testing.F) {
	f.Add(encode(f, props{"purse": props{"Coins": 1, "Notes": []string{"a"}, "X": 1}, "mood": props{"Y": nil}, "curse": 2}), encode(f, props{"angry": true}))
	f.Add(encode(f, props{"purse": props{"$version": 1}}), []byte(nil))
	table := newTable(f, renameCoins)
	f.Fuzz(func(t *testing.T, saved, properties []byte) {
		pass := func(saved []byte) []byte {
			row, _ := table.Add(saved, properties) // the row is good whatever the problems
			defer table.Remove(row)
			return save(t, table, row)
		}
		once := pass(saved)
		require.Equal(t, once, pass(once))

		row, _ := table.Add(properties, nil)
		defer table.Remove(row)
		_ = table.Set(row, saved, properties)
		require.Equal(t, once, save(t, table, row), "Set leaves nothing of what was there")
	})
}

func TestAShallowScriptIsRepairedFromItsCopy(t *testing.T) {
	type errand struct {
		Due   time.Time
		Steps int
	}
	table, err := state.NewTable([]state.Def{state.Define("errand", errand{})})
	require.NoError(t, err)
	row, err := table.Add(nil, nil)
	require.NoError(t, err)
	script := table.Value(0, row).(*errand)
	lend := func(due time.Time) []state.Fault {
		var before state.Snapshot
		table.Snapshot(&before, row)
		defer table.Discard(&before)
		script.Due = due
		script.Steps++
		return table.Repair(row, &before)
	}
	sound := time.Date(2001, 2, 3, 0, 0, 0, 0, time.UTC)
	assert.Empty(t, lend(sound))
	assert.Empty(t, lend(sound))
	assert.Len(t, lend(sound.AddDate(20_000, 0, 0)), 1, "a year of five digits has no text")
	assert.Equal(t, errand{sound, 3}, *script)
	next, _ := table.Add(nil, nil)
	assert.Equal(t, row+1, next, "the copies' rows are given back")
}
