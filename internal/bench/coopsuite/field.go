package coopsuite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/hinterland/hinterland/internal/cluster"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

const (
	// half is that of the side of the square that the walkers keep to.
	half  = 400
	delay = 50 * time.Millisecond
)

// walker is an ordinary script. One of its saved fields changes on every tick.
type walker struct {
	Leader world.ID
	Loot   []string
	Step   world.Vec
	Left   int
}

// Tick walks on, and takes a new heading every 1 to 3 seconds.
func (w *walker) Tick(ctx *world.Ctx) {
	item := ctx.Item()
	w.Left--
	if w.Left <= 0 {
		sin, cos := math.Sincos(2 * math.Pi * ctx.Rand().Float64())
		w.Step, w.Left = world.Vec{X: 0.7 * cos, Y: 0.7 * sin}, 60+ctx.Rand().IntN(120)
	}
	to := item.Pos().Add(w.Step.X, w.Step.Y)
	if max(math.Abs(to.X), math.Abs(to.Y)) > half {
		w.Step = world.Vec{X: -w.Step.X, Y: -w.Step.Y}
		return
	}
	_ = item.MoveTo(to) // it is owned, or it would not tick
}

// field is a session among walkers.
type field struct {
	*cluster.Cluster
	players []*player
	owner   *player
	walkers []world.ID
}

type player struct {
	*cluster.Node
	me      *world.Viewer
	updates []float64 // milliseconds
	label   string    // in a CPU profile, from the next frame
}

// newField has the owner arrive and make the walkers, and then the other players. A host that is not the owner comes last.
func newField(walkers, players int, guestOwns bool, link transport.Conditions) (*field, error) {
	f := &field{Cluster: cluster.New(1, world.Config{WorkBudget: 1 << 20, Kinds: []world.Kind{
		{Name: "Hero", Scripts: []world.ScriptDef{scripts.Container{}.Script()}},
		{Name: "Apple", Scripts: []world.ScriptDef{scripts.Portable{}.Script()}},
		{Name: "Walker", ActiveRadius: 1000, Scripts: []world.ScriptDef{world.Script("walker", walker{})}},
	}})}
	f.Net.SetConditions(link)
	enter := make([]bool, players)
	for i := range players {
		p := new(player)
		p.Node = f.Add(fmt.Sprint("p", i), func(*cluster.Node) error { return p.play(i, &enter[i]) })
		f.players = append(f.players, p)
	}
	host, first := f.players[0], 0
	host.Serve()
	if guestOwns {
		first = 1
		f.players[first].Join(host.Node)
	}
	f.owner, enter[first] = f.players[first], true
	if err := f.until(f.owner.ready); err != nil {
		return nil, err
	}
	for i := range walkers {
		at := world.Pos{X: float64(i*37%(2*half) - half), Y: float64(i*91%(2*half-3) - half)}
		item, err := f.owner.World.Spawn(world.Spec{Kind: "Walker", Pos: at, Scripts: []any{walker{Leader: f.owner.me.Avatar().ID(), Loot: []string{"wool"}}}})
		if err != nil {
			return nil, err
		}
		f.walkers = append(f.walkers, item.ID())
	}
	for i, p := range f.players {
		enter[i] = true
		if !p.Up() {
			p.Join(host.Node)
		}
	}
	return f, f.until(func() bool { return !slices.ContainsFunc(f.players, func(p *player) bool { return !p.ready() }) })
}

// play walks round a circle of the player's own, once it may enter.
func (p *player) play(nth int, enter *bool) (err error) {
	for !*enter && err == nil {
		err = p.Next()
	}
	at := func(tick int64) world.Pos {
		sin, cos := math.Sincos(2.4 * float64(nth))
		y, x := math.Sincos(float64(tick)/60 + float64(nth))
		return world.Pos{X: 40*math.Sqrt(float64(nth))*cos + 60*x, Y: 40*math.Sqrt(float64(nth))*sin + 60*y}
	}
	if err == nil {
		p.me, err = p.World.AddPlayer(context.Background(), p.Name, world.Spec{Kind: "Hero", Pos: at(p.World.Tick())})
	}
	for err == nil {
		if p.label != "" {
			pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("peer", p.label)))
			p.label = ""
		}
		err = errors.Join(p.me.MoveTo(at(p.World.Tick())), p.Next())
		p.updates = append(p.updates, p.World.Stats().Frame.Total.Seconds()*1e3)
	}
	return err
}

func (p *player) ready() bool { return p.me != nil && p.me.Ready() && p.World.Stats().Loading == 0 }

func (f *field) run(frames int) error {
	for range frames {
		f.Step()
		for _, p := range f.players {
			if p.Err != nil {
				return fmt.Errorf("%v: %w", p, p.Err)
			}
		}
	}
	return nil
}

func (f *field) until(done func() bool) error {
	for deadline := f.Steps + 3600; !done(); {
		if f.Steps > deadline {
			return errors.New("a minute has passed in waiting")
		}
		if err := f.run(1); err != nil {
			return err
		}
	}
	return nil
}

// lag returns how far a player's mirrors are from the walkers themselves, in world units: for
// the twentieth that are nearest to the player, and for all.
func (f *field) lag(p *player) (near, all float64, err error) {
	type sighting struct{ distance, off float64 }
	var seen []sighting
	for _, id := range f.walkers {
		original, _ := f.owner.World.Item(id)
		mirror, ok := p.World.Item(id)
		if !ok || !original.Live() || original.Mirror() {
			return 0, 0, fmt.Errorf("%v lacks a walker, or %v does not own it", p, f.owner)
		}
		seen = append(seen, sighting{original.Pos().Dist(p.me.Pos()), original.Pos().Dist(mirror.Pos())})
	}
	slices.SortFunc(seen, func(a, b sighting) int { return cmp.Compare(a.distance, b.distance) })
	mean := func(seen []sighting) (sum float64) {
		for _, s := range seen {
			sum += s.off
		}
		return sum / float64(len(seen))
	}
	return mean(seen[:len(seen)/20]), mean(seen), nil
}
