// Package cluster runs several real worlds in co-op on a simulated network, on
// one goroutine at a time, so that a seed replays exactly.
package cluster

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// Tick is the virtual time of one Step.
const Tick = time.Second / 60

// Cluster is some peers and their network.
type Cluster struct {
	Net   *simnet.Network
	Nodes []*Node
	Steps int

	config world.Config
	random *rand.ChaCha8
}

// Node is one machine. Its store and its key outlast crashes.
type Node struct {
	Name  string
	Store store.Store
	// Run plays from when the world is open until it returns. It must call Next once a tick.
	Run func(n *Node) error
	// Tune, if set, adjusts the node's settings as it starts.
	Tune func(*world.Config, *coop.Options)

	// Peer is set while the node is up, and World once that has opened.
	Peer  *coop.Peer
	World *world.World
	// Err is why it last stopped by itself.
	Err error
	// Backups counts the times that its profile has lost a merge.
	Backups int

	cluster *Cluster
	key     session.Key
	socket  *simnet.Node
	sent    uint64
	past    coop.Stats // the totals of its earlier runs
	resume  func() (struct{}, bool)
	stop    func()
	yield   func(struct{}) bool
	stalled bool
	inside  bool // its coroutine is running
	busy    bool // a blocking call was made on it from outside
}

// New returns a cluster whose worlds have a Config, apart from its Store and Coop.
func New(seed uint64, cfg world.Config) *Cluster {
	var key [32]byte
	binary.BigEndian.PutUint64(key[:], seed)
	cfg.Synchronous, cfg.Seed = true, seed+1
	if cfg.WorkBudget == 0 {
		cfg.WorkBudget = 4000
	}
	return &Cluster{Net: simnet.New(seed), config: cfg, random: rand.NewChaCha8(key)}
}

// Add adds a machine that is switched off, with an empty store.
func (c *Cluster) Add(name string, run func(*Node) error) *Node {
	var secret [32]byte
	_, _ = c.random.Read(secret[:]) // it cannot fail
	n := &Node{Name: name, Store: store.NewMemory(), Run: run, cluster: c, key: session.KeyFrom(secret)}
	c.Nodes = append(c.Nodes, n)
	return n
}

// Step lets a tick pass on the network and on every running node.
func (c *Cluster) Step() {
	c.Steps++
	c.Net.Advance(Tick)
	for _, n := range c.Nodes {
		if n.Up() && !n.busy && !n.stalled && n.socket.Running() {
			n.inside = true
			_, more := n.resume()
			n.inside = false
			if !more {
				n.Crash()
			}
		}
	}
}

// Host returns the running node that most others follow as host, or nil.
func (c *Cluster) Host() (host *Node) {
	most := -1
	for _, n := range c.Nodes {
		if n.Up() && n.Peer.HostID() == n.ID() && len(n.Peer.Members()) > most {
			host, most = n, len(n.Peer.Members())
		}
	}
	return host
}

// Stop crashes every node.
func (c *Cluster) Stop() {
	for _, n := range c.Nodes {
		n.Crash()
	}
}

// ID returns the node's lasting identity.
func (n *Node) ID() session.PeerID { return n.key.ID() }

// Up reports whether it has been started, and has not stopped since.
func (n *Node) Up() bool { return n.resume != nil }

// Socket returns its end of the network, to suspend or resume.
func (n *Node) Socket() *simnet.Node { return n.socket }

// Stall stops stepping the node's game, as while it loads a level. Its process stays
// alive, unlike one whose Socket is suspended.
func (n *Node) Stall() { n.stalled = true }

// Resume undoes Stall.
func (n *Node) Resume() { n.stalled = false }

// Sent returns the bytes that it has sent, in all its runs.
func (n *Node) Sent() uint64 {
	if n.Up() {
		return n.sent + n.socket.Traffic().BytesSent
	}
	return n.sent
}

// Serve starts the node as the host.
func (n *Node) Serve() { n.Start(coop.Host) }

// Join starts it as a guest, by way of another.
func (n *Node) Join(via *Node) {
	n.Start(func(o coop.Options) (*coop.Peer, error) { return coop.Join(via.Name, o) })
}

