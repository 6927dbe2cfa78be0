package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window"
	"github.com/hinterland/hinterland/netcode/session"
)

// role is a way into a session. Its text names its command.
type role string

const (
	hosting role = "host"
	joining role = "join"
	pairing role = "pair"
)

// maxName is the bytes of a name that a session allows.
const maxName = 64

// coopFlags are those of host, join and pair.
type coopFlags struct {
	tourFlags
	role               role
	addrs              []string // the host's, and then any standbys'
	listen, code, name string
	server             serverFlags
	via, page          string // the URLs of a rendezvous, and of the explorer's page
	headless, madeCode bool
	codeIsHidden       bool // it came from the environment, and is kept out of the output
}

func newHost() *cobra.Command {
	f := &coopFlags{role: hosting}
	cmd := f.command(&cobra.Command{
		Use:   "host",
		Short: "Play your world, and let others join it",
		Long: `Host prints its address and join code once it is ready. Only this machine can
reach it unless --listen or --via says otherwise. With --headless it is a dedicated
host, with no player of its own, and gives the profile the tour's 500 relics.`,
		Example: `  explorer host
  explorer host --via https://play.example.com
  explorer host --listen :7420 --code our-long-secret --headless
  explorer host --headless --standby --profile 'postgres:///game?world=saltmarsh' --metrics 127.0.0.1:9420`,
		Args: cobra.NoArgs,
	}, "Host", "be a dedicated host, with no window")
	cmd.Flags().StringVar(&f.listen, "listen", "127.0.0.1:7420", "the UDP address `ADDR` to listen on; :7420 is open to the network")
	cmd.Flags().StringVar(&f.code, "code", "", "the secret `CODE` that guests must know (default: $"+codeVariable+", or a new one)")
	f.registerVia(cmd)
	cmd.Flags().StringVar(&f.page, "page", "", "with --via, the `URL` of the explorer's page, for the link (default: that of --via)")
	f.server.register(cmd)
	return cmd
}

