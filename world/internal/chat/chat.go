// Package chat queues the messages between players, and bounds their size and rate.
package chat

import (
	"errors"
	"fmt"
)

const (
	// MaxSize bounds the bytes of a message's Topic and Text together.
	MaxSize = 4096
	// A message costs a token for each tokenSize bytes, or part of that.
	tokenSize = 256
	// A Box starts with burst tokens, and regains perSecond.
	burst, perSecond = 64, 16
	// maxUnread bounds the messages that gather while the game is in a call that blocks.
	maxUnread = 4096
)

// ErrTooFast is world.ErrTooFast.
var ErrTooFast = errors.New("messages are being sent too fast")

// Message is world.Message, which explains its fields.
type Message struct {
	From, Name  string
	To          string
	Topic, Text string
}

// Check returns an error if m is too long.
func (m *Message) Check() error {
	if size := len(m.Topic) + len(m.Text); size > MaxSize {
		return fmt.Errorf("its topic and text have %d bytes, and may have %d", size, MaxSize)
	}
	if len(m.From)+len(m.Name)+len(m.To) > MaxSize {
		return fmt.Errorf("the names in it have over %d bytes", MaxSize)
	}
	return nil
}

// Box is one world's messages. The zero Box is ready to use.
type Box struct {
	unsent, unread, published []Message

	spent   float64 // tokens
	spentAt float64
}

// Say queues a message for this world and for others, at a time in seconds.
func (b *Box) Say(m Message, now float64) error {
	if err := m.Check(); err != nil {
		return err
	}
	b.spent, b.spentAt = max(b.spent-(now-b.spentAt)*perSecond, 0), now
	cost := float64(max((len(m.Topic)+len(m.Text)+tokenSize-1)/tokenSize, 1))
	if b.spent+cost > burst {
		return ErrTooFast
	}
	if err := b.Hear(m); err != nil {
		return err
	}
	b.spent += cost
	b.unsent = append(b.unsent, m)
	return nil
}

// Hear queues a message for this world alone, unless too many are unread.
func (b *Box) Hear(m Message) error {
	if len(b.unread) == maxUnread {
		return fmt.Errorf("%w: %d are unread, and more are dropped until the next Update", ErrTooFast, maxUnread)
	}
	b.unread = append(b.unread, m)
	return nil
}

// TakeUnsent returns what has been said since the last call or Publish.
func (b *Box) TakeUnsent() []Message {
	unsent := b.unsent
	b.unsent = nil
	return unsent
}

// Publish ends a frame.
func (b *Box) Publish() { b.published, b.unread, b.unsent = b.unread, nil, nil }

// Published returns the last frame's messages.
func (b *Box) Published() []Message { return b.published }
