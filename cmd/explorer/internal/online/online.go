// Package online is the explorer's way into a session across the internet, on a desktop and in a page.
package online

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window/party"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/webrtc"
	"github.com/hinterland/hinterland/world/coop"
)

// Invitation is all that a guest needs.
type Invitation struct {
	// Via is the URL of the rendezvous.
	Via, Code string
	// Seed is that of the demo world.
	Seed uint64
}

// Values returns the invitation as a page's settings.
func (inv Invitation) Values() url.Values {
	return url.Values{"via": {inv.Via}, "code": {inv.Code}, "seed": {strconv.FormatUint(inv.Seed, 10)}}
}

// Link returns the address at which a page of the explorer joins. The invitation
// is in its fragment, which a browser sends to no server.
func (inv Invitation) Link(page string) string {
	page, _, _ = strings.Cut(page, "#")
	if u, err := url.Parse(page); err == nil {
		u.Scheme = strings.Replace(u.Scheme, "ws", "http", 1)
		page = u.JoinPath().String()
	}
	return page + "#" + strings.NewReplacer("%3A", ":", "%2F", "/").Replace(inv.Values().Encode())
}

// ParseLink reads what Link returns.
func ParseLink(link string) (inv Invitation, err error) {
	_, fragment, _ := strings.Cut(strings.TrimSpace(link), "#")
	values, err := url.ParseQuery(fragment)
	if err == nil {
		inv.Via, inv.Code = values.Get("via"), values.Get("code")
		inv.Seed, err = strconv.ParseUint(values.Get("seed"), 10, 64)
	}
	if err != nil || inv.Via == "" || inv.Code == "" {
		return Invitation{}, errors.New("the link is not whole; copy all of it, or ask the host for the code")
	}
	return inv, nil
}

// Meet enters the invitation's room, and returns the way to host or join there. The
// Config needs only its Key, Name and Session. The caller closes the endpoint.
func Meet(ctx context.Context, inv Invitation, cfg session.Config, host bool) (party.Network, *webrtc.Endpoint, error) {
	identity, err := cfg.Key.MarshalText()
	if err != nil {
		return party.Network{}, nil, err
	}
	anyone := webrtc.Config{Rendezvous: inv.Via, Room: session.Room(inv.Code, cfg.Session)}
	own := anyone
	own.Identity = identity
	endpoint, err := webrtc.Listen(ctx, own)
	if err != nil {
		return party.Network{}, nil, err
	}
	cfg.Transport, cfg.Code, cfg.Timeout = endpoint, inv.Code, webrtc.SessionTimeout
	n := party.Network{Connect: coop.Host, Options: coop.Options{Session: cfg}}
	n.Dial = func(ctx context.Context) (transport.Transport, string, error) {
		another, err := webrtc.Listen(ctx, anyone)
		return another, endpoint.Addr(), err
	}
	if host {
		return n, endpoint, nil
	}
	first, err := endpoint.FirstPeer()
	if err != nil {
		return party.Network{}, nil, errors.Join(err, endpoint.Close())
	}
	n.Connect = func(o coop.Options) (*coop.Peer, error) { return coop.Join(first, o) }
	return n, endpoint, nil
}

// Explain leads an error with what the player can do, if it is one of meeting others.
func Explain(err error) error {
	advice := webrtc.Advice(err)
	switch {
	case err == nil, errors.Is(err, webrtc.ErrNoRendezvous): // which names the server, and the cause
		return err
	case advice != "":
		return &explained{advice, err}
	case errors.Is(err, session.ErrVersion), errors.Is(err, session.ErrProtocol):
		return fmt.Errorf("you and the host have different versions of the game; both update it, or reload its page (%w)", err)
	case errors.Is(err, session.ErrCode):
		return fmt.Errorf("the host's proof of the code was wrong, so someone may be in the middle; use another rendezvous (%w)", err)
	case errors.Is(err, session.ErrFull):
		return fmt.Errorf("the game is full; try again when someone has left (%w)", err)
	case errors.Is(err, transport.ErrUnreachable), errors.Is(err, transport.ErrTimeout), errors.Is(err, coop.ErrCutOff):
		return fmt.Errorf("the host is not answering; check that it is still running, and try again (%w)", err)
	}
	return err
}

// explained is an error that is told by its advice alone.
type explained struct {
	advice string
	cause  error
}

func (e *explained) Error() string { return e.advice }
func (e *explained) Unwrap() error { return e.cause }
