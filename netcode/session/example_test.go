package session_test

import (
	"fmt"
	"log"
	"time"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/session/mdns"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/quic"
)

// This one opens the local network, so it is compiled but not run.
func Example() {
	if err := pair("7K3QD-M9XWB-04TZH-R6NCE", time.Tick(time.Second/60)); err != nil {
		log.Fatal(err)
	}
}

func pair(code string, frames <-chan time.Time) error {
	key, err := session.LoadKey("player.key")
	if err != nil {
		return err
	}
	endpoint, err := quic.Listen(":0")
	if err != nil {
		return err
	}
	defer endpoint.Close()
	lan, err := mdns.New(endpoint.Addr())
	if err != nil {
		return err
	}
	defer lan.Close()

	s, err := session.New(session.Config{
		Transport: endpoint, Discovery: lan, Key: key, Code: code,
		Name: "Ann", Session: "saltmarsh", Version: "1.4",
	})
	if err != nil {
		return err
	}
	defer s.Stop()
	if err := s.Pair(); err != nil {
		return err
	}
	for now := range frames {
		for _, ev := range s.Update(now) {
			switch ev.Kind {
			case session.Joined:
				if err := s.Send(ev.Peer, transport.Reliable, []byte("hello")); err != nil {
					log.Print(err)
				}
			case session.Message:
				fmt.Printf("%s says %q\n", ev.Peer, ev.Data)
			}
		}
	}
	return nil
}
