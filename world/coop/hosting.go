package coop

import (
	"context"
	"slices"
	"time"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/host"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// startHosting gives this peer the host's role, on its own store.
func (l *link) startHosting() {
	now := time.Now
	if l.setup.Synchronous { // a simulation must replay to the byte
		now = l.opts.Now
	}
	branch := l.random()
	if l.setup.Fence != nil {
		branch = l.setup.Fence.Identity().History
	}
	role, effects := host.New(host.Config{
		Self: l.self, Content: l.setup.Content, Header: l.setup.Header, Branch: record.BranchName(branch), Fenced: l.setup.Fence != nil,
		TickRate: l.setup.TickRate, Successors: l.opts.Successors, Tick: l.world.Tick, Stats: &l.hostStats,
		Dialable: func(id session.PeerID) bool {
			m, _ := l.session.Member(id)
			return m.Addr != ""
		},
		BytesRead: l.meter.Bytes,
	})
	l.host, l.profile = role, host.NewProfile(l.meter, now, l.setup.Witness)
	l.carryOut(effects)
	role.Join(l.self, l.opts.Session.Name)
	for _, c := range l.conns {
		role.Join(c.id, c.name)
		if c.hello != nil {
			_ = l.toHost(c.id, c.hello) // a hello cannot fail
			c.hello = nil
		}
	}
}

// toHost gives a message to the host's role, if this peer has it.
func (l *link) toHost(from session.PeerID, m wire.Message) error {
	if l.host == nil {
		if hello, ok := m.(*wire.Hello); ok && from != l.self {
			l.conn(from).hello = hello
		}
		return nil
	}
	if claim, ok := m.(*wire.Claim); ok && from != l.self {
		l.promiseTravellers(from, claim.Group)
	}
	effects, err := l.host.Handle(from, m)
	l.carryOut(effects)
	return err
}

func (l *link) updateHost() {
	if l.setup.Fence != nil {
		l.followFence(l.setup.Fence)
	}
	l.carryOut(l.host.Update())
	if whole := l.host.Successors(); !slices.Equal(whole, l.session.Successors()) {
		_ = l.session.SetSuccessors(whole...) // a peer that plays alone has no session to tell
	}
}

// carryOut does what the host's role has decided.
func (l *link) carryOut(effects host.Effects) {
	for _, s := range effects.Sends {
		l.Send(s.To, s.Message)
	}
	l.tellOwnWorld(effects.Far)
	for _, err := range effects.Warnings {
		l.warn(err)
	}
	for _, j := range effects.Jobs {
		l.addJob(j)
	}
}

// addJob queues one of the host's jobs, for as long as this peer has that role.
func (l *link) addJob(j host.Job) {
	role, profile := l.host, l.profile
	finish := func(j host.Job) { l.carryOut(role.Done(j)) }
	if j.Answers != nil {
		finish = timed(l, served(j.Answers), finish)
	}
	done, cancelled := func() { finish(j) }, func() bool { return l.host != role }
	if j.Locks == nil {
		l.disk.Add(disk.Job{Run: func(ctx context.Context) error { return j.Run(ctx, profile) }, Done: done, Cancelled: cancelled})
		return
	}
	task := disk.Task{Locks: j.Locks, Member: j.Member, Writes: j.Writes, Done: done, Cancelled: cancelled}
	if j.Run != nil {
		task.Read = func(ctx context.Context, view store.Store) error { return j.Run(ctx, profile.On(view)) }
	}
	l.disk.AddTask(task)
}
