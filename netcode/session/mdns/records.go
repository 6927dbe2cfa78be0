package mdns

import (
	"encoding/base64"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/hashicorp/mdns"
	"github.com/miekg/dns"

	"github.com/hinterland/hinterland/netcode/session"
)

// A peer is an instance of this service, with one TXT string: txtKey and then
// its advert in base64. The longest advert fits the 255 bytes that TXT allows.
const (
	service = "_hinterland._udp"
	txtKey  = "a="
	// changedService is asked for by a peer whose advert has changed.
	changedService = "changed._sub." + service
)

// zone answers for our advert at one address.
type zone struct {
	discovery *Discovery
	addr      netip.AddrPort
}

// Records implements [mdns.Zone].
func (z zone) Records(q dns.Question) []dns.RR {
	z.discovery.mu.Lock()
	a := z.discovery.advert
	if q.Name == changedService+".local." {
		z.discovery.schedule.reset()
	}
	z.discovery.mu.Unlock()
	data, err := a.MarshalBinary()
	if err != nil || a.ID.IsZero() {
		return nil
	}
	instance := fmt.Sprintf("%s-%x", a.ID, z.addr.Addr().AsSlice())
	records, err := mdns.NewMDNSService(instance, service, "", instance+".local.", int(z.addr.Port()),
		[]net.IP{z.addr.Addr().AsSlice()}, []string{txtKey + base64.RawURLEncoding.EncodeToString(data)})
	if err != nil {
		return nil
	}
	return records.Records(q)
}

// parse returns the advert in an entry, unless it is another service's, or
// points outside the subnet in which it was heard.
func parse(entry *mdns.ServiceEntry, subnet netip.Prefix) (a session.Advert, ok bool) {
	ip, _ := netip.AddrFromSlice(entry.AddrV4.To4())
	i := slices.IndexFunc(entry.InfoFields, func(field string) bool { return strings.HasPrefix(field, txtKey) })
	if i < 0 || !subnet.Contains(ip) || !strings.HasSuffix(entry.Name, "."+service+".local.") {
		return a, false
	}
	data, err := base64.RawURLEncoding.DecodeString(entry.InfoFields[i][len(txtKey):])
	a.Addr = netip.AddrPortFrom(ip, uint16(entry.Port)).String()
	ok = err == nil && a.UnmarshalBinary(data) == nil && !a.ID.IsZero()
	return a, ok
}
