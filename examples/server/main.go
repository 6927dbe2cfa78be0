// Command server is a game's own dedicated host, on PostgreSQL. Run it on two machines, and one stands by.
//
//	HINTERLAND_CODE=our-long-secret server -db 'postgres:///game?world=saltmarsh' -addr 127.0.0.1:7420
package main

import (
	"context"
	"flag"
	"log"
	"os"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport/quic"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/postgres"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/coop/dedicated"
	"github.com/hinterland/hinterland/world/coop/dedicated/metrics"
)

func main() {
	url := flag.String("db", "postgres://", "the `URL` of the world")
	addr := flag.String("addr", "127.0.0.1:7420", "the UDP `address` at which guests reach this host")
	metricsAddr := flag.String("metrics", "127.0.0.1:9420", "the TCP `address` of the metrics")
	flag.Parse()
	game := world.Config{Source: assets.New(assets.Options{Seed: 1, Caravans: true}), Kinds: assets.Kinds()}
	if err := serve(context.Background(), game, *url, *addr, *metricsAddr); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, game world.Config, url, addr, metricsAddr string) error {
	endpoint, err := quic.Listen(addr)
	if err != nil {
		return err
	}
	defer endpoint.Close()
	monitor, err := metrics.Listen(metricsAddr)
	if err != nil {
		return err
	}
	defer monitor.Close()
	meeting := session.Config{Transport: endpoint, Code: os.Getenv("HINTERLAND_CODE"), Session: "my-game"}
	return dedicated.Run(ctx, dedicated.Config{
		World: game,
		Coop:  coop.Options{Session: meeting},
		Open: func(ctx context.Context, report func(error)) (store.Store, error) {
			return postgres.OpenStandby(ctx, url, endpoint.Addr(), report)
		},
		Players: 200,
		Monitor: monitor,
	})
}
