package wire

// Entry is one member in a roster.
type Entry struct {
	// Serial is the version of the roster that admitted it. The server is 1.
	Serial uint64
	// Parent is a Serial, or zero for the server and for a member whose link is lost.
	Parent    uint64
	Key       Key
	Process   Nonce // of its process
	Admission Nonce // of the Join that admitted it
	Via       Nonce // of the Join that put it under Parent
	FanOut    int
	Name      string
	Addr      string
}

func codeEntry(c *coder, e *Entry) {
	c.number(&e.Serial)
	c.number(&e.Parent)
	c.raw(e.Key[:])
	c.raw(e.Process[:])
	c.raw(e.Admission[:])
	c.raw(e.Via[:])
	bounded(c, &e.FanOut, MaxMembers)
	c.name(&e.Name)
	c.addr(&e.Addr)
}

// Update goes down the tree: a whole roster, or the next change to one.
type Update struct {
	Whole   bool
	Term    Nonce
	Version uint64
	Rank    Rank
	// Successors are serials. With BySeniority they are ignored, and every
	// member that can be dialled is one.
	Successors  []uint64
	BySeniority bool
	Put         []Entry
	Remove      uint64 // a serial, or zero
	Reason      string // for Remove
}

func (*Update) kind() byte { return kindUpdate }
func (m *Update) code(c *coder) {
	c.flag(&m.Whole)
	c.raw(m.Term[:])
	c.number(&m.Version)
	m.Rank.code(c)
	list(c, &m.Successors, (*coder).number)
	c.flag(&m.BySeniority)
	list(c, &m.Put, codeEntry)
	c.number(&m.Remove)
	c.text(&m.Reason)
}

// Gone goes up from a parent whose link to a child has ended.
type Gone struct {
	Serial uint64
	Via    Nonce
	Left   bool // it said goodbye
}

func (*Gone) kind() byte { return kindGone }
func (m *Gone) code(c *coder) {
	c.number(&m.Serial)
	c.raw(m.Via[:])
	c.flag(&m.Left)
}

// Move goes down to a member, and asks it to join a parent nearer the server.
type Move struct{ Serial, Parent uint64 }

func (*Move) kind() byte { return kindMove }
func (m *Move) code(c *coder) {
	c.number(&m.Serial)
	c.number(&m.Parent)
}

// Detached goes down from a member that has no path to the server. A whole
// Update or an Invite ends it.
type Detached struct {
	Lost bool // the server is taken for lost
	Left bool // it said goodbye
}

func (*Detached) kind() byte { return kindDetached }
func (m *Detached) code(c *coder) {
	c.flag(&m.Lost)
	c.flag(&m.Left)
}

// Rival goes up from a member that was dialled by a server of higher rank.
type Rival struct{ Addr string }

func (*Rival) kind() byte      { return kindRival }
func (m *Rival) code(c *coder) { c.addr(&m.Addr) }

// Stats go to each neighbour, about the members on the sender's side of the link.
type Stats struct{ Rows []Row }

// Row is one member's figures.
type Row struct {
	Serial         uint64
	Micros         int // the round trip to its parent
	Sent, Received uint64
	Busy           bool // its process answers, but its game does not
}

// MaxMicros is the longest round trip that a Row can hold.
const MaxMicros = 60_000_000

func (*Stats) kind() byte { return kindStats }
func (m *Stats) code(c *coder) {
	list(c, &m.Rows, func(c *coder, r *Row) {
		c.number(&r.Serial)
		bounded(c, &r.Micros, MaxMicros)
		c.number(&r.Sent)
		c.number(&r.Received)
		c.flag(&r.Busy)
	})
}

// Heartbeat is the heartbeat, a datagram.
type Heartbeat struct{}

func (*Heartbeat) kind() byte  { return kindHeartbeat }
func (*Heartbeat) code(*coder) {}

// Sealed travels along the tree between two members, and only they can open it.
type Sealed struct {
	From, To uint64
	Counter  uint64 // the sender never uses one twice
	Box      []byte // a frame of package stream, under AES-256-GCM
}

func (*Sealed) kind() byte { return kindSealed }
func (m *Sealed) code(c *coder) {
	c.number(&m.From)
	c.number(&m.To)
	c.number(&m.Counter)
	c.rest(&m.Box)
}
