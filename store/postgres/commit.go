package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hinterland/hinterland/store"
)

// statementSize is about the most bytes in one statement, well within the server's limit of 1 GiB.
const statementSize = 16 << 20

// Commit implements [store.Store], in one round trip. It is as durable as the server's settings make it,
// except that synchronous_commit is never off. It fails with store.ErrFenced once another writer has taken over.
//
// Each attempt has a higher number, which the database checks. So one that was
// given up, and arrives late, cannot undo a later commit.
func (s *Store) Commit(ctx context.Context, writes []store.Write) error {
	if err := store.CheckWrites(writes); err != nil {
		return s.describe(err)
	}
	return s.exclusively(ctx, func() error {
		return s.retry(ctx, func(db *pgxpool.Conn) error {
			batch := s.beginAttempt(db)
			s.queueWrites(batch, lastWrites(writes))
			return s.endAttempt(ctx, db, db.SendBatch(ctx, batch).Close()) // a batch is one transaction
		})
	})
}

// exclusively calls write while no other commit is under way.
func (s *Store) exclusively(ctx context.Context, write func() error) error {
	if err := s.usable(ctx); err != nil {
		return s.describe(err)
	}
	if s.token == 0 {
		return s.describe(store.ErrReadOnly)
	}
	select {
	case s.committing <- struct{}{}:
		defer func() { <-s.committing }()
		return s.describe(write())
	case <-ctx.Done():
		return s.describe(ctx.Err())
	}
}

// beginAttempt returns the statement that a transaction must begin with.
func (s *Store) beginAttempt(db *pgxpool.Conn) *pgx.Batch {
	delete(db.Conn().PgConn().CustomData(), warning)
	s.attempt++
	batch := new(pgx.Batch)
	const query = `SELECT hinterland_fence($1, $2, $3, $4), set_config('client_min_messages', 'warning', true)` // which endAttempt needs
	batch.Queue(query, s.world, s.token, s.lastAcknowledged(), s.attempt)
	return batch
}

// endAttempt returns nil if a transaction that has ended with err is durable.
func (s *Store) endAttempt(ctx context.Context, db *pgxpool.Conn, err error) error {
	if codeOf(err) == codeLockTimeout { // an earlier attempt is stuck on a connection that has broken
		if errEvict := s.evict(ctx, db, s.token); errEvict != nil {
			return errEvict
		}
	}
	if err != nil {
		return err
	}
	// If its wait for a synchronous standby is cancelled, the server reports success with only a warning.
	if n, _ := db.Conn().PgConn().CustomData()[warning].(*pgconn.Notice); n != nil && n.Routine == "SyncRepWaitForLSN" {
		return fmt.Errorf("the commit may not be on the standby: %s", n.Message)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.acknowledged = s.attempt
	return nil
}

func (s *Store) lastAcknowledged() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.acknowledged
}

// lastWrites returns the last write to each key, since one statement cannot change a row twice.
func lastWrites(writes []store.Write) (last []store.Write) {
	seen := make(map[string]bool, len(writes))
	for _, w := range slices.Backward(writes) {
		if !seen[w.Key] {
			seen[w.Key] = true
			last = append(last, w)
		}
	}
	return last
}

// queueWrites adds the statements for writes to different keys.
func (s *Store) queueWrites(batch *pgx.Batch, writes []store.Write) {
	const (
		put = `INSERT INTO hinterland_entries (world, head, hash, tail, value)
			SELECT $1, * FROM unnest($2::bytea[], $3::bytea[], $4::bytea[], $5::bytea[])
			ON CONFLICT (world, head, hash) DO UPDATE SET value = excluded.value`
		remove = `DELETE FROM hinterland_entries WHERE ctid = ANY (ARRAY(
			SELECT (SELECT ctid FROM hinterland_entries e WHERE e.world = $1 AND e.head = k.head AND e.hash = k.hash)
			FROM unnest($2::bytea[], $3::bytea[]) k (head, hash)))`
	)
	for len(writes) > 0 {
		var puts, removals keyColumns
		var values [][]byte
		for size := 0; len(writes) > 0 && size < statementSize; writes = writes[1:] {
			w := writes[0]
			size += len(w.Key) + len(w.Value)
			if w.Value == nil {
				removals.add(w.Key)
			} else {
				puts.add(w.Key)
				values = append(values, w.Value)
			}
		}
		if len(values) > 0 {
			batch.Queue(put, s.world, puts.heads, puts.hashes, puts.tails, values)
		}
		if len(removals.heads) > 0 {
			batch.Queue(remove, s.world, removals.heads, removals.hashes)
		}
	}
}
