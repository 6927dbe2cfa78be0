package session_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
)

type failingDiscovery struct {
	session.Addresses
	err error
}

func (d *failingDiscovery) Err() error { return d.err }

func TestAFailingDiscoveryIsReportedOnceEachTimeItBreaks(t *testing.T) {
	r, d, noRoute := newRoom(t), &failingDiscovery{}, errors.New("no route")
	ann := r.pair("ann", func(c *session.Config) { c.Discovery = d })
	for _, d.err = range []error{nil, noRoute, noRoute, nil, noRoute} {
		r.run(second)
	}
	assert.Equal(t, []string{"discovery failed: nobody", "discovery failed: nobody"}, r.story(ann))
	assert.Equal(t, noRoute, ann.errOf(session.DiscoveryFailed))
}

// zoned is a machine whose link-local addresses work only with the name of its own interface.
type zoned struct {
	transport.Transport
	zone string
}

func inZone(zone string) option {
	return func(c *session.Config) { c.Transport = zoned{c.Transport, "%" + zone + "]"} }
}

func (z zoned) Dial(addr string) transport.Link {
	return z.Transport.Dial(strings.Replace(addr, z.zone, "%]", 1))
}

func (z zoned) Info(link transport.Link) (transport.Info, bool) {
	info, ok := z.Transport.Info(link)
	info.Remote = strings.Replace(info.Remote, "%]", z.zone, 1)
	return info, ok
}

func TestLinkLocalPeersReachEachOtherThoughTheirInterfacesHaveOtherNames(t *testing.T) {
	r := newRoom(t, noDiscovery, fanOut(1))
	ann := r.serve("[fe80::1%]:7", inZone("eth0"))
	bob := r.join("[fe80::2%]:7", "[fe80::1%en0]:7", inZone("en0"))
	r.run(second)
	cat := r.join("[fe80::3%]:7", "[fe80::1%12]:7", inZone("12"))
	r.run(second)
	r.together(ann, bob, cat)
	bob.node.Crash()
	r.run(7 * second)
	r.together(ann, cat)
}
