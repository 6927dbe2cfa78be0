package netcode

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// The fields and types of the tests' schema.
const (
	posX = iota
	heading
	health
	target
)

const (
	wolf   = iota // interpolated
	avatar        // predicted by its owner
	ball          // predicted by everyone
	boss          // interpolated, with priority 4
)

func testTypes() []Type {
	fields := []Field{
		posX:    {Name: "x", Precision: 0.01, Interpolate: true},
		heading: {Name: "heading", Kind: Angle, Precision: 2 * math.Pi / 256, Interpolate: true},
		health:  {Name: "health", Kind: Int},
		target:  {Name: "target", Kind: Ref},
	}
	return []Type{
		wolf:   {Name: "wolf", Fields: fields},
		avatar: {Name: "avatar", Fields: fields, Mode: OwnerPredicted},
		ball:   {Name: "ball", Fields: fields, Mode: Predicted},
		boss:   {Name: "boss", Fields: fields, Priority: 4},
	}
}

func testSchema(t testing.TB, prespawned ...Prespawn) *Schema {
	schema, err := NewSchema(testTypes(), prespawned...)
	require.NoError(t, err)
	return schema
}

// rig is a Sender and a Receiver with a wire between them that takes no time,
// and that a test may cut.
type rig struct {
	t        testing.TB
	sender   *Sender
	link     *Link
	receiver *Receiver
	budget   int

	loseSnapshots, loseAcks bool
	snapshot                []byte // the last one
	seen                    []seen
}

// seen is an event, and the receiver's time when it came.
type seen struct {
	Event
	time float64
}

func newRig(t testing.TB, prespawned ...Prespawn) *rig {
	return rigFor(t, NewSender(testSchema(t, prespawned...), SenderConfig{}), ReceiverConfig{})
}

func rigFor(t testing.TB, s *Sender, config ReceiverConfig) *rig {
	return &rig{t: t, sender: s, link: s.NewLink(), receiver: NewReceiver(s.schema, config), budget: MaxSnapshot}
}

// spawn makes a relevant ghost.
func (r *rig) spawn(typ int) *Original {
	o, err := r.sender.Spawn(typ, nil)
	require.NoError(r.t, err)
	require.NoError(r.t, r.link.Show(o))
	return o
}

func (r *rig) spawnMany(n int) (made []*Original) {
	for range n {
		made = append(made, r.spawn(wolf))
	}
	return made
}

// exchange sends the tick's snapshot and its acknowledgement.
func (r *rig) exchange() {
	now := r.sender.Tick()
	r.snapshot = r.link.Snapshot(r.snapshot[:0], r.budget)
	if !r.loseSnapshots {
		must(r.t, r.receiver.Receive(now, r.snapshot))
	}
	if !r.loseAcks {
		must(r.t, r.link.Ack(r.receiver.Ack(nil)))
	}
	for _, ev := range r.receiver.Update(now) {
		r.seen = append(r.seen, seen{ev, r.receiver.Time()})
	}
}

// run ends so many ticks.
func (r *rig) run(ticks int) {
	for range ticks {
		r.exchange()
		must(r.t, r.sender.Begin(r.sender.Tick()+1))
	}
}

// story returns the spawns and despawns since it was last called.
func (r *rig) story() (lines []string) {
	for _, ev := range r.seen {
		switch {
		case ev.Kind == Spawned:
			lines = append(lines, fmt.Sprintf("spawn %v", ev.Ghost.ID()))
		case ev.Destroyed:
			lines = append(lines, fmt.Sprintf("destroy %v", ev.Ghost.ID()))
		case ev.Kind == Despawned:
			lines = append(lines, fmt.Sprintf("hide %v", ev.Ghost.ID()))
		}
	}
	r.seen = nil
	return lines
}

// when returns the receiver's time at the first event of a kind.
func (r *rig) when(kind EventKind) float64 {
	i := slices.IndexFunc(r.seen, func(ev seen) bool { return ev.Kind == kind })
	require.GreaterOrEqual(r.t, i, 0, "no event of kind %d", kind)
	return r.seen[i].time
}

func (r *rig) ghost(o *Original) *Ghost {
	g := r.receiver.Ghost(o.ID())
	require.NotNil(r.t, g, "ghost %v is not live", o.ID())
	return g
}

// must is require.NoError for hot loops.
func must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// requireSame checks that the receiver has exactly the link's ghosts.
func requireSame(t testing.TB, link *Link, r *Receiver) {
	t.Helper()
	shown := 0
	for o := range link.sender.Ghosts() {
		if !link.Shows(o) {
			continue
		}
		shown++
		g := r.Ghost(o.ID())
		require.NotNil(t, g, "ghost %v is missing", o.ID())
		require.Equal(t, o.values, g.values, "ghost %v", o.ID())
		require.Equal(t, o.Float(posX), g.Float(posX))
		require.True(t, slices.Equal(o.Blob(), g.Blob()), "blob of ghost %v", o.ID())
		require.Equal(t, string(o.Tag()), string(g.Tag()))
		require.Equal(t, o.owner == link, g.Owned())
	}
	require.Len(t, slices.Collect(r.Ghosts()), shown)
}
