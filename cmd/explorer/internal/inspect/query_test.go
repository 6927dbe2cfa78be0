package inspect_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/inspecttest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

type ids = []worlditem.ID

func TestFindByKindNameIDAndArea(t *testing.T) {
	s := play(t)
	for _, c := range []struct {
		query inspect.Query
		want  ids
	}{
		{inspect.Query{Kind: "Chest"}, ids{s.Chest, s.Bag}},
		{inspect.Query{Kind: "C*", Name: "Old *"}, ids{s.Chest}},
		{inspect.Query{Name: "Cart"}, ids{s.Cart}},
		{inspect.Query{Name: "Sign\x1b[2J\u202e"}, ids{s.Posted}},
		{inspect.Query{ID: strings.ToUpper(s.Mule.String()[:8])}, ids{s.Mule}},
		{inspect.Query{ID: s.Cart.String()[20:]}, ids{s.Cart}},
		{inspect.Query{Area: area(5, 5, 10, 10)}, ids{s.Chest, s.Bag, s.Coin}},
		{inspect.Query{Area: area(-5001, 0, 10, 10)}, nil},
	} {
		assert.ElementsMatch(t, c.want, found(t, s, c.query), "%+v", c.query)
	}
}

func TestFindByFieldValue(t *testing.T) {
	s := play(t)
	for text, want := range map[string]ids{
		"Gold>0":                             {s.Chest, s.Coin},
		"purse.Gold >= 7":                    {s.Chest},
		"Gold=7.0":                           {s.Chest},
		"Gold<10":                            {s.Chest, s.Coin, s.Carried, s.Avatar, s.Score},
		"Gold>many":                          nil,
		"container.Gold":                     nil,
		"mule":                               {s.Mule},
		"Stubborn!=true":                     {s.Mule},
		"Text~dragon":                        {s.Posted},
		`Text="here be dragons"`:             {s.Posted},
		"Weight=0.1":                         {s.Posted},
		"Tags=oak":                           {s.Posted},
		"Tags.0=oak":                         nil,
		"Points=" + s.Chest.String():         {s.Posted},
		"Stacks.Items=" + s.Carried.String(): {s.Avatar},
	} {
		c, err := inspect.ParseCondition(text)
		require.NoError(t, err)
		assert.ElementsMatch(t, want, found(t, s, inspect.Query{Where: []inspect.Condition{c}}), text)
	}
	for _, text := range []string{"", "=5", "Gold!5"} {
		_, err := inspect.ParseCondition(text)
		assert.Error(t, err, text)
	}
}

func FuzzCondition(f *testing.F) {
	f.Add("Stacks.0.Items~a")
	f.Add(`purse.Gold >= -1e3`)
	s := play(f)
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := inspect.ParseCondition(text); err == nil {
			require.LessOrEqual(t, len(found(t, s, inspect.Query{Where: []inspect.Condition{c}})), inspecttest.Items)
		}
	})
}

func TestTheTreePutsAChildGroupUnderItsOwnersGroup(t *testing.T) {
	s := play(t)
	nodes, err := inspect.New(s).Tree(t.Context())
	require.NoError(t, err)
	require.Len(t, nodes, 6)
	assert.Equal(t, []wigroup.Key{s.Home, s.Away, wigroup.ChildKey(s.Cart, "bed")}, []wigroup.Key{nodes[0].Key, nodes[1].Key, nodes[2].Key})
	assert.Equal(t, inspect.Node{Summary: nodes[2].Summary, Depth: 1, Parent: s.Away, Owner: "Cart-0"}, nodes[2])
	home := nodes[0].Summary
	assert.Equal(t, inspect.Summary{Key: s.Home, Items: 5, Gone: 3, Tiles: 1, Actions: 1, Bytes: home.Bytes, Stamp: 3}, home)
}

func TestStatsAccountForEveryItemAndByte(t *testing.T) {
	s := play(t)
	stats, err := inspect.New(s).Stats(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []int{inspecttest.Items, 4, 2}, []int{stats.Items, stats.Held, stats.Tombstones})
	stored, chests := 0, len(s.row(s.Home, s.Chest))-len(s.row(s.Home, s.Coin))
	for key, value := range contents(t, s) {
		if key != "meta" && key != "content" {
			stored += len(key) + len(value)
		}
	}
	assert.Equal(t, stored, stats.GroupBytes+stats.IndexBytes)
	assert.Contains(t, stats.Kinds, inspect.KindStats{Kind: "Chest", Items: 2, Bytes: chests})
}

func diff(t *testing.T, from, to store.Store) (changes []inspect.Change) {
	require.NoError(t, inspect.Diff(t.Context(), inspect.New(from), inspect.New(to), func(c inspect.Change) error {
		changes = append(changes, c)
		return nil
	}))
	return changes
}

func TestDiffNamesEachItemAndField(t *testing.T) {
	s := play(t)
	text := edited(t, export(t, s), s.Coin, `"Gold":1`, `"Gold":2,"New":[]`)
	text = edited(t, text, s.Carried, `"portable":{},"purse":{"Gold":0}`, `"purse":{"Gold":0},"portable":{}`)
	text = edited(t, text, s.Score, s.Score.String(), strayID.String())
	assert.Equal(t, []inspect.Change{
		{Change: "added", Type: "item", Subject: strayID.String(), Kind: "Gem", Name: "Gem-0", Group: "shared"},
		{Change: "changed", Type: "item", Subject: s.Coin.String(), Kind: "Gem", Name: "Coin", Group: s.Home.String(), Fields: []inspect.FieldChange{
			{Path: "scripts.purse.New", New: json.RawMessage("[]")},
			{Path: "scripts.purse.Gold", Old: json.RawMessage("1"), New: json.RawMessage("2")},
		}},
		{Change: "removed", Type: "item", Subject: s.Score.String(), Kind: "Gem", Name: "Gem-0", Group: "shared"},
	}, diff(t, s, imported(t, text)))
	assert.Empty(t, diff(t, s, s))
}

func TestDiffSeesAnItemThatHasDoubled(t *testing.T) {
	s := play(t)
	before := imported(t, export(t, s))
	s.insert(s.Hero, s.row(s.Home, s.Mule))
	assert.Equal(t, []inspect.Change{
		{Change: "added", Type: "item", Subject: s.Mule.String(), Kind: "Mule", Name: "Dobbin", Group: s.Hero.String()},
	}, diff(t, before, s))
}
