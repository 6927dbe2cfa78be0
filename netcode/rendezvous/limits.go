package rendezvous

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"net/netip"

	"golang.org/x/time/rate"

	"github.com/hinterland/hinterland/netcode/internal/signal"
)

// Limits bound what a Server spends. A zero field takes its default.
type Limits struct {
	// Rooms and Peers bound the whole server: 1,000 and 4,000.
	Rooms, Peers int
	// PeersPerRoom is 64, and at most 256. PeersPerIP is 64; an IPv6 /64 counts as one address.
	PeersPerRoom, PeersPerIP int
	// RelayRate is the bytes a second that are relayed in all, and RoomRate for one
	// room: 32 MiB and 2 MiB. Packets past them are dropped, which slows their senders.
	RelayRate, RoomRate int
	// RoomBytes is how much is relayed for a room before its relayed links are ended: 16 GiB.
	// The count starts again once the room has been empty.
	RoomBytes int64
}

// Limits that no honest peer comes near. Each rate is in a second.
const (
	arrivalRate, arrivalBurst = 2, 64     // connections from one address
	dialRate, dialBurst       = 16, 256   // introductions for one address
	messageRate, messageBurst = 200, 2048 // from one peer
	requestRate, requestBurst = 200, 2048 // STUN and TURN requests from one address
	permitRate, permitBurst   = 200, 4096 // TURN permissions for one address, of which a request can ask for a hundred

	maxCallMessages = 128 // descriptions and candidates in one introduction
	maxAllocations  = 16  // of one end of a link: a browser makes one for each of its networks
	linksPerPeer    = 4   // times Peers or PeersPerIP, bounds the links that may use the relay
)

func (l *Limits) check() error {
	if min(l.Rooms, l.Peers, l.PeersPerRoom, l.PeersPerIP, l.RelayRate, l.RoomRate) < 0 || l.RoomBytes < 0 {
		return errors.New("a limit is negative")
	}
	if l.PeersPerRoom > signal.MaxPeers {
		return fmt.Errorf("a room can have %d peers, not %d", signal.MaxPeers, l.PeersPerRoom)
	}
	return nil
}

func (l *Limits) fillDefaults() {
	l.Rooms, l.Peers = cmp.Or(l.Rooms, 1000), cmp.Or(l.Peers, 4000)
	l.PeersPerRoom, l.PeersPerIP = cmp.Or(l.PeersPerRoom, 64), cmp.Or(l.PeersPerIP, 64)
	l.RelayRate, l.RoomRate, l.RoomBytes = cmp.Or(l.RelayRate, 32<<20), cmp.Or(l.RoomRate, 2<<20), cmp.Or(l.RoomBytes, 16<<30)
}

// byteRate allows a second's worth at once, and always a whole packet.
func byteRate(perSecond int) *rate.Limiter {
	const packet = 2048
	return rate.NewLimiter(rate.Limit(perSecond), max(perSecond, packet))
}

// sourceOf names a machine: by its IP address, or for IPv6, where it can have any number, by its /64.
func sourceOf(ip netip.Addr) netip.Prefix {
	ip = ip.Unmap()
	return netip.PrefixFrom(ip, min(ip.BitLen(), 64)).Masked()
}

// rateBySource limits each source, in a fixed amount of memory. A few share an allowance, by chance.
type rateBySource struct {
	seed    maphash.Seed
	buckets [4096]*rate.Limiter
}

func newRateBySource(perSecond rate.Limit, burst int) *rateBySource {
	r := &rateBySource{seed: maphash.MakeSeed()}
	for i := range r.buckets {
		r.buckets[i] = rate.NewLimiter(perSecond, burst)
	}
	return r
}

func (r *rateBySource) allow(source netip.Prefix) bool {
	return r.buckets[maphash.Comparable(r.seed, source)%uint64(len(r.buckets))].Allow()
}
