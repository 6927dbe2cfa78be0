package coop_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/hinterland/hinterland/netcode/rendezvous"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport/webrtc"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/page"
)

// meet returns a peer that hosts or joins the game with a code. Close the endpoint after the world.
func meet(ctx context.Context, url, code string, key session.Key, hosting bool) (*coop.Peer, *webrtc.Endpoint, error) {
	identity, err := key.MarshalText()
	if err != nil {
		return nil, nil, err
	}
	endpoint, err := webrtc.Listen(ctx, webrtc.Config{Rendezvous: url, Room: session.Room(code, "my-game"), Identity: identity})
	if err != nil {
		return nil, nil, err
	}
	o := coop.Options{Session: session.Config{Transport: endpoint, Code: code, Key: key, Session: "my-game", Timeout: webrtc.SessionTimeout}}
	if hosting {
		peer, err := coop.Host(o)
		return peer, endpoint, err
	}
	host, err := endpoint.FirstPeer()
	if err != nil {
		return nil, nil, errors.Join(err, endpoint.Close())
	}
	peer, err := coop.Join(host, o)
	return peer, endpoint, err
}

func embedRendezvous(mux *http.ServeMux, udpAddr string) (*rendezvous.Server, error) {
	udp, err := net.ListenPacket("udp", udpAddr)
	if err != nil {
		return nil, err
	}
	server, err := rendezvous.New(rendezvous.Config{UDP: udp})
	if err != nil {
		return nil, errors.Join(err, udp.Close())
	}
	mux.Handle("/meet", server)
	return server, nil
}

func Example_internet() {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	mux := http.NewServeMux()
	web := httptest.NewServer(mux)
	defer web.Close()
	server, err := embedRendezvous(mux, "127.0.0.1:0")
	must(err)
	defer server.Close()

	ctx, stop := context.WithCancel(context.Background())
	url, code := web.URL+"/meet", session.NewCode()
	_, _, err = meet(ctx, url, code, session.NewKey(), false)
	fmt.Println(webrtc.Advice(err))

	host, hostEnd, err := meet(ctx, url, code, session.NewKey(), true)
	must(err)
	defer hostEnd.Close()
	hosted, err := world.Open(world.Config{Coop: host.Coop()})
	must(err)
	playing := page.Go(func() (*world.World, error) {
		for ; ctx.Err() == nil; time.Sleep(time.Second / 60) {
			must(hosted.Update())
		}
		return hosted, hosted.Close()
	})

	guest, guestEnd, err := meet(ctx, url, code, session.NewKey(), false)
	must(err)
	defer guestEnd.Close()
	joined, err := world.Open(world.Config{Coop: guest.Coop()})
	must(err)
	fmt.Println("the link to the host is", guest.Members()[0].Route)
	must(joined.Close())
	stop()
	_, err = playing.Result()
	must(err)
	// Output:
	// nobody is playing with this code; check the code, and that the host is running and uses the same rendezvous
	// the link to the host is direct
}
