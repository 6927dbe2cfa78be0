package coop

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/ownership"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// keeper is the host's side: the table of leases, and the profile. It stores and
// serves groups as bytes, and never makes an item live.
//
// It decides as each message arrives, and speaks only through the disk's queue,
// so that what it says is in that order and never ahead of what is durable.
type keeper struct {
	*link
	table    ownership.Table
	byEpoch  map[ownership.Epoch]*stay
	store    *recorder
	profile  *journal.Profile
	header   record.Header
	open     bool // it has a header, and is not merging
	resigned bool
}

// guest is what the keeper knows of a member.
type guest struct {
	hello *hello
	epoch ownership.Epoch // 0 while it has none
	// summoned is set while its profile is on its way, and upload is what has come.
	summoned bool
	upload   store.Store
	// An heir is following once a copy has been sent, and is whole once it has that.
	heir, following, whole bool
	copySize               int
}

// newKeeper starts a branch of this peer's own profile.
func newKeeper(l *link) *keeper {
	k := &keeper{link: l, byEpoch: make(map[ownership.Epoch]*stay), store: &recorder{Store: l.setup.Store}}
	k.profile = journal.NewProfile(k.store)
	var header record.Header
	name := record.BranchName(l.Random())
	k.later(func(ctx context.Context) (err error) {
		var found bool
		if header, found, err = k.profile.Header(ctx); err != nil {
			return err
		}
		if !found {
			header = l.setup.Header
		}
		header.Title, header.Levels = l.setup.Header.Title, l.setup.Header.Levels
		header.Fork(name)
		header.Commit++
		_, err = k.save(ctx, new(journal.Batch), header)
		return err
	}, func() { k.reopen(header) })
	return k
}

func (k *keeper) later(run func(context.Context) error, done func()) {
	k.disk.add(chore{run, done, k})
}

// tell sends a message after all that has been decided so far, unless the epoch ends first.
func (k *keeper) tell(e ownership.Epoch, m message) {
	k.later(nil, func() { k.tellNow(e, m) })
}

func (k *keeper) tellNow(e ownership.Epoch, m message) {
	if s := k.byEpoch[e]; s != nil {
		k.send(s, m)
	}
}

func (k *keeper) resign() {
	k.resigned = true
	for _, s := range k.everyone() {
		s.guest = guest{}
	}
}

func (k *keeper) everyone() []*stay { return append([]*stay{k.home}, k.stays...) }

func (k *keeper) tick() int64 { return max(k.header.Tick, k.world.Tick()) }

// reopen takes up the hellos that have waited for a header.
func (k *keeper) reopen(header record.Header) {
	k.header, k.open = header, true
	for _, s := range k.everyone() {
		k.consider(s)
	}
}

func (h *hello) handle(l *link, from *stay) error {
	if h.Header != nil {
		if _, err := record.DecodeHeader(h.Header); err != nil {
			return err
		}
	}
	// It may have heard of this peer's election first, so the hello is kept in any case.
	if l.keeper != nil {
		l.keeper.end(from)
	}
	if from.guest = (guest{hello: h}); l.keeper != nil {
		l.keeper.consider(from)
	}
	return nil
}

// consider answers a member's hello, if it is waiting and the keeper is open.
func (k *keeper) consider(s *stay) {
	g := &s.guest
	if !k.open || g.hello == nil || g.epoch != 0 {
		return
	}
	if reason := difference(k.setup.Content, g.hello.Content); reason != "" {
		g.hello = nil
		k.send(s, &refusal{Reason: reason, OtherContent: true})
		return
	}
	if _, lacks := k.header.Lacks(g.header()); lacks && s != k.home {
		k.summon(s)
		return
	}
	g.epoch = k.table.Begin(s == k.home)
	k.byEpoch[g.epoch] = s
	k.tell(g.epoch, &welcome{Attempt: g.hello.Attempt, Tick: k.tick()})
}

// header returns that of the guest's own store, which is zero if that is empty.
func (g *guest) header() (h record.Header) {
	if g.hello.Header != nil {
		h, _ = record.DecodeHeader(g.hello.Header) // it was checked on arrival
	}
	return h
}

// difference names the first thing that two peers' content disagrees on.
func difference(ours, theirs []string) string {
	lacking := func(a, b []string) string {
		if i := slices.IndexFunc(a, func(line string) bool { return !slices.Contains(b, line) }); i >= 0 {
			return fmt.Sprintf("%.300s", a[i])
		}
		return ""
	}
	switch host, guest := lacking(ours, theirs), lacking(theirs, ours); {
	case host != "" && guest != "":
		return fmt.Sprintf("it has %s, and this peer has %s", host, guest)
	case host != "":
		return "it has " + host + ", and this peer does not"
	case guest != "":
		return "this peer has " + guest + ", and it does not"
	}
	return ""
}

// end revokes a member's leases.
func (k *keeper) end(s *stay) {
	e := s.guest.epoch
	s.guest = guest{}
	delete(k.byEpoch, e)
	k.announce(k.table.End(e))
}

// dismiss ends a member's epoch, and has it start another.
func (k *keeper) dismiss(s *stay) {
	attempt := s.guest.hello.Attempt
	k.end(s)
	k.send(s, &restart{attempt})
}

func (k *keeper) announce(handovers []ownership.Handover) {
	for _, h := range handovers {
		if h.To != 0 && slices.Contains(h.Tell, h.To) {
			k.stats.Handovers++
		}
		for _, e := range h.Tell {
			k.tell(e, &handover{h.Group})
		}
	}
}

