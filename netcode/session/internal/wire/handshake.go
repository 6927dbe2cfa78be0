package wire

// Protocol is the version of these layouts.
const Protocol = 2

// The kinds of message.
const (
	kindHello byte = iota + 1
	kindProof
	kindJoin
	kindRefusal
	kindInvite
	kindUpdate
	kindGone
	kindMove
	kindDetached
	kindRival
	kindStats
	kindHeartbeat
	kindSealed
	kindAdvert
)

// constructors has an empty message for each kind.
var constructors = [...]func() Message{
	kindHello: empty[Hello], kindProof: empty[Proof], kindJoin: empty[Join], kindRefusal: empty[Refusal],
	kindInvite: empty[Invite], kindUpdate: empty[Update], kindGone: empty[Gone], kindMove: empty[Move],
	kindDetached: empty[Detached], kindRival: empty[Rival], kindStats: empty[Stats], kindHeartbeat: empty[Heartbeat],
	kindSealed: empty[Sealed], kindAdvert: empty[Advert],
}

func empty[T any]() Message { return any(new(T)).(Message) }

type (
	// Key is a peer's public key.
	Key = [32]byte
	// ID is the digest of a Key.
	ID = [16]byte
	// Nonce is a random value that is used once.
	Nonce = [12]byte
	// MAC is a message authentication code.
	MAC = [32]byte
)

// Hello opens a link, from the dialler and then in reply. Every version of the
// protocol starts with this kind and its number, so that it can be refused by name.
type Hello struct {
	Protocol uint64
	Key      Key
	Nonce    Nonce
}

func (*Hello) kind() byte { return kindHello }
func (m *Hello) code(c *coder) {
	c.number(&m.Protocol)
	if m.Protocol != Protocol {
		c.rest(new([]byte))
		return
	}
	c.raw(m.Key[:])
	c.raw(m.Nonce[:])
}

// Availability is whether a peer can take another as its child just now.
type Availability uint8

// The availabilities.
const (
	Open      Availability = iota
	Full                   // its Referrals may have room
	Busy                   // it has a host, but is changing it
	Hostless               // it has no host, and will not become one
	Candidate              // it has no host, and may become one
)

// Proof follows the Hellos, from the dialler and then in reply. It shows that
// the sender knows the join code and holds its key, and says whether it has room.
type Proof struct {
	OfCode, OfKey MAC
	Version       string
	Listens       bool
	Availability  Availability
	Advert        Advert
	Ticket        Ticket
	Referrals     []string
}

func (*Proof) kind() byte { return kindProof }
func (m *Proof) code(c *coder) {
	c.raw(m.OfCode[:])
	c.raw(m.OfKey[:])
	c.text(&m.Version)
	c.flag(&m.Listens)
	bounded(c, &m.Availability, Candidate)
	m.Advert.code(c)
	m.Ticket.code(c)
	list(c, &m.Referrals, (*coder).addr)
}

// Tier is the first thing that decides which of two servers yields.
type Tier uint8

// The tiers, lowest first.
const (
	Forming     Tier = iota // alone, or only just paired
	Established             // it yields only if both games agree
	Dedicated               // it never yields
)

// Rank decides which of two servers stays one when they meet.
type Rank struct {
	Tier     Tier
	Priority uint8
}

func (r *Rank) code(c *coder) {
	bounded(c, &r.Tier, Dedicated)
	bounded(c, &r.Priority, 255)
}

// Advert is what a peer says of itself in public.
type Advert struct {
	ID, Server     ID
	Name, Session  string
	Mode           uint8
	Clients, Depth int
	Rank           Rank
}

func (*Advert) kind() byte { return kindAdvert }
func (m *Advert) code(c *coder) {
	c.raw(m.ID[:])
	c.raw(m.Server[:])
	c.name(&m.Name)
	c.name(&m.Session)
	bounded(c, &m.Mode, 4)
	bounded(c, &m.Clients, MaxMembers)
	bounded(c, &m.Depth, MaxMembers)
	m.Rank.code(c)
}

// Ticket names a server, its term and a version of its roster. A Join quotes
// one, which stops it from being used again later.
type Ticket struct {
	Server  Key
	Term    Nonce
	Version uint64
}

func (t *Ticket) code(c *coder) {
	c.raw(t.Server[:])
	c.raw(t.Term[:])
	c.number(&t.Version)
}

// Join asks the server to put its sender under the neighbour it is sent to.
// That neighbour fills in Parent and Addr, and passes it up.
type Join struct {
	Claim  Claim
	MAC    MAC // of the Claim, for the server alone
	Parent uint64
	Addr   string
}

// Claim is the part of a Join that no relay can alter.
type Claim struct {
	Key, ParentKey Key
	Ticket         Ticket
	Process, Nonce Nonce  // of the process, and of this Join
	Resume         uint64 // the sender's serial in this term, or zero
	FanOut         int    // zero if it cannot be dialled
	Dialled        string // where it reached its parent
	Advert         Advert
}

// Bytes returns what a Join's MAC covers.
func (m *Claim) Bytes() []byte {
	c := coder{buf: make([]byte, 0, 256)}
	m.code(&c)
	return c.buf
}

func (m *Claim) code(c *coder) {
	c.raw(m.Key[:])
	c.raw(m.ParentKey[:])
	m.Ticket.code(c)
	c.raw(m.Process[:])
	c.raw(m.Nonce[:])
	c.number(&m.Resume)
	bounded(c, &m.FanOut, MaxMembers)
	c.addr(&m.Dialled)
	m.Advert.code(c)
}

func (*Join) kind() byte { return kindJoin }
func (m *Join) code(c *coder) {
	m.Claim.code(c)
	c.raw(m.MAC[:])
	c.number(&m.Parent)
	c.addr(&m.Addr)
}

// Refusal goes down to the Parent of a Join that failed. One that succeeds is
// answered by an Update.
type Refusal struct {
	Parent uint64
	Join   Nonce
	Reason string
}

func (*Refusal) kind() byte { return kindRefusal }
func (m *Refusal) code(c *coder) {
	c.number(&m.Parent)
	c.raw(m.Join[:])
	c.text(&m.Reason)
}

// Invite tells a child that its parent is now in a roster without it, and that
// it should send a Join on the same link.
type Invite struct {
	Advert Advert
	Ticket Ticket
}

func (*Invite) kind() byte { return kindInvite }
func (m *Invite) code(c *coder) {
	m.Advert.code(c)
	m.Ticket.code(c)
}
