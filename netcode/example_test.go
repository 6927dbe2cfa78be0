package netcode_test

import (
	"fmt"
	"log"
	"time"

	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A Sender and a Receiver need only something to carry their datagrams.
func Example() {
	const wolf, x = 0, 0 // indexes of the type and of its field
	schema, err := netcode.NewSchema([]netcode.Type{
		{Name: "wolf", Fields: []netcode.Field{{Name: "x", Precision: 0.01, Interpolate: true}}},
	})
	check(err)
	sender := netcode.NewSender(schema, netcode.SenderConfig{})
	link, receiver := sender.NewLink(), netcode.NewReceiver(schema, netcode.ReceiverConfig{})

	original, err := sender.Spawn(wolf, []byte("Greyback"))
	check(err)
	check(link.Show(original))
	for tick := range int64(4) {
		check(sender.Begin(tick))
		original.SetFloat(x, 1.5*float64(tick))

		check(receiver.Receive(tick, link.Snapshot(nil, netcode.MaxSnapshot)))
		check(link.Ack(receiver.Ack(nil)))
		for _, ev := range receiver.Update(tick) {
			fmt.Printf("tick %d shows %s at %v\n", tick, ev.Ghost.Tag(), ev.Ghost.Float(x))
		}
	}
	// Output:
	// tick 2 shows Greyback at 0
	// tick 3 shows Greyback at 1.5
}

// A client predicts its own avatar with the function that the server uses.
func ExampleServer() {
	const avatar, x = 0, 0
	schema, err := netcode.NewSchema([]netcode.Type{
		{Name: "avatar", Mode: netcode.OwnerPredicted, Fields: []netcode.Field{{Name: "x", Precision: 0.01}}},
	})
	check(err)
	network := simnet.New(1)
	network.SetConditions(transport.Conditions{Delay: 50 * time.Millisecond})

	walk := func(s *netcode.State, c netcode.Command) {
		if string(c.Data) == "right" {
			s.SetFloat(x, s.Float(x)+0.25)
		}
	}
	server := netcode.NewServer(network.Listen("server"), schema, netcode.ServerConfig{})
	client := netcode.Dial(network.Listen("client"), "server", schema, netcode.ClientConfig{
		Input:   func(int64) []byte { return []byte("right") },
		Predict: func(g *netcode.Ghost, c netcode.Command) { walk(&g.State, c) },
	})

	var hero *netcode.Original
	for range 120 {
		for _, ev := range server.Poll() {
			if ev.Kind == netcode.Joined {
				hero, err = server.Sender().Spawn(avatar, nil)
				check(err)
				check(hero.SetOwner(ev.Peer.Link()))
				check(ev.Peer.Link().Show(hero))
			}
		}
		for peer := range server.Peers() {
			walk(&hero.State, peer.Command())
		}
		server.Flush()

		_, err := client.Update()
		check(err)
		network.Advance(time.Second / 60)
	}
	ahead := float64(client.Tick() - server.Sender().Tick())
	fmt.Println("steps a tick:", (client.Ghost(hero.ID()).Float(x)-hero.Float(x))/ahead)
	// Output: steps a tick: 0.25
}
