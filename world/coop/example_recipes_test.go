package coop_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport/quic"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/slots"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// options opens a UDP socket, and loads the key that identifies this player.
func options(saves slots.Folder, listen, name, code string) (coop.Options, error) {
	path, err := saves.Path("player")
	if err != nil {
		return coop.Options{}, err
	}
	key, err := session.LoadKey(path + ".key")
	if err != nil {
		return coop.Options{}, err
	}
	endpoint, err := quic.Listen(listen)
	if err != nil {
		return coop.Options{}, err
	}
	return coop.Options{Session: session.Config{Transport: endpoint, Code: code, Key: key, Name: name, Session: "my-game"}}, nil
}

// A player has the same ID on every run, and so the same avatar.
func ExampleOptions() {
	dir, err := os.MkdirTemp("", "coop")
	orExit(err)
	defer os.RemoveAll(dir)
	saves := slots.Folder{Game: "my-game", Dir: dir}

	run := func() session.PeerID {
		o, err := options(saves, "127.0.0.1:0", "Ada", session.NewCode())
		orExit(err)
		o.Backup = func(ctx context.Context) error {
			return saves.Copy(ctx, "with Ada", "with Ada, before the merge")
		}
		peer, err := coop.Host(o)
		orExit(err)
		w, err := world.Open(world.Config{Coop: peer.Coop()})
		orExit(err)
		orExit(errors.Join(w.Close(), o.Session.Transport.Close()))
		return peer.ID()
	}
	first, second := run(), run()
	fmt.Println(first == second)
	// Output: true
}

func reportDelays(w *world.World) {
	for _, ev := range w.Events() {
		switch ev.Type {
		case world.PeerBusy:
			fmt.Println("Waiting for a friend's game.")
		case world.LinkPoor:
			fmt.Println("The connection is poor.")
		case world.PeerResumed, world.LinkRecovered:
			fmt.Println("All is well again.")
		}
	}
}

func reportHost(w *world.World) {
	for _, ev := range w.Events() {
		switch ev.Type {
		case world.HostLost:
			fmt.Println("The host is gone. What you do now may be undone.")
		case world.HostChanged:
			fmt.Println("The game has a host.")
		}
	}
}

// A guest is told when its host leaves, and takes over.
func Example_losingTheHost() {
	net, code := simnet.New(1), session.NewCode()
	var running []*world.World
	step := func() error {
		net.Advance(time.Second / 60)
		for _, w := range running {
			if err := w.Update(); err != nil {
				return err
			}
		}
		return nil
	}
	enter := func(name, addr string) *world.World {
		cfg := world.Config{Kinds: []world.Kind{{Name: "Hero"}}, Store: store.NewMemory(), Synchronous: true, WorkBudget: 1000}
		o := coop.Options{Session: session.Config{Transport: net.Listen(name), Code: code, Name: name}, Now: net.Now, Wait: step}
		w, me, err := share(cfg, o, addr)
		orExit(err)
		orExit(me.MoveTo(world.Pos{X: float64(20 * len(running))}))
		running = append(running, w)
		for range 300 {
			orExit(step())
		}
		return w
	}
	host := enter("host", "")
	guest := enter("guest", "host")
	defer guest.Abandon()

	host.Abandon()
	running = running[1:]
	for range 600 {
		orExit(step())
		reportDelays(guest)
		reportHost(guest)
	}
	// Output:
	// The host is gone. What you do now may be undone.
	// The game has a host.
}
