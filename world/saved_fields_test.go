package world_test

import (
	"errors"
	"fmt"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/world"
)

type thought struct {
	Next *thought
	Gift world.StackItem
}

// temper cannot be saved once it is negative.
type temper struct {
	Name  string
	level int
}

func (m temper) MarshalText() ([]byte, error) {
	if m.level < 0 {
		return nil, fmt.Errorf("the level is %d", m.level)
	}
	return fmt.Appendf(nil, "%d %q", m.level, m.Name), nil
}

func (m *temper) UnmarshalText(b []byte) error {
	_, err := fmt.Sscanf(string(b), "%d %q", &m.level, &m.Name)
	return err
}

type memory struct {
	Age   int
	vivid bool
}

type brain struct {
	HP       int
	Idea     *thought
	Temper   temper
	Memories []memory
	Visited  map[image.Point]int
	Brooding bool
}

func (b *brain) Tick(*world.Ctx) {
	if b.Brooding {
		b.HP++
		b.Temper.level = -b.HP
	}
}

type ponder struct {
	Idea   *thought
	Memory memory
}

func (b *brain) ponder(*world.Ctx, ponder) (int, error) {
	b.Idea = new(thought)
	b.Idea.Next = b.Idea
	return 1, nil
}

func (b *brain) calm(_ *world.Ctx, m temper) (temper, error) {
	b.Temper = m
	return m, nil
}

func withBrain(options ...world.ScriptOption[brain]) world.Config {
	cfg := wt.Config(nil)
	cfg.Check = true
	options = append(options, world.Action("ponder", (*brain).ponder), world.Action("calm", (*brain).calm))
	cfg.Kinds = append(cfg.Kinds, world.Kind{Name: "Sage", Scripts: []world.ScriptDef{world.Script("brain", brain{}, options...)}})
	return cfg
}

func openWithSage(t *testing.T) (*wt.Game, world.ID) {
	w := wt.Open(t, withBrain())
	w.Watch(home)
	return w, w.Make("Sage", home, brain{Idea: &thought{Next: &thought{}}}).ID()
}

func warningTexts(w *wt.Game) (texts []string) {
	for _, e := range w.Heard(world.Warning) {
		texts = append(texts, e.Err.Error())
	}
	return texts
}

func TestEditRefusesACycleAndKeepsItsOtherChanges(t *testing.T) {
	for _, saved := range []bool{false, true} {
		w, id := openWithSage(t)
		if saved {
			w.Commit()
		}
		for range 2 {
			err := world.Edit(w.Live(id), func(b *brain, _ *world.Ctx) { b.HP, b.Idea.Next = b.HP+1, b.Idea })
			require.EqualError(t, err, `kind "Sage": script "brain": field Idea.Next cannot be saved: it leads back to itself, in a cycle`)
		}
		require.NoError(t, world.Edit(w.Live(id), func(b *brain, _ *world.Ctx) { b.HP++ }))
		w.Run(1)
		w = w.Restart()
		w.Watch(home)
		got := wt.Script[brain](w, id)
		assert.Equal(t, 3, got.HP)
		assert.Equal(t, &thought{Next: &thought{}}, got.Idea)
	}
}

func TestAnItemPutIntoACycleIsKept(t *testing.T) {
	w, id := openWithSage(t)
	gem := w.Make("Gem", home)
	require.ErrorContains(t, world.Edit(w.Live(id), func(b *brain, _ *world.Ctx) {
		b.Idea.Gift, _ = gem.Take()
		b.Idea.Next = b.Idea
	}), "cycle")
	w.Commit()
	assert.Contains(t, wt.Saved(t, w.Config.Store, "Gem"), gem.ID())
	assert.Nil(t, wt.Script[brain](w, id).Idea.Next)
}

func TestAHookOrActionThatSpoilsAFieldIsHeardOfOnceInThatFrame(t *testing.T) {
	w, id := openWithSage(t)
	wt.Set(w, id, brain{Temper: temper{"even", 4}, Brooding: true})
	w.Run(1)
	want := []string{`kind "Sage": script "brain": field Temper cannot be saved: the marshaler of world_test.temper: the level is -1`}
	assert.Equal(t, want, warningTexts(w))

	assert.NoError(t, w.Ask(id, ponder{}).Err)
	want = append(want, `kind "Sage": script "brain": field Idea.Next cannot be saved: it leads back to itself, in a cycle`)
	assert.Equal(t, want, warningTexts(w))

	w = w.Restart()
	w.Watch(home)
	assert.Equal(t, temper{"even", 4}, wt.Script[brain](w, id).Temper)
}

func TestACycleMadeOutsideEditDoesNotStopSaving(t *testing.T) {
	cfg := withBrain()
	cfg.Check = false
	w := wt.Open(t, cfg)
	w.Watch(home)
	id := w.Make("Sage", home, brain{HP: 9, Idea: new(thought)}).ID()
	idea := wt.Script[brain](w, id).Idea
	idea.Next = idea
	w.Commit()
	w.Run(1)
	assert.Contains(t, fmt.Sprint(warningTexts(w)), "field Idea.Next cannot be saved")
	w = w.Restart()
	w.Watch(home)
	assert.Equal(t, 9, wt.Script[brain](w, id).HP)
}