func newJoin() *cobra.Command {
	f := &coopFlags{role: joining}
	cmd := f.guestCommand(&cobra.Command{
		Use:   "join {ADDR --code CODE | --via URL --code CODE | LINK}",
		Short: "Play in the world of a host, or of any of its guests",
		Long: `Join plays in another's world. Its --profile is where it keeps a copy of the host's,
so that it can take over if the host is lost; a save of another game is left alone.
ADDR may list a dedicated host and its standbys, with commas between them.`,
		Example: `  explorer join 127.0.0.1:7420 --code 7K3QD-M9XWB-04TZH-R6NCE --name Ada
  explorer join --via https://play.example.com --code 7K3QD-M9XWB-04TZH-R6NCE
  explorer join 192.168.1.20:7420 --code our-long-secret --headless --stops 5 --json`,
		Args: func(cmd *cobra.Command, args []string) error {
			if f.via != "" && len(args) > 0 {
				return errors.New("give the host's address or link, or else --via, but not both")
			}
			if f.via != "" {
				return nil
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
	}, "(default: a free port, on loopback if the host is)")
	f.registerVia(cmd)
	return cmd
}

func newPair() *cobra.Command {
	f := &coopFlags{role: pairing}
	return f.guestCommand(&cobra.Command{
		Use:   "pair [--code CODE]",
		Short: "Find others with the same code on the local network, and play with them",
		Long: `Pair listens on the local network, and looks there for others by multicast DNS.
Until it finds any it plays on its own profile. With no --code it makes one and
prints it, for the others to give. That is safer than a code of your own, which
anyone on the network can try to guess.`,
		Example: "  explorer pair --name Ada\n  explorer pair --code 7K3QD-M9XWB-04TZH-R6NCE --name Ben",
		Args:    cobra.NoArgs,
	}, "(default: a free port, on every interface)")
}

func (f *coopFlags) command(cmd *cobra.Command, name, headless string) *cobra.Command {
	f.register(cmd)
	cmd.Flags().StringVar(&f.name, "name", name, "the `NAME` that other players see")
	cmd.Flags().BoolVar(&f.headless, "headless", false, headless)
	cmd.RunE = f.run
	return cmd
}

func (f *coopFlags) guestCommand(cmd *cobra.Command, listen string) *cobra.Command {
	f.command(cmd, "Guest", "tour with no window")
	cmd.Flags().StringVar(&f.listen, "listen", "", "the UDP address `ADDR` at which others reach this peer "+listen)
	cmd.Flags().StringVar(&f.code, "code", "", "the session's secret `CODE`")
	cmd.Flags().IntVar(&f.stops, "stops", -1, "with --headless, the number `N` of places to visit, or -1 until interrupted")
	cmd.Flags().BoolVar(&f.json, "json", false, "with --headless, report as one JSON object")
	return cmd
}

// resolve checks the flags, and fills in those whose defaults depend on others.
func (f *coopFlags) resolve(cmd *cobra.Command, args []string) error {
	if err := f.resolveVia(cmd, args); err != nil {
		return err
	}
	f.codeIsHidden = f.code == "" && os.Getenv(codeVariable) != ""
	f.code = cmp.Or(f.code, os.Getenv(codeVariable))
	switch {
	case f.role == joining && strings.TrimSpace(f.code) == "":
		return errors.New("--code is needed: every player of a session gives the same one")
	case f.name == "" || len(f.name) > maxName:
		return fmt.Errorf("--name has %d bytes, and must have from 1 to %d", len(f.name), maxName)
	case !f.headless && (cmd.Flags().Changed("stops") || f.json):
		return errors.New("--stops and --json describe a tour, and need --headless")
	}
	f.madeCode = f.code == ""
	f.code = cmp.Or(f.code, session.NewCode())
	if f.role == joining && f.via == "" {
		addrs, loopback, err := hostAddrs(args[0])
		if err != nil {
			return err
		}
		f.addrs = addrs
		if loopback != nil {
			f.listen = cmp.Or(f.listen, net.JoinHostPort(loopback.String(), "0"))
		}
	}
	if f.listen == "" && f.role == hosting {
		return errors.New("--listen is empty, and should look like 127.0.0.1:7420")
	}
	f.listen = cmp.Or(f.listen, ":0")
	if f.role == hosting {
		return f.checkServer(cmd)
	}
	return nil
}

// hostAddrs splits a list of addresses. If all are on this machine, it also returns the loopback address of one.
func hostAddrs(list string) (addrs []string, loopback net.IP, _ error) {
	local := true
	for addr := range strings.SplitSeq(list, ",") {
		host, err := net.ResolveUDPAddr("udp", addr)
		if err != nil {
			return nil, nil, fmt.Errorf("the host's address should look like 192.168.1.20:7420: %w", err)
		}
		if host.IP == nil || host.IP.IsUnspecified() { // as a host that listens everywhere prints it
			host.IP = net.IPv4(127, 0, 0, 1)
			addr = host.String()
		}
		addrs, loopback, local = append(addrs, addr), host.IP, local && host.IP.IsLoopback()
	}
	if !local {
		return addrs, nil, nil
	}
	return addrs, loopback, nil
}

func (f *coopFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.resolve(cmd, args); err != nil {
		return err
	}
	c, err := f.openContent(cmd.Context())
	if err != nil {
		return err
	}
	switch {
	case f.headless && f.role == hosting:
		err = f.serve(cmd, c)
	case f.headless:
		err = f.runHeadless(cmd, c)
	default:
		err = (&windowRun{flags: &f.worldFlags, content: c, coop: f}).run(cmd)
	}
	switch stopped := cmd.Context().Err(); {
	case errors.Is(err, window.ErrNoDisplay):
		return fmt.Errorf("%w; add --headless to do without one", err)
	case stopped != nil && errors.Is(err, stopped): // interrupted before there was anything to save
		return nil
	}
	return err
}
