package coop_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/cluster"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// database is a profile with two dedicated hosts, of which the last to start may write.
type database struct {
	store.Store
	hosts  [2]*cluster.Node
	writer *fencedStore
	header record.Header // the last that was written
	party  *party
}

type fencedStore struct {
	*database
	standby string
}

func (s *fencedStore) Identity() store.Identity { return store.Identity{History: 7} }
func (s *fencedStore) Standbys() []string       { return []string{s.standby} }

func (s *fencedStore) Err() error {
	if s.writer != s {
		return store.ErrFenced
	}
	return nil
}

func (s *fencedStore) Commit(ctx context.Context, writes []store.Write) error {
	if err := s.Err(); err != nil {
		return err
	}
	err := s.Store.Commit(ctx, writes)
	h, _, _ := journal.NewProfile(s.Store).Header(ctx)
	assert.GreaterOrEqual(s.party.t, min(h.Commit-s.header.Commit, h.Tick-s.header.Tick), int64(0), "the header has gone back")
	s.header = h
	return err
}

func newDatabase(p *party, s store.Store, delay func() int64) *database {
	db := &database{Store: s, party: p}
	for i := range db.hosts {
		db.hosts[i] = p.Add(fmt.Sprint("host", i), func(n *cluster.Node) (err error) {
			for err == nil {
				err = n.Next()
			}
			return err
		})
		db.hosts[i].Tune = func(_ *world.Config, o *coop.Options) {
			o.Session.Key = session.KeyFrom([32]byte{7})
			coop.DelayDisk(o, delay)
		}
	}
	return db
}

func (db *database) takeOver(i int) {
	db.writer = &fencedStore{db, db.hosts[1-i].Name}
	db.hosts[i].Store = db.writer
	db.hosts[i].Serve()
}

func TestGuestsFollowAStandbyAndLoseNothingThatWasSaved(t *testing.T) {
	for seed := range uint64(wt.Runs(3, 300)) {
		random, land := rand.New(rand.NewPCG(seed, 1)), new(wt.Land)
		p := newParty(t, seed, land)
		db := newDatabase(p, store.NewMemory(), func() int64 { return random.Int64N(6) })
		db.takeOver(1)
		p.tune = func(_ *world.Config, o *coop.Options) { o.Standbys = []string{"host1"} }
		for i, at := range []world.Pos{den, den, far} {
			p.add(fmt.Sprint("p", i), at).Join(db.hosts[0]) // which is not there
		}
		p.tune = nil

		var saved []world.ID
		pending := map[*player]func() bool{}
		p.afterStep = func() {
			for _, pl := range p.players {
				if settle := pending[pl]; settle != nil && !settle() || !pl.ready() {
					continue
				}
				gem, receipt := pl.spawn("Gem", pl.start), pl.World.Save()
				pending[pl] = func() bool {
					if receipt.Done() && receipt.Err() == nil {
						saved = append(saved, gem)
						delete(pending, pl)
					}
					return receipt.Done()
				}
			}
		}
		playsAgain := func(epochs int) {
			start := p.Steps
			for _, pl := range p.players {
				p.until("all play", func() bool { return pl.ready() && pl.Totals().Epochs == epochs })
			}
			require.Less(t, time.Duration(p.Steps-start)*cluster.Tick, 4*time.Second, "seed %d", seed)
			p.run(30 + random.IntN(30))
		}
		playsAgain(1)

		db.hosts[1].Crash()
		p.run(random.IntN(400))
		db.takeOver(0)
		playsAgain(2)

		db.hosts[0].Socket().Suspend()
		p.run(random.IntN(400))
		db.takeOver(1)
		p.run(random.IntN(60))
		db.hosts[0].Socket().Resume()
		playsAgain(3)
		require.ErrorIs(t, db.hosts[0].Err, store.ErrFenced)

		require.NoError(t, db.hosts[1].World.Close())
		db.takeOver(1)
		playsAgain(4)

		require.Greater(t, len(saved), 12)
		require.Subset(t, wt.Saved(t, db, "Gem"), saved)
		require.False(t, db.header.Shared(), "no branch is made")
		require.Empty(t, wt.Saved(t, p.players[0].Store, "Gem"), "no guest is given a copy")
	}
}

func TestAProfileThatHasBranchesGetsOneMoreInADatabase(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	founder := p.arrive("founder", den)
	founder.save()
	founder.Crash()
	db := newDatabase(p, founder.Store, nil)
	for _, i := range []int{0, 1, 0} {
		db.takeOver(i)
		p.run(10)
	}
	assert.Len(t, db.header.Branches, 2)
}
