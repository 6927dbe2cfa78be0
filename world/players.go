package world

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/world/internal/chat"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// Errors from Viewer.Say.
var (
	// ErrNoPlayer reports a player who is not among World.Players.
	ErrNoPlayer = errors.New("no such player is in the world")
	// ErrTooFast reports a message over the limit of 64 at once, and 16 a second
	// after that. A long one counts once for each 256 bytes.
	ErrTooFast = chat.ErrTooFast
)

// Player is someone who has been given to AddPlayer, here or on another peer.
type Player struct {
	// ID is as AddPlayer was given it. Name is that of their peer's session, or else their ID.
	ID, Name string
	// Peer is the text of their peer's ID, and is empty in solo play.
	Peer string
	// Local is set if they were added to this World.
	Local bool
	// Pos is where their Avatar is, if that is live here. Otherwise it is about a second old for every 20 players.
	Pos Pos
	// Avatar is stale while they are far away, but has the ID that World.Send reaches them by.
	Avatar Item
}

// Players returns everyone who is playing, however far away: this world's own players, and then the others.
func (w *World) Players() (players []Player) {
	for _, v := range w.viewers.list {
		if it := v.avatar.live(); it != nil {
			players = append(players, Player{ID: v.name, Name: v.displayName(), Peer: it.Group().Peer, Local: true, Pos: it.Pos(), Avatar: v.avatar})
		}
	}
	for _, other := range w.viewers.others {
		p := Player{ID: other.ID, Name: cmp.Or(other.Name, other.ID), Peer: other.Peer, Pos: other.Pos, Avatar: Item{id: live.AvatarID(other.ID)}}
		if it := w.items.Find(p.Avatar.id); it != nil && it.Located() {
			p.Pos, p.Avatar = it.Pos(), w.itemOf(it)
		}
		players = append(players, p)
	}
	return players
}

func (v *Viewer) displayName() string {
	if it := v.avatar.live(); it != nil {
		return cmp.Or(it.Group().PeerName, v.name)
	}
	return v.name
}

// Message is something that a player says. It is not saved, and changes nothing in the world.
type Message struct {
	// From and Name are the speaker's, as a Player has them. Say fills them in.
	From, Name string
	// To is the ID of the one player that it is for, or empty for everyone.
	To string
	// Topic is for the game to tell chat from, say, a ping on the map. With the Text it
	// may have 4,096 bytes. Both arrive just as they were given.
	Topic, Text string
}

// Say sends a message. It appears in the Messages of this world after the next Update
// or Stream, and in those of the players that it is for once it has reached them.
func (v *Viewer) Say(m Message) error {
	w := v.w
	if w == nil {
		return errViewerGone
	}
	m.From, m.Name = v.name, v.displayName()
	err := w.log.Err()
	if err == nil && m.To != "" && !slices.ContainsFunc(w.Players(), func(p Player) bool { return p.ID == m.To }) {
		err = fmt.Errorf("%w: %.80q", ErrNoPlayer, m.To)
	}
	if err == nil {
		err = w.viewers.chat.Say(chat.Message(m), float64(w.clock.Frame)/float64(w.cfg.TickRate))
	}
	if err != nil {
		return fmt.Errorf("send a message: %w", err)
	}
	return nil
}

// Messages returns what was said and heard in the time that Events covers. Each
// speaker's messages are in order.
func (w *World) Messages() (messages []Message) {
	for _, m := range w.viewers.chat.Published() {
		messages = append(messages, Message(m))
	}
	return messages
}

func (p peerSide) TakeMessages() []chat.Message { return p.w.viewers.chat.TakeUnsent() }

func (p peerSide) Hear(m chat.Message) {
	if err := p.w.viewers.chat.Hear(m); err != nil {
		p.w.log.Warn(err)
	}
}

func (p peerSide) SetPlayers(others []seam.Player) {
	p.w.viewers.others = append(p.w.viewers.others[:0], others...)
}
