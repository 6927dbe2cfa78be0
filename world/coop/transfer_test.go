package coop_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/store/storetest"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// Chart is bytes that do not compress.
type Chart struct{ Ink []byte }

// archive is a party whose profiles can be made large.
type archive struct {
	*party
	host   *player
	config world.Config
	ink    *rand.ChaCha8
	charts int
}

func newArchive(t *testing.T) *archive {
	land := new(wt.Land)
	a := &archive{party: newParty(t, 1, land), config: wt.Config(land), ink: rand.NewChaCha8([32]byte{})}
	a.config.Levels = 1
	a.config.Kinds = append(wt.Kinds(), world.Kind{Name: "Chart", Scripts: []world.ScriptDef{world.Script("chart", Chart{})}})
	a.tune = func(cfg *world.Config, _ *coop.Options) { cfg.Kinds = a.config.Kinds }
	a.host = a.add("host", camp)
	return a
}

func (a *archive) chart(size int) Chart {
	ink := make([]byte, size)
	_, _ = a.ink.Read(ink) // it cannot fail
	return Chart{ink}
}

// drawAlone adds charts of 100 kB to a player's profile, in solo play.
func (a *archive) drawAlone(pl *player, n int) {
	cfg := a.config
	cfg.Store = pl.Store
	w := wt.Open(a.t, cfg)
	for range n {
		a.charts++
		w.Make("Chart", world.Pos{Space: "attic", X: float64(300 * a.charts)}, a.chart(100_000))
		if a.charts%100 == 0 {
			w.Commit()
		}
	}
	require.NoError(a.t, w.Close())
}

func (a *archive) serve() {
	a.host.Serve()
	a.until("the host is in", a.host.ready)
}

func TestCopyFillsTheLinkAndLeavesRoomForPlay(t *testing.T) {
	for _, c := range []struct{ bandwidth, charts int }{{12_500_000, wt.Runs(300, 2000)}, {125_000, 10}} {
		a := newArchive(t)
		a.drawAlone(a.host, c.charts)
		a.serve()
		a.Net.SetConditions(transport.Conditions{Delay: 25 * time.Millisecond, Bandwidth: c.bandwidth})
		guest := a.add("guest", den)
		var done []int64
		guest.Tune = func(cfg *world.Config, o *coop.Options) {
			a.tune(cfg, o)
			o.OnProgress = func(transfers []coop.Transfer) {
				if len(transfers) > 0 && transfers[0].Stage == coop.Copying {
					done = append(done, transfers[0].Done)
				}
			}
		}
		guest.Join(a.host.Node)
		a.until("the copy begins", func() bool { return len(done) > 0 })
		began, slowest := a.Steps, 0
		a.until("it is in", guest.ready)
		for len(a.host.Peer.Successors()) == 0 {
			asked := a.Steps
			guest.spawn("Gem", den)
			guest.save()
			slowest = max(slowest, a.Steps-asked)
		}
		share := float64(c.charts*100_000) / (float64(a.Steps-began) / 60) / float64(c.bandwidth)
		t.Logf("at %d bytes/s the copy has %.0f%% of the link, and the slowest save takes %d frames", c.bandwidth, 100*share, slowest)
		assert.Greater(t, share, 0.65, "with the time that it takes to speed up")
		assert.Less(t, slowest, 30)
		assert.True(t, slices.IsSorted(done) && done[len(done)-1] > done[0])
		assert.Empty(t, append(guest.Peer.Transfers(), a.host.Peer.Transfers()...))
		a.run(60)
		assert.True(t, maps.Equal(contents(t, a.host.Store), contents(t, guest.Store)), "commits made meanwhile are in the copy")
	}
}

func TestRejoiningSendsOnlyWhatDiffersAndOutlastsThePatience(t *testing.T) {
	a := newArchive(t)
	a.drawAlone(a.host, 50)
	a.serve()
	guest := a.arrive("guest", den)
	a.untilCopied(1)
	require.NoError(t, guest.World.Close())
	guest.Crash()
	a.drawAlone(guest, 5)

	a.Net.SetConditions(transport.Conditions{Delay: 25 * time.Millisecond, Bandwidth: 100_000})
	var stages []coop.Stage
	guest.Tune = func(cfg *world.Config, o *coop.Options) {
		a.tune(cfg, o)
		o.Patience = 2 * time.Second
		o.OnProgress = func(transfers []coop.Transfer) {
			for _, transfer := range transfers {
				stages = append(stages, transfer.Stage)
			}
		}
	}
	before, began := guest.Sent()+a.host.Sent(), a.Steps
	guest.Join(a.host.Node)
	a.until("it is back", func() bool { return guest.ready() || !guest.Up() })
	require.NoError(t, guest.Err)
	assert.Greater(t, a.Steps-began, 4*60)
	a.untilCopied(1)
	assert.Less(t, guest.Sent()+a.host.Sent()-before, uint64(2_000_000), "of a profile of 5.5 MB")
	assert.Equal(t, []coop.Stage{coop.Uploading, coop.Copying}, slices.Compact(stages), "the merge itself takes no frame here")
	assert.Len(t, wt.Saved(t, a.host.Store, "Chart"), 55)
}

func TestWorldOpensOnAStoreWhoseLargeCopyWasCutShort(t *testing.T) {
	for commits, want := range map[int]int{1: 0, 3: 100} { // while it is staged, and while it is moved into place
		a := newArchive(t)
		a.drawAlone(a.host, 100)
		a.serve()
		guest := a.add("guest", den)
		disk := guest.faultyDisk()
		disk.Fail(storetest.Fault{Ops: storetest.Commit, Skip: commits, Lasting: true})
		guest.Join(a.host.Node)
		a.until("the copy has failed", func() bool { return len(guest.heard(world.Warning)) > 0 })
		guest.Crash()
		disk.Heal()
		a.drawAlone(guest, 0)
		assert.Len(t, wt.Saved(t, disk, "Chart"), want)
	}
}

func TestVisitorOnAThinLinkSkipsWhatItCannotKeepUpWith(t *testing.T) {
	a := newArchive(t)
	a.serve()
	guest := a.arrive("guest", camp)
	chart := a.host.spawn("Chart", camp)
	a.Net.SetConditions(transport.Conditions{Bandwidth: 500_000})
	before := a.host.Sent()
	for range 100 { // 40 MB, too large for a ghost
		require.NoError(t, world.Edit(a.host.item(chart), func(c *Chart, _ *world.Ctx) { *c = a.chart(400_000) }))
		a.run(1)
	}
	a.Net.SetConditions(transport.Conditions{})
	a.run(600)
	require.NoError(t, a.Agree(nil))
	assert.True(t, guest.item(chart).Mirror())
	assert.Less(t, a.host.Sent()-before, uint64(20e6))
}
