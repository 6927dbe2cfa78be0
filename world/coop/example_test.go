package coop_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// share opens a world as the host, or as a guest of the member at addr.
func share(cfg world.Config, o coop.Options, addr string) (w *world.World, me *world.Viewer, err error) {
	var peer *coop.Peer
	if addr == "" {
		peer, err = coop.Host(o)
	} else {
		peer, err = coop.Join(addr, o)
	}
	if err != nil {
		return nil, nil, err
	}
	cfg.Coop = peer.Coop()
	if w, err = world.Open(cfg); err != nil {
		return nil, nil, err
	}
	me, err = w.AddPlayer(context.Background(), peer.ID().String(), world.Spec{Kind: "Hero", Pos: w.Info().Start})
	if err != nil {
		w.Abandon()
		return nil, nil, err
	}
	return w, me, nil
}

type Boar struct{ Health int }

type Strike struct{ At world.Pos }

func (b *Boar) strike(ctx *world.Ctx, s Strike) (health int, err error) {
	if !ctx.SeenWithin(s.At, 12) {
		return 0, errors.New("a miss")
	}
	b.Health--
	return b.Health, nil
}

func orExit(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A guest strikes a boar that the host owns, over a simulated network.
func Example() {
	boars := world.Script("boar", Boar{Health: 3}, world.Action("strike", (*Boar).strike))
	cfg := world.Config{
		Kinds:       []world.Kind{{Name: "Hero"}, {Name: "Boar", Scripts: []world.ScriptDef{boars}}},
		Synchronous: true, WorkBudget: 1000,
	}
	net, code := simnet.New(1), session.NewCode()
	net.SetConditions(transport.Conditions{Delay: 50 * time.Millisecond})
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
		o := coop.Options{Session: session.Config{Transport: net.Listen(name), Code: code, Name: name}, Now: net.Now, Wait: step}
		w, _, err := share(cfg, o, addr)
		orExit(err)
		running = append(running, w)
		for range 120 {
			orExit(step())
		}
		return w
	}
	host := enter("host", "")
	defer host.Abandon()
	spawned, err := host.Spawn(world.Spec{Kind: "Boar"})
	orExit(err)
	w := enter("guest", "host")
	defer w.Abandon()

	boar, _ := w.Item(spawned.ID())
	err = world.Edit(boar, func(b *Boar, _ *world.Ctx) { b.Health = 0 })
	fmt.Println(boar.Mirror(), errors.Is(err, world.ErrMirror))
	request := w.Send(boar.ID(), Strike{At: boar.Pos()})
	for range 120 {
		orExit(step())
		for _, ev := range w.Events() {
			if ev.Type == world.ActionDone && ev.Request == request {
				fmt.Println(ev.Result, ev.Err)
			}
		}
	}
	// Output:
	// true true
	// 2 <nil>
}
