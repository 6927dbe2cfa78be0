package transport_test

import (
	"fmt"
	"time"

	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
)

func Example() {
	net := simnet.New(1)
	net.SetConditions(transport.Conditions{Delay: 50 * time.Millisecond, Loss: 0.3})
	server, client := net.Listen("server"), net.Listen("client")
	client.Dial("server")

	for range 120 {
		net.Advance(time.Second / 60)
		for _, ev := range client.Poll(nil) {
			if ev.Kind == transport.Connected {
				fmt.Println("sent:", client.Send(ev.Link, transport.Reliable, []byte("hello")))
			}
		}
		for _, ev := range server.Poll(nil) {
			fmt.Printf("%s %q\n", ev.Kind, ev.Data)
		}
	}
	// Output:
	// connected ""
	// sent: <nil>
	// message "hello"
}
