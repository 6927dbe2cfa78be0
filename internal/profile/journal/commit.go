package journal

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
)

// Commit makes a batch durable, with a header, in one transaction of the store.
// After an error it may be called again with the same batch.
func (p *Profile) Commit(ctx context.Context, b *Batch, h record.Header) (Report, error) {
	return p.commit(ctx, b, h, 1)
}

// CommitParallel is Commit for a game that is waiting, and so has processors to spare.
// On two cores, Commit takes 20% longer.
func (p *Profile) CommitParallel(ctx context.Context, b *Batch, h record.Header) (Report, error) {
	const sizePerLane, mostLanes = 1 << 20, 4
	return p.commit(ctx, b, h, min(1+b.size/sizePerLane, runtime.GOMAXPROCS(0), mostLanes))
}

// attempt is a transaction that the store may or may not have made. It is repeated as it
// was, since a batch that is merged into its own result could drop an item twice.
type attempt struct {
	batch  *Batch
	size   int
	commit int64
	writes []store.Write
	report Report
}

func (p *Profile) commit(ctx context.Context, b *Batch, h record.Header, lanes int) (Report, error) {
	a := p.unconfirmed
	if a == nil || a.batch != b || a.size != b.size || a.commit != h.Commit {
		c := commit{Profile: p, batch: b, header: h, staged: newStaging(p.store), ledger: newLedger(h.Shared()), sealer: newSealer(p.framer, lanes)}
		if err := c.prepare(ctx); err != nil {
			return Report{}, err
		}
		a = &attempt{b, b.size, h.Commit, c.staged.writes, c.report}
	}
	p.unconfirmed = a
	defer p.Follow(a.writes)
	if err := p.store.Commit(ctx, a.writes); err != nil {
		return Report{}, err
	}
	p.unconfirmed = nil
	return a.report, nil
}

// commit works out the writes of one transaction.
type commit struct {
	*Profile
	batch  *Batch
	header record.Header
	staged *staging
	ledger *ledger
	sealer *sealer
	asking sync.WaitGroup // the witness
	report Report
}

func (c *commit) prepare(ctx context.Context) error {
	entries, err := c.store.Read(ctx, []string{record.LineageKey, record.UnsavedKey, record.DoomedKey})
	if err != nil {
		return err
	}
	deltas, err := c.withoutOversized(ctx, entries[1])
	if err != nil {
		return err
	}
	witnessed := c.askWitness(ctx)
	defer c.asking.Wait()
	if err := c.applyAll(ctx, deltas); err != nil {
		return err
	}
	for id, removal := range c.batch.removals {
		c.ledger.left(id, removal.Fate != 0)
	}
	c.ledger.settle(c.batch.destroyed)
	if err := c.purge(ctx, entries[2]); err != nil {
		return err
	}
	if err := c.breakCycles(ctx); err != nil {
		return err
	}
	noted, err := witnessed()
	if err != nil {
		return err
	}
	for _, w := range noted {
		c.staged.putLast(w.Key, w.Value)
	}
	c.writeHeader(entries[0])
	c.writeSchedule()
	if err := c.writeIndex(ctx); err != nil || !c.header.Shared() {
		return err
	}
	return c.writeRemovals(ctx)
}

// writeHeader writes the lineage too, if that is not what is stored.
func (c *commit) writeHeader(storedLineage store.Entry) {
	header, lineage := c.header.Payloads()
	c.staged.putLast(record.HeaderKey, c.framer.Seal(record.HeaderKey, header))
	if lineage == nil {
		return
	}
	stored, err := c.framer.Open(storedLineage)
	if err != nil && storedLineage.Value != nil {
		c.setAside(storedLineage, err)
	}
	if !bytes.Equal(stored, lineage) {
		c.staged.putLast(record.LineageKey, c.framer.Seal(record.LineageKey, lineage))
	}
}

// setAside keeps what there is of a damaged value that the commit must replace.
func (c *commit) setAside(e store.Entry, damage error) {
	key := fmt.Sprintf("%s%s@%d", record.AsidePrefix, e.Key, c.header.Commit)
	c.staged.put(key, append([]byte{}, e.Value...))
	c.report.SetAside = append(c.report.SetAside, fmt.Errorf("the value of %q is set aside: %w", e.Key, damage))
}
