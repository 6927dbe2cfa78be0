package dedicated

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

const (
	reviewEvery = 250 * time.Millisecond
	// stepDownAfter is how long a host that has a standby keeps its guests while it cannot reach its store.
	// It cannot tell whether the store is down, or has given its place to the standby.
	stepDownAfter = 15 * time.Second
	// A store can hang without failing, as a database does whose synchronous standby is gone. So the
	// host saves every probeEvery, and complains of a save that takes longer than hungAfter.
	probeEvery, hungAfter = 5 * time.Second, 10 * time.Second
)

var (
	errSteppedDown = errors.New("the guests are let go, in case a standby has taken over")
	errHung        = fmt.Errorf("a save has waited for over %v", hungAfter)
)

// term is one spell of hosting.
type term struct {
	*server
	fenced store.Fenced // nil unless the store is one
	peer   *coop.Peer
	world  *world.World
	rate   int
	names  map[string]string // of the players, by ID

	reachedAt time.Time // when the store last was
	saveErr   error     // the last, for a while
	failedAt  time.Time
	probe     *world.Receipt
	probedAt  time.Time
}

func (t *term) begin(ctx context.Context, saves store.Store) (err error) {
	cfg, options := t.World, t.Coop
	cfg.Store, cfg.Coop = saves, nil
	if t.fenced != nil && options.Session.Key.ID().IsZero() {
		options.Session.Key = session.KeyFrom(t.fenced.Identity().Secret)
	}
	if t.Prepare != nil {
		if err := t.Prepare(ctx, &cfg, &options); err != nil {
			return err
		}
	}
	if options.Wait == nil {
		options.Wait = waitUntilStopped(ctx)
	}
	if t.peer, err = coop.Host(t.withRules(options)); err != nil {
		return err
	}
	cfg.Coop = t.peer.Coop()
	if t.world, err = world.Open(cfg); err != nil {
		return err
	}
	t.rate, t.reachedAt = cmp.Or(cfg.TickRate, 60), time.Now()
	t.status.Hosting = true
	t.status.Terms++
	t.Log.Info("hosting", "addr", options.Session.Transport.Addr(), "id", t.peer.ID().String(), "tick", t.world.Tick())
	t.report(nil)
	if t.Ready != nil {
		t.Ready()
	}
	return nil
}

// waitUntilStopped returns a coop.Options.Wait that keeps a hung store from outlasting ctx for long.
func waitUntilStopped(ctx context.Context) func() error {
	var stoppedAt time.Time
	return func() error {
		time.Sleep(time.Millisecond)
		switch {
		case ctx.Err() == nil:
		case stoppedAt.IsZero():
			stoppedAt = time.Now()
		case time.Since(stoppedAt) > hungAfter:
			return errHung
		}
		return nil
	}
}

// withRules adds the cap, the bans and the Monitor to the game's options.
func (t *term) withRules(o coop.Options) coop.Options {
	accept, onTiming := o.Session.Accept, o.OnTiming
	o.Session.MaxMembers = t.Players + 1
	o.Session.FanOut = cmp.Or(o.Session.FanOut, session.MaxMembers)
	o.Session.Accept = func(a session.Advert) bool {
		if t.bans.has(a.ID) {
			t.Log.Info("a banned player is refused", "id", a.ID.String(), "name", a.Name)
			return false
		}
		return accept == nil || accept(a)
	}
	o.OnTiming = func(timing coop.Timing) {
		if timing.Served && t.Monitor != nil {
			t.Monitor.Served(timing)
		}
		if onTiming != nil {
			onTiming(timing)
		}
	}
	return o
}

func (t *term) end() {
	t.world.Abandon()
	t.status = Status{MaxPlayers: t.Players, Terms: t.status.Terms, SaveFailures: t.status.SaveFailures}
	if t.Monitor != nil {
		t.Monitor.Status(t.status)
	}
}

func (t *term) run(ctx context.Context) (err error) {
	frames, reviews := time.Tick(time.Second/time.Duration(t.rate)), time.Tick(reviewEvery)
	for err == nil {
		select {
		case <-frames:
			err = t.frame()
		case <-reviews:
			err = t.review()
		case <-ctx.Done():
			t.Log.Info("stopping", "players", len(t.names))
			return t.world.Close()
		}
	}
	return err
}

func (t *term) frame() error {
	start := time.Now()
	if err := t.world.Update(); err != nil {
		return err
	}
	if t.Monitor != nil {
		t.Monitor.Frame(time.Since(start))
	}
	for _, e := range t.world.Events() {
		t.hear(e)
	}
	if t.Frame != nil {
		return t.Frame(t.world)
	}
	return nil
}

func (t *term) hear(e world.Event) {
	switch e.Type {
	case world.PeerJoined:
		t.names[e.Peer] = t.nameOf(e.Peer)
		t.Log.Info("a player has joined", "id", e.Peer, "name", t.names[e.Peer], "players", len(t.names))
	case world.PeerLeft:
		name := t.names[e.Peer]
		delete(t.names, e.Peer)
		t.Log.Info("a player has left", "id", e.Peer, "name", name, "why", e.Err, "players", len(t.names))
	case world.SaveFailed:
		t.saveErr, t.failedAt = e.Err, time.Now()
		t.status.SaveFailures++
	case world.Warning, world.LoadFailed:
		t.Log.Warn("the world warns", "err", e.Err)
	}
}

func (t *term) nameOf(peer string) string {
	for _, m := range t.peer.Members() {
		if m.ID.String() == peer {
			return m.Name
		}
	}
	return ""
}

// review removes the players who have been banned, and reports.
func (t *term) review() error {
	for _, m := range t.peer.Members() {
		if m.ID == t.peer.ID() {
			t.status.BytesSent, t.status.BytesReceived = m.Sent, m.Received
		} else if t.bans.has(m.ID) {
			_ = t.peer.Kick(m.ID, "banned") // it is a member, and this is the host
		}
	}
	t.status.Players, t.status.Stats = len(t.names), t.peer.Stats()
	if time.Since(t.failedAt) > 2*time.Second { // what has failed is tried again twice a second
		t.saveErr = nil
	}
	var unreachable error
	if t.fenced != nil {
		unreachable, t.status.Standbys = t.fenced.Err(), len(t.fenced.Standbys())
	}
	t.report(cmp.Or(unreachable, t.saveErr, t.checkProbe()))
	if unreachable == nil {
		t.reachedAt = time.Now()
	} else if t.status.Standbys > 0 && time.Since(t.reachedAt) > stepDownAfter {
		return fmt.Errorf("%w: %w", errSteppedDown, unreachable)
	}
	return nil
}

func (t *term) checkProbe() error {
	switch age := time.Since(t.probedAt); {
	case t.probe == nil, t.probe.Done() && age > probeEvery:
		t.probe, t.probedAt = t.world.Save(), time.Now()
	case !t.probe.Done() && age > hungAfter:
		return errHung
	}
	return nil
}
