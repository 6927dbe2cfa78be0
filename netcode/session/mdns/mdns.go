// Package mdns is a [session.Discovery] for a local IPv4 network, through
// multicast DNS. Using it opens UDP port 5353 to that network.
//
// On Windows, peers on one machine do not hear each other: give them
// [session.Addresses].
package mdns

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/mdns"

	"github.com/hinterland/hinterland/netcode/session"
)

const (
	queryWait  = 250 * time.Millisecond
	maxAdverts = 2 * session.MaxMembers
)

// Discovery advertises one peer and browses for others.
type Discovery struct {
	servers []*mdns.Server
	quiet   *log.Logger
	wanted  chan struct{} // Browse or Advertise has been called
	stop    context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	advert   session.Advert
	changed  bool // the advert has changed since it was last announced
	schedule schedule
	seen     []seenAdvert
	err      error
}

var _ session.Discovery = (*Discovery)(nil)

type seenAdvert struct {
	advert session.Advert
	at     time.Time
}

// network is an interface and our address on it.
type network struct {
	iface  *net.Interface
	prefix netip.Prefix
}

// New starts discovery for a transport whose Addr is addr. If that is one
// interface's address it uses that interface; if it is a wildcard, all that
// are up and can multicast. They are chosen once, so make a new Discovery if
// the machine joins another network.
func New(addr string) (*Discovery, error) {
	local, err := netip.ParseAddrPort(addr)
	if err != nil {
		return nil, fmt.Errorf("mdns: the transport's address %q: %w", addr, err)
	}
	if local.Addr().IsLoopback() {
		return nil, fmt.Errorf("mdns: no other machine can reach %s; listen on a network address, or on \":0\"", addr)
	}
	networks, err := networksAt(local.Addr().Unmap())
	if err != nil {
		return nil, fmt.Errorf("mdns: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	d := &Discovery{quiet: log.New(io.Discard, "", 0), wanted: make(chan struct{}, 1), stop: stop}
	var failures []error
	for _, n := range networks {
		z := zone{d, netip.AddrPortFrom(n.prefix.Addr(), local.Port())}
		if server, err := mdns.NewServer(&mdns.Config{Zone: z, Iface: n.iface, Logger: d.quiet}); err != nil {
			failures = append(failures, fmt.Errorf("mdns: interface %s: %w", n.iface.Name, err))
		} else {
			d.servers = append(d.servers, server)
		}
	}
	if len(d.servers) == 0 {
		stop()
		return nil, errors.Join(failures...)
	}
	d.running.Go(func() { d.run(ctx, networks) })
	return d, nil
}

func networksAt(ip netip.Addr) ([]network, error) {
	ifaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	var networks []network
	for _, iface := range ifaces {
		const needed = net.FlagUp | net.FlagMulticast
		addrs, err := iface.Addrs()
		if err != nil || iface.Flags&(needed|net.FlagLoopback) != needed {
			continue
		}
		for _, addr := range addrs {
			prefix, err := netip.ParsePrefix(addr.String())
			if err == nil && prefix.Addr().Is4() && (ip.IsUnspecified() || ip == prefix.Addr()) {
				networks = append(networks, network{&iface, prefix})
				break
			}
		}
	}
	if len(networks) == 0 {
		return nil, fmt.Errorf("no IPv4 interface at %s is up and can multicast", ip)
	}
	return networks, nil
}

// Advertise implements [session.Discovery].
func (d *Discovery) Advertise(a session.Advert) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.advert, d.changed = a, true
	d.wake()
}

func (d *Discovery) wake() {
	select {
	case d.wanted <- struct{}{}:
	default:
	}
}

// Browse implements [session.Discovery]. For as long as it keeps being called the
// network is asked, at intervals that double from 1 s to 16 s. They start again
// from 1 s when any peer's advert changes.
func (d *Discovery) Browse(found []session.Advert) []session.Advert {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.schedule.browse(time.Now())
	d.wake()
	d.seen = slices.DeleteFunc(d.seen, func(s seenAdvert) bool { return time.Since(s.at) > d.schedule.advertLife() })
	for _, s := range d.seen {
		found = append(found, s.advert)
	}
	return found
}

// Err returns why the latest query failed on every interface, or nil. Queries
// go on regardless, since the network may come back. A session reports it
// as [session.DiscoveryFailed].
func (d *Discovery) Err() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.err
}

// Close stops advertising and browsing.
func (d *Discovery) Close() error {
	d.stop()
	d.running.Wait()
	var errs []error
	for _, server := range d.servers {
		errs = append(errs, server.Shutdown())
	}
	return errors.Join(errs...)
}

// run announces and queries as needed, at most once in each minInterval.
func (d *Discovery) run(ctx context.Context, networks []network) {
	for {
		select {
		case <-d.wanted:
		case <-ctx.Done():
			return
		}
		next := time.After(minInterval)
		d.mu.Lock()
		changed, due := d.changed, d.schedule.take(time.Now())
		d.changed = false
		d.mu.Unlock()
		if changed {
			_ = onEach(networks, d.announce) // the others' next query will do instead
		}
		if due {
			err := onEach(networks, d.query)
			d.mu.Lock()
			d.err = err
			d.mu.Unlock()
		}
		select {
		case <-next:
		case <-ctx.Done():
			return
		}
	}
}

// onEach calls f for all the networks at once, and fails only if every call does.
func onEach(networks []network, f func(network) error) error {
	errs := make([]error, len(networks))
	var calls sync.WaitGroup
	for i, n := range networks {
		calls.Go(func() { errs[i] = f(n) })
	}
	calls.Wait()
	if slices.Contains(errs, nil) {
		return nil
	}
	return errors.Join(errs...)
}

// announce prompts the others to query again. The library cannot send an answer
// unasked, so this is a query for a name that nobody has.
func (d *Discovery) announce(n network) error {
	return mdns.Query(&mdns.QueryParam{Service: changedService, Timeout: time.Millisecond, Interface: n.iface, DisableIPv6: true, Logger: d.quiet})
}

func (d *Discovery) query(n network) error {
	// The library keeps writing to an entry after sending it, so none is read
	// until the query is over.
	entries := make(chan *mdns.ServiceEntry, maxAdverts)
	err := mdns.Query(&mdns.QueryParam{
		Service: service, Timeout: queryWait, Interface: n.iface, Entries: entries, DisableIPv6: true, Logger: d.quiet,
	})
	if err != nil {
		return fmt.Errorf("mdns: query on %s: %w", n.iface.Name, err)
	}
	close(entries)
	for entry := range entries {
		if a, ok := parse(entry, n.prefix); ok {
			d.note(a)
		}
	}
	return nil
}

func (d *Discovery) note(a session.Advert) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := slices.IndexFunc(d.seen, func(s seenAdvert) bool { return s.advert.Addr == a.Addr }); i >= 0 {
		d.seen[i] = seenAdvert{a, time.Now()}
	} else if len(d.seen) < maxAdverts {
		d.seen = append(d.seen, seenAdvert{a, time.Now()})
	}
}
