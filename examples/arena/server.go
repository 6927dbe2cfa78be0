package main

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/lagcomp"
	"github.com/hinterland/hinterland/netcode/transport"
)

// server runs the true game.
type server struct {
	net     *netcode.Server
	history *lagcomp.History[netcode.ID]
	random  *rand.Rand
	bots    []*bot
	players map[*netcode.Peer]*avatar
}

type avatar struct {
	ghost *netcode.Original
	fired int64
}

// bot is a small, fast target that swerves and bounces.
type bot struct {
	ghost                *netcode.Original
	speed, heading, turn float64
}

func newServer(t transport.Transport, bots int, seed uint64) (*server, error) {
	schema, err1 := newSchema()
	history, err2 := newHistory(tickRate) // A second, for the worst latency on offer.
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	s := &server{net: netcode.NewServer(t, schema, netcode.ServerConfig{TickRate: tickRate}), history: history,
		random: rand.New(rand.NewPCG(seed, 0)), players: map[*netcode.Peer]*avatar{}}
	for range bots {
		ghost, err := s.spawn(botType)
		if err != nil {
			return nil, err
		}
		s.bots = append(s.bots, &bot{ghost: ghost, speed: 4 + 4*s.random.Float64(), heading: 2 * math.Pi * s.random.Float64()})
	}
	return s, nil
}

// tick judges shots against the past, moves everyone, and records and sends the result.
func (s *server) tick() error {
	for _, ev := range s.net.Poll() {
		if err := s.handlePeerEvent(ev); err != nil {
			return err
		}
	}
	var victims []netcode.ID
	for peer := range s.net.Peers() {
		me, command := s.players[peer], peer.Command()
		o := decodeOrder(command.Data)
		if o.Fire && !command.Repeated && command.Tick >= me.fired+reloadTicks {
			me.fired = command.Tick
			v := s.judge(me.ghost, command, o)
			victims = append(victims, v.Victim)
			if err := sendVerdict(peer, v); err != nil {
				peer.Disconnect(err.Error())
				s.remove(peer)
				continue
			}
		}
		walk(&me.ghost.State, o)
	}
	for _, b := range s.bots {
		b.fly(s.random)
	}
	for _, id := range victims {
		if ghost := s.net.Sender().Ghost(id); ghost != nil {
			if err := s.respawn(ghost); err != nil {
				return err
			}
		}
	}
	return s.publish()
}

func (s *server) handlePeerEvent(ev netcode.PeerEvent) error {
	switch ev.Kind {
	case netcode.Joined:
		ghost, err := s.spawn(playerType)
		if err != nil {
			return err
		}
		s.players[ev.Peer] = &avatar{ghost: ghost}
		return ghost.SetOwner(ev.Peer.Link())
	case netcode.Left:
		s.remove(ev.Peer)
	}
	return nil
}

func (s *server) remove(peer *netcode.Peer) {
	ghost := s.players[peer].ghost
	s.history.Remove(ghost.ID())
	ghost.Despawn()
	delete(s.players, peer)
}

func (s *server) judge(shooter *netcode.Original, command netcode.Command, o order) verdict {
	now := float64(command.Tick)
	past := s.history.At([...]float64{exactRewind: command.Seen, wholeTickRewind: math.Round(command.Seen), noRewind: now}[o.Rewind])
	present := s.history.At(now)
	v := verdict{Tick: command.Tick, Rewind: o.Rewind, Ticks: present.Time() - past.Time(),
		From: position(&shooter.State), Then: everyone(past), Now: everyone(present)}
	v.To, v.Victim = shoot(past, shooter.ID(), v.From, o.Aim)
	return v
}

func sendVerdict(peer *netcode.Peer, v verdict) error {
	message, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return peer.Send(message)
}

func (s *server) spawn(typ int) (*netcode.Original, error) {
	ghost, err := s.net.Sender().Spawn(typ, nil)
	if err != nil {
		return nil, err
	}
	return ghost, s.respawn(ghost)
}

// respawn teleports a ghost to a free place.
func (s *server) respawn(ghost *netcode.Original) error {
	for {
		if at := (vec{X: float64(s.random.IntN(width)), Y: float64(s.random.IntN(height))}); fits(&ghost.State, at) {
			place(&ghost.State, at)
			ghost.Teleport()
			return s.history.Teleport(ghost.ID(), body(&ghost.State))
		}
	}
}

// publish records the tick and sends it. The arena is small, so everything is
// relevant to everyone.
func (s *server) publish() error {
	for ghost := range s.net.Sender().Ghosts() {
		if err := s.history.Set(ghost.ID(), body(&ghost.State)); err != nil {
			return err
		}
		for peer := range s.net.Peers() {
			if err := peer.Link().Show(ghost); err != nil {
				return err
			}
		}
	}
	s.net.Flush()
	return s.history.Record(s.net.Sender().Tick())
}

func (b *bot) fly(random *rand.Rand) {
	if random.IntN(tickRate) == 0 {
		b.turn = 0.06 * (random.Float64() - 0.5)
	}
	b.heading += b.turn
	sin, cos := math.Sincos(b.heading)
	stoppedX, stoppedY := slide(&b.ghost.State, vec{X: b.speed * cos, Y: b.speed * sin})
	if stoppedX {
		b.heading = math.Pi - b.heading
	}
	if stoppedY {
		b.heading = -b.heading
	}
}
