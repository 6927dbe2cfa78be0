package mdns

import (
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/hashicorp/mdns"
	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
)

// These tests open no socket. Package session's try real multicast, in
// network namespaces.

var (
	subnet   = netip.MustParsePrefix("192.0.2.1/24")
	question = dns.Question{Name: service + ".local.", Qtype: dns.TypePTR}
	longest  = session.Advert{
		Addr: "192.0.2.7:7777", ID: session.PeerID{1}, Server: session.PeerID{2}, Mode: session.Relay,
		Name: strings.Repeat(`é"\.`, 12) + "name", Session: strings.Repeat("s", 64), Clients: 255,
	}
)

// answer returns what a browser gets from a peer with an advert, by way of a packet.
func answer(t testing.TB, a session.Advert) *mdns.ServiceEntry {
	reply := dns.Msg{Answer: zone{&Discovery{advert: a}, netip.MustParseAddrPort(a.Addr)}.Records(question)}
	packet, err := reply.Pack()
	require.NoError(t, err)
	require.NoError(t, reply.Unpack(packet))
	var entry mdns.ServiceEntry
	for _, record := range reply.Answer {
		switch r := record.(type) {
		case *dns.SRV:
			entry.Name, entry.Port = r.Hdr.Name, int(r.Port)
		case *dns.A:
			entry.AddrV4 = r.A
		case *dns.TXT:
			entry.InfoFields = r.Txt
		}
	}
	return &entry
}

func TestTheLongestAdvertSurvivesDNS(t *testing.T) {
	got, ok := parse(answer(t, longest), subnet)
	assert.True(t, ok)
	assert.Equal(t, longest, got)
}

func TestAWithdrawnAdvertIsNotAnswered(t *testing.T) {
	assert.Empty(t, zone{&Discovery{}, netip.MustParseAddrPort(longest.Addr)}.Records(question))
}

func TestForeignEntriesAreIgnored(t *testing.T) {
	for name, spoil := range map[string]func(*mdns.ServiceEntry){
		"another service": func(e *mdns.ServiceEntry) { e.Name = "printer._ipp._tcp.local." },
		"another subnet":  func(e *mdns.ServiceEntry) { e.AddrV4 = net.IPv4(198, 51, 100, 1) },
		"no address":      func(e *mdns.ServiceEntry) { e.AddrV4 = nil },
		"cut short":       func(e *mdns.ServiceEntry) { e.InfoFields[0] = e.InfoFields[0][:42] },
	} {
		entry := answer(t, longest)
		spoil(entry)
		_, ok := parse(entry, subnet)
		assert.False(t, ok, name)
	}
}

func TestAnAddressThatOthersCannotReachIsRefused(t *testing.T) {
	_, err := New("127.0.0.1:7777")
	assert.ErrorContains(t, err, "no other machine can reach 127.0.0.1:7777")
	_, err = New("")
	assert.ErrorContains(t, err, `the transport's address ""`)
}

func FuzzParse(f *testing.F) {
	entry := answer(f, longest)
	f.Add(entry.InfoFields[0])
	f.Fuzz(func(t *testing.T, txt string) {
		entry.InfoFields = []string{txt}
		if a, ok := parse(entry, subnet); ok {
			again, _ := parse(answer(t, a), subnet)
			assert.Equal(t, a, again)
		}
	})
}
