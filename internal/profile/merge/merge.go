// Package merge takes a guest's branch of a profile into its host's.
//
// Every saved change and removal names its commit, and a header lists the commits that
// its profile has, so each side knows which of its changes the other has not seen. The
// guest sends only those. An item takes the guest's state unless the host has changed it
// too. What either side has removed stays gone. What has lost its container or its group's
// owner drops where it last stood. No ID is doubled or lost. Quantities are not conserved:
// both sides may have spent the same gold.
package merge

import (
	"context"
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
)

var (
	// ErrRefused is a merge that trying again will not help. Both profiles are kept.
	ErrRefused = errors.New("the profiles cannot be merged")
	// ErrUndecidable is the ErrRefused of profiles that do not say enough of what happened in them.
	ErrUndecidable = fmt.Errorf("%w without guessing", ErrRefused)
)

const (
	// maxUpload bounds the compressed parts, which wait in memory.
	maxUpload = 1 << 30
	// stepEntries and stepBytes are about the most that one commit takes in.
	stepEntries = 100_000
	stepBytes   = 16 << 20
)

// Merge gathers a guest's changes, and then applies them. Its methods block, and belong to one goroutine at a time.
type Merge struct {
	// Witness, if set, is that of its commits.
	Witness journal.Witness

	guest  record.Header
	framer *record.Framer
	// steps has the parts of each commit that is still to be made. The last has room for more if it is open.
	steps    [][][]byte
	open     load
	uploaded int
	// overruled is nil unless a part has something that a wake made or posted.
	overruled overruled
	// maxEntries is stepEntries, except in tests.
	maxEntries int

	// These are set by Apply.
	profile *journal.Profile
	header  record.Header  // of the last commit that is made
	batch   *journal.Batch // planned, and not known to be committed
	report  journal.Report
}

// load is how much some parts hold.
type load struct{ entries, bytes int }

// New starts a merge between two related profiles, unless the guest's has commits that left no record.
func New(host, guest record.Header) (*Merge, error) {
	if !host.Related(guest) {
		return nil, fmt.Errorf("%w: they began apart", ErrRefused)
	}
	if !host.History().Has(guest.Unrecorded) {
		return nil, fmt.Errorf("%w: the guest's does not record what changed in it up to commit %d of branch %.40q, "+
			"which was saved in format 1 or has lost its lineage; join with another profile", ErrUndecidable, guest.Unrecorded.Commit, guest.Unrecorded.Branch)
	}
	return &Merge{guest: guest, framer: record.NewFramer(), steps: make([][][]byte, 1), maxEntries: stepEntries}, nil
}

// Add checks a part from Changes.Next, and keeps it. Its errors wrap ErrRefused.
func (m *Merge) Add(part []byte) error {
	m.uploaded += len(part)
	if m.uploaded > maxUpload {
		return fmt.Errorf("%w: the guest's changes take over %d MiB", ErrRefused, maxUpload>>20)
	}
	in := newIncoming()
	if err := in.add(m.framer, part); err != nil {
		return fmt.Errorf("%w: the guest's changes: %w", ErrRefused, err)
	}
	if m.overruled == nil && in.hasCaused() {
		m.overruled = make(overruled)
	}
	if m.open.entries >= m.maxEntries || m.open.bytes >= stepBytes {
		m.steps, m.open = append(m.steps, nil), load{}
	}
	last := len(m.steps) - 1
	m.steps[last] = append(m.steps[last], part)
	m.open = load{m.open.entries + in.load.entries, m.open.bytes + in.load.bytes}
	return nil
}

// Apply commits the merge to the host's store, which nothing else may write to meanwhile,
// and returns the header that follows the given one, even with an error. After an error that
// is not ErrRefused, call it again to go on.
//
// A very large merge takes several commits. Each leaves a sound profile, and only the last
// notes the guest's branches, so a merge that is cut short is taken up when the two next meet.
func (m *Merge) Apply(ctx context.Context, host store.Store, h record.Header) (record.Header, journal.Report, error) {
	if m.profile == nil {
		h, err := m.deleteDoomed(ctx, host, h)
		if err != nil {
			return h, m.report, err
		}
		if err := m.rehearse(ctx, host, h); err != nil {
			return h, m.report, err
		}
		m.profile, m.header = journal.NewProfile(host).WithWitness(m.Witness), h
	}
	for len(m.steps) > 0 {
		if err := m.applyStep(ctx, host); err != nil {
			return m.header, m.report, err
		}
	}
	return m.header, m.report, nil
}

// deleteDoomed commits the deletion of the host's doomed groups, if it has any, so that the plans know what went with them.
func (m *Merge) deleteDoomed(ctx context.Context, host store.Store, h record.Header) (record.Header, error) {
	entries, err := host.Read(ctx, []string{record.DoomedKey})
	if err != nil || entries[0].Value == nil {
		return h, err
	}
	next := h
	next.Commit++
	if m.report, err = journal.NewProfile(host).Commit(ctx, new(journal.Batch), next); err != nil {
		return h, err
	}
	return next, nil
}

// rehearse plans every step without committing it, if a later one might be undecidable, or overrule a cause.
func (m *Merge) rehearse(ctx context.Context, host store.Store, h record.Header) error {
	if len(m.steps) == 1 || m.guest.History().Has(h.Unrecorded) && m.overruled == nil {
		return nil
	}
	for _, parts := range m.steps {
		if _, err := m.plan(ctx, host, h, parts); err != nil {
			return err
		}
	}
	return nil
}

func (m *Merge) applyStep(ctx context.Context, host store.Store) (err error) {
	if m.batch == nil {
		if m.batch, err = m.plan(ctx, host, m.header, m.steps[0]); err != nil {
			return err
		}
	}
	next := m.header
	next.Commit, next.Tick = next.Commit+1, max(next.Tick, m.guest.Tick)
	if len(m.steps) == 1 {
		next.NoteMerged(m.guest)
	}
	report, err := m.profile.Commit(ctx, m.batch, next)
	if err != nil {
		return err
	}
	m.report.Dropped = append(m.report.Dropped, report.Dropped...)
	m.report.Undelivered = append(m.report.Undelivered, report.Undelivered...)
	m.report.SetAside = append(m.report.SetAside, report.SetAside...)
	m.steps[0] = nil
	m.header, m.batch, m.steps = next, nil, m.steps[1:]
	return nil
}

// plan returns the batch that takes in some parts.
func (m *Merge) plan(ctx context.Context, host store.Store, h record.Header, parts [][]byte) (*journal.Batch, error) {
	in := newIncoming()
	for _, part := range parts {
		if err := in.add(m.framer, part); err != nil {
			return nil, fmt.Errorf("%w: the guest's changes: %w", ErrRefused, err)
		}
	}
	s := newStep(h, m.guest, in)
	s.overruled = m.overruled
	err := s.plan(ctx, host, m.framer)
	if errors.Is(err, store.ErrDamaged) || errors.Is(err, record.ErrNewer) {
		err = fmt.Errorf("%w: the host's: %w", ErrRefused, err)
	}
	if err != nil {
		return nil, err
	}
	return s.batch, nil
}
