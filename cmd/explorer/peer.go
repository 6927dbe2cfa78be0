package main

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/online"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/party"
	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/session/mdns"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/quic"
	"github.com/hinterland/hinterland/netcode/transport/webrtc"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// peerSetup is what a peer needs to meet others: sockets, a profile and a key.
type peerSetup struct {
	party.Network
	flags    *coopFlags
	sockets  []io.Closer
	saves    store.Store // the caller closes it
	identity party.Identity
	internet *webrtc.Endpoint // nil without --via
}

// open listens first, so that an address in use leaves no profile behind.
func (f *coopFlags) open(cmd *cobra.Command, c content) (*peerSetup, error) {
	l, err := f.listenForPeers(cmd)
	if err != nil {
		return nil, err
	}
	saves, err := f.openOwnProfile(cmd.Context(), c)
	if err != nil {
		return nil, errors.Join(err, l.close())
	}
	if err := l.use(cmd.Context(), saves); err != nil {
		return nil, errors.Join(err, saves.Close(), l.close())
	}
	return l, nil
}

// use gives the peer a profile, and the key that goes with it.
func (l *peerSetup) use(ctx context.Context, saves store.Store) (err error) {
	l.saves = saves
	justMade := l.identity.New
	l.identity, err = loadIdentity(saves, true)
	l.identity.New = l.identity.New || justMade
	if err == nil && l.flags.via != "" && l.internet == nil {
		err = l.meet(ctx)
	}
	l.Options.Session.Key, l.Options.Backup = l.identity.Key, backupOf(saves)
	return err
}

// listenForPeers returns a peerSetup that has no profile yet.
func (f *coopFlags) listenForPeers(cmd *cobra.Command) (_ *peerSetup, err error) {
	if f.via != "" { // its address at a rendezvous comes from the profile's key
		return &peerSetup{flags: f, Network: party.Network{Options: coop.Options{OnProgress: printProgress(cmd.ErrOrStderr(), time.Now)}}}, nil
	}
	endpoint, err := quic.Listen(f.listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --listen", err)
	}
	l := &peerSetup{flags: f, sockets: []io.Closer{endpoint}}
	defer func() {
		if err != nil {
			err = errors.Join(err, l.close())
		}
	}()
	cfg := session.Config{Transport: endpoint, Code: f.code, Name: f.name, Session: game}
	switch f.role {
	case hosting:
		l.Connect = coop.Host
	case joining:
		l.Connect = func(o coop.Options) (*coop.Peer, error) { return coop.Join(f.addrs[0], o) }
	case pairing:
		discovery, err := mdns.New(endpoint.Addr())
		if err != nil {
			return nil, fmt.Errorf("look for others on the local network: %w", err)
		}
		l.Connect, cfg.Discovery, l.sockets = coop.Pair, discovery, append(l.sockets, discovery)
	}
	if _, err := session.New(cfg); err != nil {
		return nil, err
	}
	l.Options = coop.Options{Session: cfg, Standbys: f.addrs[min(1, len(f.addrs)):]}
	l.Options.OnProgress = printProgress(cmd.ErrOrStderr(), time.Now)
	l.Dial = func(context.Context) (transport.Transport, string, error) {
		return quic.NewClient(), onThisMachine(endpoint.Addr()), nil
	}
	return l, nil
}

// printProgress returns a coop.Options.OnProgress that prints a line a second, once a transfer has lasted that long.
func printProgress(w io.Writer, now func() time.Time) func([]coop.Transfer) {
	var next time.Time
	return func(transfers []coop.Transfer) {
		switch {
		case len(transfers) == 0:
			next = time.Time{}
		case next.IsZero():
			next = now().Add(time.Second)
		case !now().Before(next):
			next = now().Add(time.Second)
			for _, t := range transfers {
				fmt.Fprintln(w, party.DescribeTransfer(t))
			}
		}
	}
}

// openOwnProfile is openProfile, but a guest's default is a slot apart from the solo save.
func (f *coopFlags) openOwnProfile(ctx context.Context, c content) (store.Store, error) {
	flags := f.worldFlags
	if flags.profile == "" && f.role != hosting {
		flags.profile = fmt.Sprintf("%s-%08x", f.role, crc32.ChecksumIEEE([]byte(c.info.ID)))
	}
	return flags.openProfile(ctx, c)
}

// onThisMachine returns where to dial an address that is being listened on.
func onThisMachine(addr string) string {
	if at, err := netip.ParseAddrPort(addr); err == nil && at.Addr().IsUnspecified() {
		return net.JoinHostPort("127.0.0.1", fmt.Sprint(at.Port()))
	}
	return addr
}

func (l *peerSetup) close() (err error) {
	for _, socket := range l.sockets {
		err = errors.Join(err, socket.Close())
	}
	return err
}

func (l *peerSetup) invitation() string {
	if l.internet != nil {
		return "Code " + l.flags.code
	}
	return fmt.Sprintf("At %s, code %s", l.Options.Session.Transport.Addr(), l.flags.code)
}

// announce tells how to join through this peer. A guest's standard output is kept for its report.
func (l *peerSetup) announce(cmd *cobra.Command) {
	if l.internet != nil {
		l.announceVia(cmd)
		return
	}
	addr := l.Options.Session.Transport.Addr()
	switch {
	case l.flags.role == hosting && l.flags.codeIsHidden:
		fmt.Fprintf(cmd.OutOrStdout(), "Hosting at %s with the code in $%s\n", addr, codeVariable)
	case l.flags.role == hosting:
		fmt.Fprintf(cmd.OutOrStdout(), "Hosting at %s with the code %s\n", addr, plain.Text(l.flags.code))
	default:
		fmt.Fprintf(cmd.ErrOrStderr(), "Listening at %s\n", addr)
	}
	if l.flags.role == pairing && l.flags.madeCode {
		fmt.Fprintf(cmd.ErrOrStderr(), "Others can join with: explorer pair --code %s\n", l.flags.code)
	}
}

// addAdvice adds to an error what the user can do about it.
func (l *peerSetup) addAdvice(err error) error {
	switch {
	case errors.Is(err, coop.ErrOtherContent):
		return fmt.Errorf("%w; give the host's --seed or --world", err)
	case errors.Is(err, session.ErrSameKey), errors.Is(err, session.ErrReplaced):
		return fmt.Errorf("%w; each player needs a key of their own, and this one is %s", err, keyName(l.saves))
	case errors.Is(err, world.ErrOtherWorld):
		return withProfilePath(l.saves, err)
	case l.internet != nil:
		return online.Explain(err)
	}
	return err
}

// warnIfCutOff turns a last save that found no host into a warning: quitting is all that is left to do.
func warnIfCutOff(cmd *cobra.Command, err error) error {
	if !errors.Is(err, coop.ErrCutOff) {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "warning: the last changes were not saved:", plain.Text(err.Error()))
	return nil
}
