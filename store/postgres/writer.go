package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hinterland/hinterland/store"
)

const beatEvery = 250 * time.Millisecond

// Open becomes the writer of a world, making the world and the tables if they are missing. It fails with
// store.ErrLocked if the world has a writer that is alive. After one has died, it waits for the takeover time.
func Open(ctx context.Context, url string) (*Store, error) {
	s, err := newStore(url, true)
	if err != nil {
		return nil, err
	}
	c := candidate{Store: s}
	for {
		err := c.step(ctx)
		switch {
		case c.won, err != nil && codeOf(err) != codeLockTimeout:
			return s.opened(translate(err))
		case c.writerLives:
			return s.opened(store.ErrLocked)
		}
		sleep(ctx, beatEvery)
	}
}

// OpenStandby is [Open], but waits for as long as the world has a writer that is alive, or the database cannot be reached.
// Meanwhile that writer is told of addr, where guests will find this one. Report, unless it is nil, is called
// a few times a second with why the database cannot be reached, or nil.
func OpenStandby(ctx context.Context, url, addr string, report func(error)) (*Store, error) {
	s, err := newStore(url, true)
	if err != nil {
		return nil, err
	}
	c := candidate{Store: s, standbyAddr: addr}
	for {
		err := c.step(ctx)
		switch {
		case c.won, err != nil && !passing(err):
			return s.opened(translate(err))
		case ctx.Err() != nil:
			return s.opened(ctx.Err())
		case report != nil:
			report(s.describe(err))
		}
		sleep(ctx, beatEvery)
	}
}

// pulse is what a heartbeat finds.
type pulse struct {
	writer, writerBeats, attempt int64
	standbys                     []string
}

// beat shows that this host is alive. It waits for neither the disk nor a standby of the database.
func (s *Store) beat(ctx context.Context, standbyAddr string) (p pulse, _ error) {
	const query = `WITH beat AS (
			INSERT INTO hinterland_hosts VALUES ($2, $1, $3, 1, now())
			ON CONFLICT (token) DO UPDATE SET address = $3, beats = hinterland_hosts.beats + 1, seen = now()
		)
		SELECT set_config('synchronous_commit', 'off', true), writer, attempt,
			coalesce((SELECT beats FROM hinterland_hosts WHERE token = writer), 0),
			ARRAY(SELECT DISTINCT address FROM hinterland_hosts
				WHERE world = $1 AND token <> $2 AND address <> '' AND seen > now() - interval '10 s' ORDER BY address LIMIT 16)
		FROM hinterland_worlds WHERE id = $1`
	err := s.promptly(ctx, func(ctx context.Context, db *pgxpool.Conn) error {
		return db.QueryRow(ctx, query, s.world, s.token, standbyAddr).Scan(nil, &p.writer, &p.attempt, &p.writerBeats, &p.standbys)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		err = final{fmt.Errorf("%w: the world has been deleted", store.ErrFenced)}
	}
	return p, err
}

// promptly is call for what should take no time. If the database does not answer, it is given up for lost.
func (s *Store) promptly(ctx context.Context, use func(context.Context, *pgxpool.Conn) error) error {
	p, err := s.conns.get()
	if err != nil {
		return err
	}
	err = p.heartbeat.AcquireFunc(ctx, func(db *pgxpool.Conn) error {
		ctx, cancel := context.WithTimeout(ctx, s.addr.takeover)
		defer cancel()
		return use(ctx, db)
	})
	if err != nil && passing(err) && ctx.Err() == nil {
		s.conns.drop(p)
	}
	return err
}

// candidate is a Store that is not yet the writer.
type candidate struct {
	*Store
	standbyAddr string
	last        pulse
	// silence counts looks rather than time, so that no stall of ours or the database's is held against the writer.
	silence          time.Duration
	writerLives, won bool
}

// step looks at the world's writer once, and takes its place if it has none, or that has been silent for too long.
func (c *candidate) step(ctx context.Context) error {
	if c.world == 0 {
		if err := c.call(ctx, func(db *pgxpool.Conn) error { return c.makeWorld(ctx, db) }); err != nil {
			return err
		}
	}
	now, err := c.beat(ctx, c.standbyAddr)
	was := c.last
	c.last, c.silence = now, c.silence+beatEvery
	if err != nil || now.writer != was.writer || now.writerBeats != was.writerBeats {
		c.silence = 0
	}
	if err != nil {
		return err
	}
	if now.writer != 0 && now.writer != c.token && c.silence < c.addr.takeover {
		c.writerLives = was.writer != 0 && c.silence == 0
		return nil
	}
	return c.promptly(ctx, c.takeOver)
}

// takeOver does nothing if another candidate has been quicker.
func (c *candidate) takeOver(ctx context.Context, db *pgxpool.Conn) error {
	var history int64
	var found bool
	batch := new(pgx.Batch)
	batch.Queue(`SELECT set_config('lock_timeout', '500ms', true)`)
	batch.Queue(`UPDATE hinterland_worlds SET writer = $2 WHERE id = $1 AND writer = $3 RETURNING attempt, history`,
		c.world, c.token, c.last.writer).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, []any{&c.attempt, &history}, func() error {
			found = true
			return nil
		})
		return err
	})
	batch.Queue(`DELETE FROM hinterland_hosts WHERE token IN (
		SELECT token FROM hinterland_hosts WHERE seen < now() - interval '1 day' FOR UPDATE SKIP LOCKED)`)
	err := db.SendBatch(ctx, batch).Close()
	if codeOf(err) == codeLockTimeout { // the writer is frozen in the middle of a commit
		if errEvict := c.evict(ctx, db, c.last.writer); errEvict != nil {
			return errEvict
		}
	}
	if err == nil && found {
		c.won, c.identity.History, c.standbys = true, uint64(history), c.last.standbys
		c.startHeartbeat()
	}
	return err
}

// evict ends the session that has the world's row locked, if the world still has that writer.
func (s *Store) evict(ctx context.Context, db *pgxpool.Conn, writer int64) error {
	const query = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE backend_xid = (SELECT xmax FROM hinterland_worlds WHERE id = $1 AND writer = $2)`
	if _, err := db.Exec(ctx, query, s.world, writer); err != nil {
		return fmt.Errorf("end the session of a writer that is stuck: %w", err)
	}
	return nil
}

func (s *Store) startHeartbeat() {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	s.stopHeartbeat = func() {
		cancel()
		<-stopped
	}
	go func() {
		defer close(stopped)
		for ; s.usable(ctx) == nil; sleep(ctx, beatEvery) {
			s.heartbeat(ctx)
		}
	}()
}

func (s *Store) heartbeat(ctx context.Context) {
	acknowledged := s.lastAcknowledged()
	p, err := s.beat(ctx, "")
	switch {
	case err != nil:
	case p.writer != s.token:
		err = errReplaced
	case p.attempt < acknowledged:
		err = errRolledBack
	}
	s.noteFence(err)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unreachable = translate(err)
	if err == nil {
		s.standbys = p.standbys
	}
}

// resign frees the world, if the database answers soon. If not, the next writer waits for the takeover time.
func (s *Store) resign() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	batch := new(pgx.Batch)
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
	batch.Queue(`UPDATE hinterland_worlds SET writer = 0 WHERE id = $1 AND writer = $2`, s.world, s.token)
	batch.Queue(`DELETE FROM hinterland_hosts WHERE token = $1`, s.token)
	_ = s.promptly(ctx, func(ctx context.Context, db *pgxpool.Conn) error { return db.SendBatch(ctx, batch).Close() })
}
