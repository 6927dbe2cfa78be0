package rendezvous

import (
	"errors"
	"net"
	"slices"
	"time"
)

// An allocation's address is only a label, which is unique within its pair. These
// are set aside for documentation, so nothing on the internet has them.
var labelIPs = map[string]net.IP{"udp4": net.ParseIP("192.0.2.1").To4(), "udp6": net.ParseIP("2001:db8::1")}

const (
	firstLabelPort = 50000
	inboxSize      = 256 // packets
)

// allocation is the [net.PacketConn] that the TURN server takes for a client's relay socket.
type allocation struct {
	relay  *relay
	pass   *pass
	addr   *net.UDPAddr
	inbox  chan *packet
	closed chan struct{}
}

type packet struct {
	data []byte
	from net.Addr
}

func newAllocation(r *relay, p *pass, network string) *allocation {
	addr := &net.UDPAddr{IP: labelIPs[network], Port: firstLabelPort + p.side*maxAllocations + p.made}
	return &allocation{relay: r, pass: p, addr: addr, inbox: make(chan *packet, inboxSize), closed: make(chan struct{})}
}

// WriteTo loses, as UDP would, what is for anyone but the partner or is over a limit.
func (a *allocation) WriteTo(data []byte, addr net.Addr) (int, error) {
	if to := a.relay.partner(a, addr); to != nil && a.relay.spend(a.pass.pair, len(data)) {
		select {
		case to.inbox <- &packet{slices.Clone(data), a.addr}:
		default:
		}
	}
	return len(data), nil
}

func (a *allocation) ReadFrom(b []byte) (int, net.Addr, error) {
	select {
	case p := <-a.inbox:
		return copy(b, p.data), p.from, nil
	case <-a.closed:
		return 0, nil, net.ErrClosed
	}
}

func (a *allocation) Close() error {
	a.relay.release(a)
	return nil
}

func (a *allocation) LocalAddr() net.Addr { return a.addr }

func (*allocation) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (*allocation) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (*allocation) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }
