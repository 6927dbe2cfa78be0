// Package postgres keeps profiles in a PostgreSQL database, so that a world's host can be replaced.
//
// A world is named by a URL as pgx takes it, with the usual PG variables and two more parameters:
//
//	postgres://user@db1,db2/game?world=saltmarsh&takeover=3s
//
// The world defaults to "default". Takeover is how long a writer may be silent before another takes its place.
// No error quotes a password. See docs/server.md.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hinterland/hinterland/store"
)

// patience is how long a call is repeated while the database cannot be reached.
const patience = 5 * time.Second

// Store is one world in a database. It implements [store.Fenced].
type Store struct {
	addr  address
	conns connections
	world int64
	token int64 // 0 if it is read-only

	// committing admits one commit at a time, and guards attempt.
	committing chan struct{}
	attempt    int64

	stopHeartbeat func() // nil unless it is the writer
	closeOnce     sync.Once

	mu           sync.Mutex
	identity     store.Identity
	acknowledged int64 // the last attempt that is known to be durable
	standbys     []string
	unreachable  error // from the last heartbeat
	ended        error // ErrClosed, or why it is fenced
}

var _ store.Fenced = (*Store)(nil)

func newStore(url string, writing bool) (*Store, error) {
	a, err := parse(url)
	if err != nil {
		return nil, err
	}
	s := &Store{addr: a, conns: connections{config: a.config}, committing: make(chan struct{}, 1)}
	if writing {
		s.token = random()
		a.config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite // of several servers, only the primary
	}
	return s, nil
}

// OpenReadOnly opens a world for reading, whether or not it has a writer. It fails
// with fs.ErrNotExist if there is no such world.
func OpenReadOnly(ctx context.Context, url string) (*Store, error) {
	s, err := newStore(url, false)
	if err != nil {
		return nil, err
	}
	err = s.call(ctx, func(db *pgxpool.Conn) error {
		version, err := readVersion(ctx, db)
		if err != nil {
			return err
		}
		if version == 0 {
			return noWorldError{}
		}
		return s.findWorld(ctx, db)
	})
	return s.opened(err)
}

func (s *Store) opened(err error) (*Store, error) {
	if err != nil {
		return nil, errors.Join(s.describe(err), s.Close())
	}
	return s, nil
}

// String returns what [Describe] does.
func (s *Store) String() string { return s.addr.String() }

// Identity implements [store.Fenced].
func (s *Store) Identity() store.Identity {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.identity
}

// Standbys implements [store.Fenced]. The caller must not change the result.
func (s *Store) Standbys() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.standbys
}

// Err implements [store.Fenced]. It tells of the last heartbeat, of which there are four a second.
func (s *Store) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.ended != nil:
		return s.describe(s.ended)
	case s.token == 0:
		return s.describe(store.ErrReadOnly)
	}
	return s.describe(s.unreachable)
}

// Close implements [store.Store]. A standby can take over at once.
func (s *Store) Close() error {
	s.closeOnce.Do(func() {
		if s.stopHeartbeat != nil {
			s.stopHeartbeat()
		}
		s.mu.Lock()
		s.ended = store.ErrClosed
		s.mu.Unlock()
		if s.token != 0 && s.world != 0 {
			s.resign()
		}
		s.conns.close()
	})
	return nil
}

func (s *Store) describe(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%v: %w", s.addr, err)
}

// usable returns why no call can be made, or nil.
func (s *Store) usable(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended != nil {
		return s.ended
	}
	return ctx.Err()
}

// noteFence ends the store if err says that it is fenced.
func (s *Store) noteFence(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended == nil && errors.Is(err, store.ErrFenced) {
		s.ended = err
	}
}

// call lends a connection to use.
func (s *Store) call(ctx context.Context, use func(*pgxpool.Conn) error) error {
	p, err := s.conns.get()
	if err != nil {
		return err
	}
	err = p.work.AcquireFunc(ctx, use)
	if codeOf(err) == codeReadOnly { // another server may be the primary now
		s.conns.drop(p)
	}
	return err
}

// retry is call, repeated through passing failures.
func (s *Store) retry(ctx context.Context, use func(*pgxpool.Conn) error) error {
	var giveUp time.Time
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, beatEvery) {
		if err := s.usable(ctx); err != nil {
			return err
		}
		err := s.call(ctx, use)
		if err == nil {
			return nil
		}
		if cause := s.usable(ctx); cause != nil { // a commit that Close has overtaken would seem to be fenced
			return cause
		}
		if giveUp.IsZero() {
			giveUp = time.Now().Add(patience)
		}
		if !passing(err) || time.Now().After(giveUp) {
			err = translate(err)
			s.noteFence(err)
			return err
		}
		sleep(ctx, pause)
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
