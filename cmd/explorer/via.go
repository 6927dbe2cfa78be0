package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/online"
	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/world/coop"
)

func (f *coopFlags) registerVia(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.via, "via", "", "play across the internet, meeting at the rendezvous at `URL`")
}

// resolveVia takes a link for the flags that it stands for.
func (f *coopFlags) resolveVia(cmd *cobra.Command, args []string) error {
	given := cmd.Flags().Changed
	if len(args) > 0 && strings.Contains(args[0], "://") {
		inv, err := online.ParseLink(args[0])
		if err != nil {
			return err
		}
		f.via, f.code = inv.Via, cmp.Or(f.code, inv.Code)
		if !given("seed") {
			f.seed = inv.Seed
		}
	}
	switch {
	case f.via == "" && given("page"):
		return errors.New("--page needs --via")
	case f.via != "" && (given("listen") || given("standby")):
		return errors.New("--listen and --standby are for an address of this machine's own, and do not go with a rendezvous")
	}
	return nil
}

func (f *coopFlags) invitation() online.Invitation {
	return online.Invitation{Via: f.via, Code: f.code, Seed: f.seed}
}

// meet enters the room at the rendezvous.
func (l *peerSetup) meet(ctx context.Context) error {
	f := l.flags
	network, endpoint, err := online.Meet(ctx, f.invitation(), session.Config{Key: l.identity.Key, Name: f.name, Session: game}, f.role == hosting)
	if err != nil {
		return err
	}
	network.Options.OnProgress = l.Options.OnProgress
	l.Network, l.internet, l.sockets = network, endpoint, append(l.sockets, endpoint)
	return nil
}

// meetBeforeServing opens the profile just for its key, since a dedicated host needs its transport first.
func (l *peerSetup) meetBeforeServing(ctx context.Context, c content) error {
	saves, err := l.flags.openProfile(ctx, c)
	if err != nil {
		return err
	}
	return errors.Join(l.use(ctx, saves), saves.Close())
}

func (l *peerSetup) announceVia(cmd *cobra.Command) {
	f, out := l.flags, cmd.OutOrStdout()
	switch {
	case f.role != hosting:
	case f.codeIsHidden:
		fmt.Fprintf(out, "Hosting via %s with the code in $%s\n", plain.Text(f.via), codeVariable)
	default:
		fmt.Fprintf(out, "Hosting via %s with the code %s\n", plain.Text(f.via), plain.Text(f.code))
		if f.file+f.place == "" { // a page has only the demo world
			fmt.Fprintln(out, "Others can join at", plain.Text(f.invitation().Link(cmp.Or(f.page, f.via))))
		}
	}
}

// narrate returns a function to call every tick, which prints what the window's session panel would show.
func narrate(out io.Writer, peer *coop.Peer) func() {
	var told []string
	return func() {
		var facts []string
		for _, m := range peer.Members() {
			if m.Route != session.NoLink {
				facts = append(facts, fmt.Sprintf("The link to %s is %s", plain.Text(m.Name), m.Route))
			}
		}
		if peer.HostID() == peer.ID() {
			facts = append(facts, "This peer is the host now")
		} else if slices.Contains(peer.Successors(), peer.ID()) {
			facts = append(facts, "This peer can take over as host")
		}
		for _, fact := range facts {
			if !slices.Contains(told, fact) {
				fmt.Fprintln(out, fact)
			}
		}
		told = facts
	}
}
