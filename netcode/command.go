package netcode

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/hinterland/hinterland/netcode/internal/bitio"
	"github.com/hinterland/hinterland/netcode/internal/timing"
	"github.com/hinterland/hinterland/netcode/transport"
)

const (
	// MaxCommand is the longest command, in bytes.
	MaxCommand = 256
	// MaxMessage is the longest reliable message between a Server and a Client.
	MaxMessage = transport.MaxMessage - 1

	// redundancy is how many of the latest commands each datagram repeats, if they fit.
	redundancy = 8
	// commandRing is how many ticks of commands each end holds.
	commandRing = 128
	// maxLag is the furthest back, in ticks, that a command can claim to have seen.
	maxLag = 1 << 16
	// echoSize is the length of what comes before a snapshot in a server's datagram.
	echoSize = 2
)

// The first byte of a reliable message.
const (
	helloMessage = 'H'
	gameMessage  = 'G'
)

// Command is a player's input for one tick.
type Command struct {
	Tick int64
	// Data is the game's own encoding. Do not change it.
	Data []byte
	// Seen is the server's tick, with its fraction, that the player's
	// interpolated ghosts showed: the time to rewind to. A Server has limited it
	// to what the round trip allows.
	Seen float64
	// Repeated is set if there is no command for this tick, and Data is that of
	// the last one, or empty. Keep walking, but do not fire again.
	Repeated bool
}

// commands holds the commands of recent or coming ticks.
type commands [commandRing]Command

// at returns the command for a tick, or else a repeat of last.
func (q *commands) at(tick int64, last Command) Command {
	if c := q[tick%commandRing]; c.Tick == tick && tick > 0 {
		return c
	}
	return Command{Tick: tick, Data: last.Data, Seen: last.Seen + float64(tick-last.Tick), Repeated: true}
}

func hello(schema *Schema) []byte {
	return binary.LittleEndian.AppendUint64([]byte{helloMessage}, schema.hash)
}

func sendMessage(t transport.Transport, link transport.Link, data []byte) error {
	if len(data) > MaxMessage {
		return fmt.Errorf("netcode: message of %d bytes is %w: the limit is %d", len(data), transport.ErrTooLarge, MaxMessage)
	}
	return t.Send(link, transport.Reliable, append([]byte{gameMessage}, data...))
}

// input is a client's datagram.
type input struct {
	stamp    uint16 // the client's local time, for the server to echo
	ack      []byte
	commands []Command // of consecutive ticks, newest first
}

func (in *input) append(dst []byte) []byte {
	w := bitio.NewWriter(dst)
	w.Bits(uint64(in.stamp), stampBits)
	w.Bytes(in.ack)
	var data []byte
	var lag int64
	for i, c := range in.commands {
		if w.Len()/8+len(c.Data) > MaxSnapshot {
			break
		}
		w.Bool(true)
		if i == 0 {
			w.Wide(uint64(c.Tick))
		}
		next := int64(min(max(float64(c.Tick)-c.Seen, 0), maxLag) * timing.Fractions)
		w.Int(next - lag)
		same := bytes.Equal(c.Data, data)
		w.Bool(same)
		if !same {
			w.Bytes(c.Data)
		}
		data, lag = c.Data, next
	}
	w.Bool(false)
	return w.Finish()
}

func (in *input) parse(msg []byte) error {
	r := bitio.NewReader(msg)
	in.stamp, in.ack = uint16(r.Bits(stampBits)), r.Bytes(32, "an acknowledgement's length")
	in.commands = in.commands[:0]
	var c Command
	var lag int64
	for r.Bool() {
		c.Tick--
		if len(in.commands) == 0 {
			c.Tick = int64(r.Wide())
		}
		lag += r.Int()
		if !r.Bool() {
			c.Data = r.Bytes(MaxCommand, "a command's length")
		}
		if c.Tick < 1 || c.Tick > MaxTick || lag < 0 || lag > maxLag*timing.Fractions || len(in.commands) == redundancy {
			r.Fail(fmt.Errorf("command %d is for tick %d, with a lag of %d", len(in.commands), c.Tick, lag/timing.Fractions))
		}
		c.Seen = float64(c.Tick) - float64(lag)/timing.Fractions
		in.commands = append(in.commands, c)
	}
	if err := r.Finish(); err != nil {
		return fmt.Errorf("%w: commands: %w", ErrMalformed, err)
	}
	return nil
}
