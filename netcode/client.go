package netcode

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/hinterland/hinterland/netcode/transport"
)

// maxTimelineError is how many ticks from its place the predicted timeline may be
// before it jumps there.
const maxTimelineError = 30

// ClientConfig connects a Client to its game. Its functions are called during
// Update, and may be nil. A zero or negative number takes its default.
type ClientConfig struct {
	ReceiverConfig
	// Input returns the player's command for a new tick, of at most MaxCommand
	// bytes, which the Client copies. Interpolated ghosts still stand where the
	// last Update left them, which is what the player saw. To follow the server's
	// clock an Update may start no tick, or two, so keep a click until Input takes it.
	Input func(tick int64) []byte
	// Predict moves a predicted ghost on by one tick, as the server will. It is
	// called again for the same tick after each snapshot, so it should change
	// only the ghost.
	Predict func(g *Ghost, c Command)
	// Match says whether a ghost from the server is a predicted spawn of the same
	// type and about the same tick. By default it is if Owned and its tag is equal.
	Match func(predicted, arrived *Ghost) bool
	// Lead is how many ticks early commands aim to arrive, beyond the jitter: 2 by default.
	Lead int
	// Timeout is how many ticks of silence end the link: 600 by default.
	Timeout int
}

// Client is a Receiver linked to a Server, with commands and prediction.
type Client struct {
	receiver  *Receiver
	transport transport.Transport
	link      transport.Link
	config    ClientConfig
	connected bool
	err       error

	now, heard int64 // local times
	clock      Clock
	tick       int64 // of the predicted timeline; zero until the clock is set
	commands   commands
	messages   [][]byte

	predicted   []*Ghost
	unconfirmed []*Ghost
	spawns      []Event // of predicted spawns made between Updates
	stale       bool    // a snapshot has come since the last rollback
	corrections int

	arrivals []transport.Event // scratch
	input    input
	datagram []byte
}

// Stats describe a Client's link. Times are in ticks.
type Stats struct {
	RTT, Jitter float64
	// Lead is how far the predicted timeline is ahead of the server, and Delay
	// how far the interpolated one is behind it.
	Lead, Delay float64
	// Corrections counts the times that a predicted ghost turned out wrong.
	Corrections int
}

// Dial starts to connect to the server at addr. t stays the caller's to close,
// and the Client takes all its events.
func Dial(t transport.Transport, addr string, schema *Schema, config ClientConfig) *Client {
	config.Lead = cmp.Or(max(config.Lead, 0), 2)
	config.Timeout = cmp.Or(max(config.Timeout, 0), 600)
	c := &Client{receiver: NewReceiver(schema, config.ReceiverConfig), transport: t, link: t.Dial(addr), config: config}
	c.receiver.adopt = c.adopt
	return c
}

// Update runs one frame: call it at the server's tick rate. It returns what
// changed, in a slice that is valid until the next call; predicted ghosts have
// no Changed events. An error means that the link has ended, and is final.
func (c *Client) Update() ([]Event, error) {
	r := c.receiver
	r.events, c.messages = r.events[:0], c.messages[:0]
	if c.err != nil {
		return nil, c.err
	}
	c.now++
	err := c.receive()
	if err == nil && c.clock.Synced() {
		err = c.run()
	}
	if err != nil {
		c.err = err
		c.transport.Disconnect(c.link, err.Error())
	} else if c.connected {
		c.sendInput()
	}
	return r.events, err
}

// Close ends the link, and tells the server.
func (c *Client) Close() {
	c.err = cmp.Or(c.err, errors.New("netcode: the client is closed"))
	c.transport.Disconnect(c.link, "the player left")
}

// Tick returns the predicted timeline's tick, or zero before the first snapshot.
func (c *Client) Tick() int64 { return c.tick }

// Time returns the interpolated timeline's, as Receiver.Time does.
func (c *Client) Time() float64 { return c.receiver.time }

// Ghost returns the live ghost with an ID, or nil.
func (c *Client) Ghost(id ID) *Ghost { return c.receiver.Ghost(id) }

// Ghosts yields the live ghosts, predicted spawns too, in the order in which they spawned.
func (c *Client) Ghosts() iter.Seq[*Ghost] { return c.receiver.Ghosts() }

// Messages returns what the last Update received from Peer.Send.
func (c *Client) Messages() [][]byte { return c.messages }

