package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/site"
	"github.com/hinterland/hinterland/netcode/rendezvous"
)

const (
	defaultWebAddr = "127.0.0.1:7480"
	secretVariable = "HINTERLAND_TURN_SECRET"
)

// webFlags are those of web and rendezvous.
type webFlags struct {
	listen, udp, site, cert, key string
	behindProxy                  bool
	config                       rendezvous.Config
}

func newWeb() *cobra.Command {
	var f webFlags
	var out string
	cmd := &cobra.Command{
		Use:   "web [PACKAGE]",
		Short: "Build the explorer, or your game, as a web page, and serve it",
		Long: `Web needs only Go, and a clone of Hinterland or the source of a game. It serves the page
on this machine, with a rendezvous at the same address, so that co-op can be tried at once.
A browser keeps saves by address, so keep to one.`,
		Example: `  explorer web
  explorer web ./examples/adventure
  explorer web --out ./site          # only build, for any static host`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			pkg := append(args, site.Explorer)[0]
			if out != "" {
				return site.Build(cmd.Context(), pkg, out)
			}
			if f.site, err = os.MkdirTemp("", "hinterland-web-"); err != nil {
				return err
			}
			defer os.RemoveAll(f.site)
			fmt.Fprintln(cmd.ErrOrStderr(), "Building the page, which takes a minute or two the first time")
			if err := site.Build(cmd.Context(), pkg, f.site); err != nil {
				return err
			}
			return f.serve(cmd, "Open")
		},
	}
	cmd.Flags().StringVar(&f.listen, "listen", defaultWebAddr, "the address `ADDR` to listen on")
	cmd.Flags().StringVar(&out, "out", "", "write the page's three files into `DIR`, and do not serve them")
	cmd.MarkFlagsMutuallyExclusive("listen", "out")
	return cmd
}

func newRendezvous() *cobra.Command {
	var f webFlags
	cmd := &cobra.Command{
		Use:   "rendezvous",
		Short: "Introduce players across the internet, and relay for those who cannot meet directly",
		Long: `A rendezvous learns neither join codes nor play, and keeps nothing. It needs one TCP port
and one UDP port, by default with the same number. Only this machine can reach it
unless --listen says otherwise.`,
		Example: `  explorer rendezvous
  explorer rendezvous --listen :443 --cert fullchain.pem --key privkey.pem --site ./site
  explorer rendezvous --behind-proxy --udp :3478`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.serve(cmd, "Rendezvous at") },
	}
	flags, limits := cmd.Flags(), &f.config.Limits
	flags.StringVar(&f.listen, "listen", defaultWebAddr, "the TCP address `ADDR` to listen on; :7480 is open to the network")
	flags.StringVar(&f.udp, "udp", "", "the UDP address `ADDR` of STUN and the relay, or off (default: that of --listen)")
	flags.StringVar(&f.config.UDPAddr, "public-udp", "", "the `HOST:PORT` at which players reach --udp (default: its port, at the host in their URL)")
	flags.StringVar(&f.site, "site", "", "also serve the page in `DIR`, from explorer web --out, so that a host's link opens")
	flags.StringVar(&f.cert, "cert", "", "serve HTTPS, with the certificate in `FILE`")
	flags.StringVar(&f.key, "key", "", "the `FILE` with that certificate's key")
	flags.BoolVar(&f.behindProxy, "behind-proxy", false, "count limits by the last address in X-Forwarded-For")
	flags.StringArrayVar(&f.config.TURN, "turn", nil, "name another STUN or TURN server's `URL` to players; its secret is $"+secretVariable)
	flags.IntVar(&limits.Rooms, "rooms", 1000, "the most games at once, `N`")
	flags.IntVar(&limits.PeersPerRoom, "room-players", 64, "the most players in a game, `N`")
	flags.IntVar(&limits.RelayRate, "relay-rate", 32<<20, "the `BYTES` a second that are relayed in all")
	flags.IntVar(&limits.RoomRate, "room-rate", 2<<20, "the `BYTES` a second that are relayed for one game")
	flags.Int64Var(&limits.RoomBytes, "room-bytes", 16<<30, "the `BYTES` that are relayed for one game")
	cmd.MarkFlagsRequiredTogether("cert", "key")
	return cmd
}

// serve runs until it is interrupted. It prints its URL after a greeting, once it is ready.
func (f *webFlags) serve(cmd *cobra.Command, greeting string) (err error) {
	if _, err := os.Stat(filepath.Join(f.site, "index.html")); err != nil && f.site != "" {
		return fmt.Errorf("--site should be a folder from explorer web --out: %w", err)
	}
	listener, scheme, err := f.listenTCP()
	if err != nil {
		return err
	}
	defer listener.Close()
	meeting, err := f.startRendezvous(listener.Addr().String())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, meeting.Close()) }()

	server := &http.Server{Handler: site.Handler(f.site, meeting), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	defer context.AfterFunc(cmd.Context(), func() { server.Close() })()
	fmt.Fprintf(cmd.OutOrStdout(), "%s %s://%s\n", greeting, scheme, listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (f *webFlags) listenTCP() (_ net.Listener, scheme string, err error) {
	var secure tls.Config
	if f.cert != "" {
		pair, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return nil, "", fmt.Errorf("--cert and --key: %w", err)
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	if f.listen == "" {
		return nil, "", errors.New("--listen is empty, and should look like " + defaultWebAddr)
	}
	listener, err := net.Listen("tcp", f.listen)
	switch {
	case err != nil:
		return nil, "", fmt.Errorf("%w; choose another --listen", err)
	case f.cert != "":
		return tls.NewListener(listener, &secure), "https", nil
	}
	return listener, "http", nil
}

func (f *webFlags) startRendezvous(tcpAddr string) (_ *rendezvous.Server, err error) {
	cfg := f.config
	cfg.TURNSecret = os.Getenv(secretVariable)
	if f.behindProxy {
		cfg.ClientIP = forwardedFor
	}
	if f.udp != "off" {
		if cfg.UDP, err = net.ListenPacket("udp", cmp.Or(f.udp, tcpAddr)); err != nil {
			return nil, fmt.Errorf("%w; choose another port", err)
		}
	}
	server, err := rendezvous.New(cfg)
	if err != nil && cfg.UDP != nil {
		cfg.UDP.Close()
	}
	return server, err
}

// forwardedFor returns the address that the nearest proxy added. Those before it are the client's own word.
func forwardedFor(r *http.Request) netip.Addr {
	list := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	ip, _ := netip.ParseAddr(strings.TrimSpace(list[strings.LastIndex(list, ",")+1:])) // those without one count as one
	return ip
}
