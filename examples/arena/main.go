// Arena is a small shooter that shows prediction and lag compensation at work.
//
//	go run ./examples/arena                        play, on a server of your own
//	go run ./examples/arena -serve 127.0.0.1:7777  run a server with no window
//	go run ./examples/arena -join 127.0.0.1:7777   play on that server
//	go run ./examples/arena -pair CODE             play with those on your network who have the code
//
// After each shot, the window shows where the server rewound everyone to. Anyone
// who can reach a server may join it.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/quic"
)

const mostBots = 200

type options struct {
	serve, join string
	bots        int
	added       transport.Conditions
	pairing
}

// pairing is the flags for playing peer to peer.
type pairing struct {
	code, listen, peers, name string
	fanOut                    int
}

func main() {
	var o options
	var rtt time.Duration
	flag.StringVar(&o.serve, "serve", "", "run only a server, at this `address`")
	flag.StringVar(&o.join, "join", "", "play on the server at this `address`")
	flag.StringVar(&o.code, "pair", "", "play peer to peer with those who have this `code`, and listen on the local network")
	flag.StringVar(&o.listen, "listen", "", "with -pair, listen at this `address` only")
	flag.StringVar(&o.peers, "peers", "", "with -pair, try these `addresses`, with commas between, in place of multicast DNS")
	flag.StringVar(&o.name, "name", "", "with -pair, your `name` in the session's tree")
	flag.IntVar(&o.fanOut, "fanout", 0, "with -pair, how many peers may connect to you before relays are used (default 16)")
	flag.IntVar(&o.bots, "bots", 5, "how many bots the server has")
	flag.DurationVar(&rtt, "rtt", 150*time.Millisecond, "round trip to add to the player's network")
	flag.DurationVar(&o.added.Jitter, "jitter", 20*time.Millisecond, "most random delay to add, each way")
	flag.Float64Var(&o.added.Loss, "loss", 0.05, "share of packets to lose, each way")
	flag.Parse()
	o.added.Delay = rtt / 2

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := o.check(flag.Args())
	if err == nil {
		err = run(ctx, o)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "arena:", err)
		os.Exit(1)
	}
}

func (o options) check(args []string) error {
	switch c := o.added; {
	case len(args) > 0:
		return fmt.Errorf("unexpected argument %q: see -help", args[0])
	case o.serve != "" && o.join != "":
		return errors.New("choose either -serve or -join")
	case o.bots < 0 || o.bots > mostBots:
		return fmt.Errorf("-bots must be from 0 to %d", mostBots)
	case c.Delay < 0 || c.Delay > worstRTT/2:
		return fmt.Errorf("-rtt must be from 0 to %v", worstRTT)
	case c.Jitter < 0 || c.Jitter > worstJitter:
		return fmt.Errorf("-jitter must be from 0 to %v", worstJitter)
	case !(c.Loss >= 0 && c.Loss <= worstLoss):
		return fmt.Errorf("-loss must be from 0 to %v", worstLoss)
	case o.code == "" && o.pairing != pairing{}:
		return errors.New("-listen, -peers, -name and -fanout need -pair")
	case o.code != "" && o.serve+o.join != "":
		return errors.New("-pair cannot go with -serve or -join")
	case o.peers != "" && o.listen == "":
		return errors.New("-peers needs -listen, so that the others can reach you")
	}
	return nil
}

func run(ctx context.Context, o options) error {
	if o.code != "" {
		return pair(ctx, o)
	}
	if o.join != "" {
		return play(ctx, quic.NewClient(), o.join, o.added)
	}
	endpoint, err := quic.Listen(cmp.Or(o.serve, "127.0.0.1:0"))
	if err != nil {
		return err
	}
	defer endpoint.Close()
	addr := endpoint.Addr()
	fmt.Println("Serving at", addr)
	if o.serve != "" {
		return serve(ctx, endpoint, o.bots)
	}

	// When either the server or the window ends, so does the other.
	ctx, cancel := context.WithCancel(ctx)
	served := make(chan error)
	go func() {
		err := serve(ctx, endpoint, o.bots)
		cancel()
		served <- err
	}()
	err = play(ctx, quic.NewClient(), addr, o.added)
	cancel()
	return errors.Join(err, <-served)
}

// serve runs a server in real time until ctx is done.
func serve(ctx context.Context, t transport.Transport, bots int) error {
	s, err := newServer(t, bots, uint64(time.Now().UnixNano()))
	for due := time.Now(); err == nil && ctx.Err() == nil; time.Sleep(time.Until(due)) {
		// Catch up after a short stall, but not after a long one.
		due = due.Add(time.Second / tickRate)
		if time.Since(due) > time.Second {
			due = time.Now()
		}
		err = s.tick()
	}
	return err
}