// Send queues a reliable message for the server. It fails as transport.Transport's
// does, and may be used once Tick is not zero.
func (c *Client) Send(data []byte) error {
	if !c.connected {
		return fmt.Errorf("netcode: %w", transport.ErrNoLink)
	}
	return sendMessage(c.transport, c.link, data)
}

// Stats describes the link.
func (c *Client) Stats() Stats {
	if !c.clock.Synced() {
		return Stats{}
	}
	server := c.clock.Remote(c.now)
	return Stats{c.clock.RTT(), c.clock.Jitter(), float64(c.tick) - server, server - c.Time(), c.corrections}
}

func (c *Client) receive() error {
	c.arrivals = c.transport.Poll(c.arrivals[:0])
	for _, ev := range c.arrivals {
		if ev.Link != c.link {
			c.transport.Disconnect(ev.Link, "this is a client, not a server")
		} else if err := c.handle(ev); err != nil {
			return err
		}
	}
	if c.connected && c.now-c.heard > int64(c.config.Timeout) {
		return fmt.Errorf("netcode: %w", transport.ErrTimeout)
	}
	return nil
}

func (c *Client) handle(ev transport.Event) error {
	c.heard = c.now
	switch ev.Kind {
	case transport.Connected:
		c.connected = true
		return c.transport.Send(c.link, transport.Reliable, hello(c.receiver.schema))
	case transport.Disconnected:
		return fmt.Errorf("netcode: %w", refusal(ev.Err))
	case transport.Message:
		if len(ev.Data) == 0 || ev.Data[0] != gameMessage {
			return fmt.Errorf("%w: a reliable message of an unknown sort", ErrMalformed)
		}
		c.messages = append(c.messages, ev.Data[1:])
	case transport.Datagram:
		if len(ev.Data) < echoSize {
			return fmt.Errorf("%w: a datagram of %d bytes", ErrMalformed, len(ev.Data))
		}
		newest := c.receiver.seq
		if err := c.receiver.Receive(c.now, ev.Data[echoSize:]); err != nil {
			return err
		}
		if c.receiver.seq > newest {
			c.clock.Observe(widen(uint64(binary.LittleEndian.Uint16(ev.Data)), stampBits, c.now), c.receiver.tick, c.now)
		}
		c.stale = true
	}
	return nil
}

// run moves both timelines on. The interpolated one goes last, so that commands
// are about the frame that the player saw.
func (c *Client) run() error {
	r := c.receiver
	r.events, c.spawns = append(r.events, c.spawns...), c.spawns[:0]
	lead := c.clock.RTT()/2 + 2*c.clock.Jitter() + float64(c.config.Lead)
	// With no word from the server, prediction stops before its commands run out.
	limit := min(r.tick+commandRing-redundancy, MaxTick)
	target := max(min(int64(c.clock.Remote(c.now)+lead), limit), 1)
	if c.tick == 0 || math.Abs(float64(target-c.tick)) > maxTimelineError {
		c.tick, c.commands, c.stale = target-1, commands{}, true
	}
	c.reconcile()
	for range min(int64(c.clock.Steps(c.now, c.tick, lead)), limit-c.tick) {
		if err := c.step(); err != nil {
			return err
		}
	}
	r.events, c.spawns = append(r.events, c.spawns...), c.spawns[:0]
	r.showInterpolated(c.now)
	return nil
}

// step starts a new tick on the predicted timeline.
func (c *Client) step() error {
	c.tick++
	command := Command{Tick: c.tick, Seen: c.Time()}
	if c.config.Input != nil {
		command.Data = slices.Clone(c.config.Input(c.tick))
	}
	if len(command.Data) > MaxCommand {
		return fmt.Errorf("netcode: command of %d bytes: the limit is %d", len(command.Data), MaxCommand)
	}
	c.commands[c.tick%commandRing] = command
	c.saveSpawnStates()
	c.predict(command)
	return nil
}

func (c *Client) sendInput() {
	in := &c.input
	in.stamp, in.ack, in.commands = uint16(c.now), c.receiver.Ack(in.ack[:0]), in.commands[:0]
	for tick := c.tick; tick > max(c.tick-redundancy, 0) && c.commands[tick%commandRing].Tick == tick; tick-- {
		in.commands = append(in.commands, c.commands[tick%commandRing])
	}
	c.datagram = in.append(c.datagram[:0])
	_ = c.transport.Send(c.link, transport.Unreliable, c.datagram) // Poll will report a dead link.
}