func TestAnArgumentWithACycleFailsAndGivesItsItemsBack(t *testing.T) {
	for _, crash := range []bool{false, true} {
		w, id := openWithSage(t)
		gem, err := w.Make("Gem", home).Take()
		require.NoError(t, err)
		idea := &thought{Gift: gem}
		idea.Next = idea
		if crash {
			w.Send(id, ponder{Idea: idea})
			w.Commit()
			w = w.Crash()
			w.Watch(home)
			w.Run(2)
		} else {
			assert.ErrorContains(t, w.Ask(id, ponder{Idea: idea}).Err, "field Idea.Next cannot be saved")
		}
		w.Rest()
		assert.True(t, w.IsLive(gem.ID))
		assert.Empty(t, warningTexts(w), "the action must not have run")
	}
}

func TestStateThatWillNotComeBackIsWarnedOfOnce(t *testing.T) {
	vivid := brain{Memories: []memory{{1, true}}}
	for name, lose := range map[string]func(*wt.Game, world.ID){
		"by Edit":  func(w *wt.Game, id world.ID) { wt.Set(w, id, vivid) },
		"by Spawn": func(w *wt.Game, _ world.ID) { w.Make("Sage", home, vivid) },
		"in a crowd": func(w *wt.Game, _ world.ID) {
			var last world.ID
			for range 20 {
				last = w.Make("Sage", home).ID()
			}
			for item := range w.All() {
				wt.Set(w, item.ID(), brain{})
			}
			wt.Set(w, last, vivid)
			w.Commit()
		},
	} {
		w, id := openWithSage(t)
		for range 2 {
			lose(w, id)
			w.Run(1)
			require.Len(t, warningTexts(w), 1, name)
		}
		assert.Contains(t, warningTexts(w)[0], `kind "Sage": script "brain": field Memories.vivid will not come back`)
	}
}

func TestAnArgumentIsMarshaledAndAudited(t *testing.T) {
	w, id := openWithSage(t)
	assert.Equal(t, temper{"even", 4}, w.Ask(id, temper{"even", 4}).Result)
	w.Ask(id, ponder{Memory: memory{vivid: true}})
	assert.Contains(t, warningTexts(w)[0], `the argument of action "ponder": field Memory.vivid will not come back`)
}

func TestAMigrationEditsAMapWithStructKeys(t *testing.T) {
	w, id := openWithSage(t)
	wt.Set(w, id, brain{Visited: map[image.Point]int{{1, 2}: 3}})
	require.NoError(t, w.Close())
	cfg := withBrain(world.Migrate[brain](1, func(fields world.Props) error {
		visited, ok := fields["Visited"].([]world.MapEntry)
		if !ok {
			return errors.New("no entries")
		}
		visited[0].Key.(world.Props)["X"] = 10
		fields["Visited"] = append(visited, world.MapEntry{Key: image.Pt(7, 7), Value: 1})
		return nil
	}))
	cfg.Store = w.Config.Store
	w = wt.Open(t, cfg)
	w.Watch(home)
	assert.Equal(t, map[image.Point]int{{10, 2}: 3, {7, 7}: 1}, wt.Script[brain](w, id).Visited)
}

// restless writes itself differently every time, as a marshaler that walks a map does.
type restless struct {
	N      int
	writes *int `hinterland:"-"`
}

func (r restless) MarshalText() ([]byte, error) {
	*r.writes++
	return fmt.Append(nil, r.N, *r.writes), nil
}

func (r *restless) UnmarshalText(b []byte) error {
	_, err := fmt.Sscan(string(b), &r.N)
	return err
}

func TestProgramsWhoseMarshalersWereIgnoredStillRun(t *testing.T) {
	type surly struct{ Temper temper }
	cfg := wt.Config(nil)
	cfg.Check = true
	cfg.Kinds = []world.Kind{{Name: "Imp", Scripts: []world.ScriptDef{
		world.Script("restless", restless{1, new(int)}), world.Script("surly", surly{temper{level: -1}}),
	}}}
	w := wt.Open(t, cfg)
	w.Watch(home)
	w.Make("Imp", home)
	w.Run(3)
	require.Len(t, warningTexts(w), 1)
	assert.Contains(t, warningTexts(w)[0], `kind "Imp": script "surly": field Temper cannot be saved`)
}

// BenchmarkEdit changes an item that has changed already, as a Tick does.
func BenchmarkEdit(b *testing.B) {
	type ordinary struct {
		HP    int
		Route []world.Pos
	}
	type recursive struct {
		ordinary
		Idea *thought
	}
	route := ordinary{Route: make([]world.Pos, 8)}
	b.Run("ordinary", func(b *testing.B) { benchmarkEdit(b, route) })
	b.Run("recursive", func(b *testing.B) { benchmarkEdit(b, recursive{route, &thought{Next: new(thought)}}) })
}

func benchmarkEdit[T any](b *testing.B, script T) {
	cfg := wt.Config(nil)
	cfg.Kinds = []world.Kind{{Name: "K", Scripts: []world.ScriptDef{world.Script("s", script)}}}
	w := wt.Open(b, cfg)
	w.Watch(home)
	item := w.Make("K", home)
	for b.Loop() {
		if err := world.Edit(item, func(*T, *world.Ctx) {}); err != nil {
			b.Fatal(err)
		}
	}
}
