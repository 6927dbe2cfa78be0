package quic

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	quicgo "github.com/quic-go/quic-go"

	"github.com/hinterland/hinterland/netcode/transport"
)

const (
	protocol = "hinterland/1"
	// Past this many inbound peers a new one must first prove its address, so
	// that forged packets cannot use up maxInbound.
	unverifiedInbound = 64
)

func quicConfig() *quicgo.Config {
	return &quicgo.Config{
		MaxIdleTimeout:             idleTimeout,
		KeepAlivePeriod:            idleTimeout / 5,
		MaxIncomingStreams:         -1,
		MaxIncomingUniStreams:      1,
		MaxStreamReceiveWindow:     2 * transport.MaxMessage,
		MaxConnectionReceiveWindow: 2 * transport.MaxMessage,
		EnableDatagrams:            true,
		InitialPacketSize:          1200, // the default of 1,280 never gets through some tunnels
	}
}

func (e *Endpoint) listen(conn net.PacketConn) error {
	cert, err := selfSignedCertificate()
	if err != nil {
		return err
	}
	var resetKey quicgo.StatelessResetKey
	rand.Read(resetKey[:])
	e.socket = &quicgo.Transport{
		Conn:                conn,
		StatelessResetKey:   &resetKey,
		VerifySourceAddress: func(net.Addr) bool { return e.inbound.Load() >= unverifiedInbound },
		ConnContext:         e.admit,
	}
	e.listener, err = e.socket.Listen(&tls.Config{
		Certificates: []tls.Certificate{cert}, NextProtos: []string{protocol}, SessionTicketsDisabled: true,
	}, quicConfig())
	return err
}

func selfSignedCertificate() (tls.Certificate, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{NotAfter: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, err
}

// admit counts a connection from its first packet to its end.
func (e *Endpoint) admit(ctx context.Context, _ *quicgo.ClientInfo) (context.Context, error) {
	e.mu.Lock()
	links := len(e.links)
	e.mu.Unlock()
	if e.inbound.Add(1) > maxInbound || links >= maxLinks {
		e.inbound.Add(-1)
		return nil, errors.New("too many peers")
	}
	context.AfterFunc(ctx, func() { e.inbound.Add(-1) })
	return ctx, nil
}

func (e *Endpoint) accept() {
	for {
		conn, err := e.listener.Accept(e.ctx)
		if err != nil {
			return
		}
		e.mu.Lock()
		l := e.newLink()
		l.info.Inbound = true
		if e.closed {
			l.disconnect("shut down")
		}
		e.mu.Unlock()
		e.running.Go(func() { l.run(conn) })
	}
}

func (e *Endpoint) dial(l *link, addr string) {
	if err := e.dialAndRun(l, addr); err != nil {
		l.end(fmt.Errorf("dial %q: %w: %w", addr, transport.ErrUnreachable, quoted(err)))
	}
}

// quoted makes a failed handshake safe to print: quic-go passes on the peer's own text.
func quoted(err error) error {
	if broken, ok := errors.AsType[*quicgo.TransportError](err); ok && broken.ErrorMessage != "" {
		return fmt.Errorf("QUIC error %s: %.256q", broken.ErrorCode, broken.ErrorMessage)
	}
	if _, ok := errors.AsType[*quicgo.ApplicationError](err); ok {
		return translateError(err)
	}
	return err
}

func (e *Endpoint) dialAndRun(l *link, addr string) error {
	remote, err := resolve(l.ctx, addr)
	if err != nil {
		return err
	}
	socket := e.socket
	if socket == nil {
		local := &net.UDPAddr{}
		if remote.IP.IsLoopback() {
			local.IP = remote.IP
		}
		udp, err := net.ListenUDP("udp", local)
		if err != nil {
			return err
		}
		socket = &quicgo.Transport{Conn: udp}
		defer closeSocket(socket) //nolint:errcheck // the link has already reported its end
	}
	conn, err := socket.Dial(l.ctx, remote, &tls.Config{InsecureSkipVerify: true, NextProtos: []string{protocol}}, quicConfig())
	if err != nil {
		return err
	}
	l.run(conn)
	return nil
}

// resolve is net.ResolveUDPAddr with a context, so that Close need not wait for DNS.
func resolve(ctx context.Context, addr string) (*net.UDPAddr, error) {
	host, service, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, err
	}
	port, err := net.DefaultResolver.LookupPort(ctx, "udp", service)
	if err != nil {
		return nil, err
	}
	if port == 0 {
		return nil, errors.New("the port is missing or zero")
	}
	ips, err := net.DefaultResolver.LookupIPAddr(ctx, cmp.Or(host, "0.0.0.0")) // LookupNetIP would drop a zone
	if err != nil {
		return nil, err
	}
	firstIPv4 := slices.IndexFunc(ips, func(a net.IPAddr) bool { return a.IP.To4() != nil })
	found := ips[max(firstIPv4, 0)]
	ip, _ := netip.AddrFromSlice(found.IP)
	ip = ip.Unmap().WithZone(found.Zone)
	if ip.IsUnspecified() { // the Addr of an endpoint on this machine
		ip = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	return net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip, uint16(port))), nil
}

func closeSocket(socket *quicgo.Transport) error {
	return errors.Join(socket.Close(), socket.Conn.Close())
}