// Start switches the node on, crashing it first if it was. It opens its world over the next Steps.
func (n *Node) Start(connect func(coop.Options) (*coop.Peer, error)) {
	n.Crash()
	c := n.cluster
	n.socket, n.stalled = c.Net.Listen(n.Name), false
	cfg, options := c.config, coop.Options{
		Session: session.Config{Transport: n.socket, Code: "simulated-join-code", Key: n.key, Name: n.Name, Rand: c.random},
		Now:     c.Net.Now, Wait: n.Wait,
		Backup: func(context.Context) error { n.Backups++; return nil },
	}
	cfg.Store = n.Store
	if n.Tune != nil {
		n.Tune(&cfg, &options)
	}
	if n.Peer, n.Err = connect(options); n.Err != nil {
		return
	}
	cfg.Coop = n.Peer.Coop()
	n.resume, n.stop = iter.Pull(func(yield func(struct{}) bool) {
		n.yield = yield
		if n.World, n.Err = world.Open(cfg); n.Err == nil {
			n.Err = n.Run(n)
		}
		if errors.Is(n.Err, errCrashed) {
			n.Err = nil
		}
	})
}

var errCrashed = errors.New("the node has crashed")

// Next waits for the next Step, and updates the world.
func (n *Node) Next() error {
	if err := n.Wait(); err != nil {
		return err
	}
	return n.World.Update()
}

// Wait is the first half of Next.
func (n *Node) Wait() error {
	if !n.inside {
		n.busy = true
		n.cluster.Step()
		n.busy = false
	} else if !n.yield(struct{}{}) {
		return errCrashed
	}
	return nil
}

// Crash stops the node without a word to anyone.
func (n *Node) Crash() {
	if !n.Up() {
		return
	}
	n.sent = n.Sent()
	n.socket.Crash()
	n.inside = true
	n.stop()
	if n.World != nil {
		n.World.Abandon()
	}
	n.past = n.Totals()
	n.inside, n.World, n.Peer = false, nil, nil
	n.resume, n.stop, n.yield = nil, nil, nil // they would keep its world in memory
}

// Totals returns its figures over all its runs.
func (n *Node) Totals() coop.Stats {
	t := n.past
	if n.Peer != nil {
		s := n.Peer.Stats()
		t.Handovers, t.Transfers, t.Merges, t.Epochs = t.Handovers+s.Handovers, t.Transfers+s.Transfers, t.Merges+s.Merges, t.Epochs+s.Epochs
	}
	return t
}

// String returns its name.
func (n *Node) String() string { return fmt.Sprintf("node %q", n.Name) }

// Rejoin starts a node again as its player would. With a profile it pairs, and so
// hosts if nobody else does; with none it can only join.
func (n *Node) Rejoin() {
	c := n.cluster
	if _, found, _ := journal.NewProfile(n.Store).Header(context.Background()); !found {
		n.Join(cmp.Or(c.Host(), c.Nodes[0]))
		return
	}
	var addrs session.Addresses
	for _, other := range c.Nodes {
		addrs = append(addrs, other.Name)
	}
	n.Start(func(o coop.Options) (*coop.Peer, error) {
		o.Session.Discovery = addrs
		return coop.Pair(o)
	})
}

// Fatal reports whether the node has stopped for a reason other than a bad network.
func (n *Node) Fatal() bool {
	// A session seems full if the members with room cannot be reached.
	passing := []error{coop.ErrCutOff, transport.ErrUnreachable, transport.ErrTimeout, session.ErrHostLost, session.ErrFull, session.ErrBusy}
	return n.Err != nil && !slices.ContainsFunc(passing, func(e error) bool { return errors.Is(n.Err, e) })
}

// United reports whether every node is open, and connected to one host.
func (c *Cluster) United() bool {
	host := c.Host()
	return host != nil && len(host.Peer.Members()) == len(c.Nodes) && !slices.ContainsFunc(c.Nodes, func(n *Node) bool {
		return n.World == nil || !n.Peer.Connected() || n.Peer.HostID() != host.ID()
	})
}
