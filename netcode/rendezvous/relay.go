package rendezvous

import (
	"crypto/rand"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/logging"
	"github.com/pion/turn/v5"
	"golang.org/x/time/rate"
)

const (
	realm = "hinterland"
	// maxPacket is the most that pion passes on from an allocation.
	maxPacket = 1600
	// readSize holds any datagram. On Windows one that does not fit is an error, and pion reads no more after an error.
	readSize = 1 << 16
)

var errUDPOnly = errors.New("only UDP is relayed")

// relay is a TURN server whose allocations have no sockets. A packet sent from one is
// handed, in memory, to an allocation of the peer that its sender was introduced to.
// So no client can make it send anything to anybody else.
type relay struct {
	turn             *turn.Server
	limits           Limits
	permits          *rateBySource
	rate             *rate.Limiter
	relayed, dropped atomic.Int64

	mu     sync.Mutex
	passes map[string]*pass // by username
	links  map[netip.Prefix]int
}

// pair is two peers that have been introduced. It lasts for callTime, and then
// for as long as either has an allocation, even if they have left their room.
type pair struct {
	ends    [2]*pass
	room    *room
	source  netip.Prefix // of the dialler
	spent   func()       // tells them that the room is past its limit
	expired bool         // callTime has passed
}

// pass lets one end of a pair use the relay.
type pass struct {
	username, password string
	pair               *pair
	side               int
	allocations        []*allocation
	made               int
}

func newRelay(socket net.PacketConn, limits Limits) (*relay, error) {
	r := &relay{
		limits: limits, permits: newRateBySource(permitRate, permitBurst), rate: byteRate(limits.RelayRate),
		passes: map[string]*pass{}, links: map[netip.Prefix]int{},
	}
	quiet := logging.NewDefaultLoggerFactory()
	quiet.DefaultLogLevel = logging.LogLevelDisabled
	var err error
	r.turn, err = turn.NewServer(turn.ServerConfig{
		Realm: realm, LoggerFactory: quiet, AuthHandler: r.authenticate, StrictAddressFamily: true, InboundMTU: readSize,
		PacketConnConfigs: []turn.PacketConnConfig{{
			PacketConn:            &limitedSocket{socket, newRateBySource(requestRate, requestBurst)},
			RelayAddressGenerator: r,
			PermissionHandler:     r.permit,
		}},
	})
	return r, err
}

// admit returns the passes of a new pair, or nils if the relay has no room for it.
func (r *relay) admit(in *room, source netip.Prefix, spent func()) [2]*pass {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.passes)/2 >= linksPerPeer*r.limits.Peers || r.links[source] >= linksPerPeer*r.limits.PeersPerIP {
		return [2]*pass{}
	}
	p := &pair{room: in, source: source, spent: sync.OnceFunc(spent)}
	for side := range p.ends {
		p.ends[side] = &pass{username: rand.Text(), password: rand.Text(), pair: p, side: side}
		r.passes[p.ends[side].username] = p.ends[side]
	}
	r.links[source]++
	time.AfterFunc(callTime, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		p.expired = true
		r.forgetIfIdle(p)
	})
	return p.ends
}

// forgetIfIdle needs mu.
func (r *relay) forgetIfIdle(p *pair) {
	if !p.expired || len(p.ends[0].allocations)+len(p.ends[1].allocations) > 0 {
		return
	}
	delete(r.passes, p.ends[0].username)
	delete(r.passes, p.ends[1].username)
	r.links[p.source]--
	if r.links[p.source] == 0 {
		delete(r.links, p.source)
	}
}

func (r *relay) authenticate(request *turn.RequestAttributes) (user string, key []byte, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.passes[request.Username]
	if p == nil {
		return "", nil, false
	}
	return p.username, turn.GenerateAuthKey(p.username, realm, p.password), true
}

// permit bounds the permissions that pion keeps, each for five minutes. They open no way out of the relay.
func (r *relay) permit(client net.Addr, _ net.IP) bool {
	from, isUDP := client.(*net.UDPAddr)
	return !isUDP || r.permits.allow(sourceOf(from.AddrPort().Addr()))
}

// AllocatePacketConn implements [turn.RelayAddressGenerator].
func (r *relay) AllocatePacketConn(request turn.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.passes[request.UserID]
	if p == nil || p.made >= maxAllocations {
		return nil, nil, errors.New("no more allocations for this link")
	}
	a := newAllocation(r, p, request.Network)
	p.allocations = append(p.allocations, a)
	p.made++
	return a, a.addr, nil
}

func (*relay) Validate() error { return nil }

func (*relay) AllocateListener(turn.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	return nil, nil, errUDPOnly
}

func (*relay) AllocateConn(turn.AllocateConnConfig) (net.Conn, error) { return nil, errUDPOnly }

func (r *relay) release(a *allocation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := a.pass
	if i := slices.Index(p.allocations, a); i >= 0 {
		p.allocations = slices.Delete(p.allocations, i, i+1)
		close(a.closed)
		r.forgetIfIdle(p.pair)
	}
}

// partner returns the allocation at an address, if that belongs to the other end of from's pair.
func (r *relay) partner(from *allocation, addr net.Addr) *allocation {
	r.mu.Lock()
	defer r.mu.Unlock()
	to, ok := addr.(*net.UDPAddr)
	for _, a := range from.pass.pair.ends[1-from.pass.side].allocations {
		if ok && a.addr.Port == to.Port && a.addr.IP.Equal(to.IP) {
			return a
		}
	}
	return nil
}

// spend reports whether a pair may send so many bytes now.
func (r *relay) spend(p *pair, size int) bool {
	now := time.Now()
	switch {
	case p.room.relayed.Load() >= r.limits.RoomBytes:
		p.spent()
	case p.room.rate.AllowN(now, size) && r.rate.AllowN(now, size):
		p.room.relayed.Add(int64(size))
		r.relayed.Add(int64(size))
		return true
	}
	r.dropped.Add(int64(size))
	return false
}

// limitedSocket drops the requests of a source that makes too many. They need no
// password, and their answers could otherwise be aimed at a forged address. It also drops packets past maxPacket.
type limitedSocket struct {
	net.PacketConn
	requests *rateBySource
}

func (s *limitedSocket) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, addr, err := s.PacketConn.ReadFrom(b)
		if err == nil && n > maxPacket {
			continue
		}
		from, isUDP := addr.(*net.UDPAddr)
		isRequest := n >= 2 && b[0]&0xc1 == 0 && b[1]&0x10 == 0 // STUN, with both bits of its class clear
		if err != nil || !isUDP || !isRequest || s.requests.allow(sourceOf(from.AddrPort().Addr())) {
			return n, addr, err
		}
	}
}