func (c *claim) handle(l *link, from *stay) error {
	k, e := l.keeper, from.guest.epoch
	ids, err := unpackIDs(c.Authored)
	if err == nil {
		err = c.Group.Check()
	}
	if err != nil || k == nil || e == 0 {
		return err
	}
	var owner ownership.Epoch
	if c.Visit {
		owner = k.table.Visit(e, c.Group)
	} else {
		var handovers []ownership.Handover
		owner, handovers = k.table.Claim(e, c.Group)
		k.announce(handovers)
	}
	g := &grant{Token: c.Token, Group: c.Group}
	if owner != 0 {
		g.Owner = k.byEpoch[owner].id
	}
	if owner == e {
		k.later(func(ctx context.Context) error { return k.read(ctx, g, ids) }, nil)
	}
	k.tell(e, g)
	return nil
}

// read fills a grant with the profile's latest state of its group.
func (k *keeper) read(ctx context.Context, g *grant, authored []worlditem.ID) error {
	saved, err := k.profile.Group(ctx, g.Group, nil)
	if err != nil {
		return err
	}
	untouched, err := k.profile.Untouched(ctx, &saved, authored)
	if err != nil {
		return err
	}
	// An action that an earlier owner sent to itself has had its one result, if only
	// ErrInterrupted. As if from a peer, it runs with no event for a game to hear.
	for i := range saved.Actions {
		if origin := &saved.Actions[i].Origin; origin.Peer == "" {
			origin.Peer = g.Owner.String()
		}
	}
	var ids []worlditem.ID
	for i, id := range authored {
		if untouched[i] {
			ids = append(ids, id)
		}
	}
	if g.Untouched, saved.Gone = packIDs(ids), nil; !saved.Empty() {
		g.Record = saved.Append(nil)
	}
	if saved.Damage != nil {
		g.Damage = saved.Damage.Error()
	}
	return nil
}

// batch returns the commit's own changes, once all of it is known to be well formed.
func (c *commit) batch() (*journal.Batch, error) {
	for i := range c.Posts {
		if err := checkPost(&c.Posts[i]); err != nil {
			return nil, fmt.Errorf("a post: %w", err)
		}
	}
	if c.Changes == nil {
		return new(journal.Batch), nil
	}
	r := pack.NewReader(c.Changes)
	return journal.ReadBatch(&r), r.End()
}

func (c *commit) handle(l *link, from *stay) error {
	k, e := l.keeper, from.guest.epoch
	batch, err := c.batch()
	if err != nil || k == nil || e == 0 {
		return err
	}
	handovers, err := k.table.Commit(e, c.Number, batch.Groups(), c.Releases)
	if err != nil {
		k.world.Tell(seam.News{Kind: seam.Warning, Err: fmt.Errorf("a commit of %q is refused: %w", from.name, err)})
		k.dismiss(from)
		return nil
	}
	for _, p := range c.Posts {
		if p.Item != nil {
			batch.Put(p.Group, p.Item.ID(), p.Item)
		} else {
			batch.Post(p.Group, p.Action)
		}
	}
	if batch.Size() > 0 || from == k.home && c.Changes != nil && len(c.Releases) == 0 {
		k.commit(batch)
	}
	k.announce(handovers)
	k.forward(e, c)
	k.lookForKnots(batch.Groups())

	done := &receipt{Answers: make([]answer, len(c.Lookups))}
	k.later(func(ctx context.Context) error {
		for i, id := range c.Lookups {
			done.Answers[i] = answerOf(k.profile.Find(ctx, id))
		}
		return nil
	}, func() { k.tellNow(e, done) })
	return nil
}

// forward passes a commit's posts and results on. A post that reaches nobody is
// in its group's record all the same.
func (k *keeper) forward(sender ownership.Epoch, c *commit) {
	for _, p := range c.Posts {
		if owner := k.table.Owner(p.Group); owner != 0 {
			if k.tell(owner, &post{p}); owner != sender {
				k.stats.Transfers++
			}
		}
	}
	for _, r := range c.Results {
		for _, s := range k.everyone() {
			if s.guest.epoch != 0 && s.id.String() == r.Peer {
				k.tell(s.guest.epoch, &result{r})
			}
		}
	}
}

func answerOf(f journal.Found) answer {
	a := answer{Place: f.Place}
	if f.Err != nil {
		a.Err = f.Err.Error()
	} else if f.Fate == record.Kept {
		a.Item = codec.AppendItem(nil, &f.Item, 0)
	}
	return a
}

// advance returns the header of the next commit.
func (k *keeper) advance() record.Header {
	h, tick := &k.header, k.tick()
	h.PlayTime += time.Duration(tick-h.Tick) * time.Second / time.Duration(k.setup.TickRate)
	h.Tick = tick
	h.Commit++
	return *h
}

func (k *keeper) commit(batch *journal.Batch) {
	header := k.advance()
	var writes []store.Write
	k.later(func(ctx context.Context) (err error) {
		writes, err = k.save(ctx, batch, header)
		return err
	}, func() { k.replicate(writes) })
}

// save commits on the worker, and returns what that wrote.
func (k *keeper) save(ctx context.Context, batch *journal.Batch, header record.Header) ([]store.Write, error) {
	header.SavedAt = k.savedAt()
	err := k.profile.Commit(ctx, batch, header)
	return take(&k.store.writes), err
}

// savedAt is the real time, except in a simulation, which must replay to the byte.
func (k *keeper) savedAt() time.Time {
	if k.setup.Synchronous {
		return k.Now()
	}
	return time.Now()
}

// recorder is a Store that remembers its last commit.
type recorder struct {
	store.Store
	writes []store.Write
}

func (r *recorder) Commit(ctx context.Context, writes []store.Write) error {
	r.writes = writes
	return r.Store.Commit(ctx, writes)
}
