package postgres

import (
	"bytes"
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hinterland/hinterland/store"
)

// Read implements [store.Store], in one round trip.
func (s *Store) Read(ctx context.Context, keys []string) ([]store.Entry, error) {
	// A subquery probes the index for each key. A join could be planned as a pass over the whole world.
	const query = `SELECT (SELECT value FROM hinterland_entries e WHERE e.world = $1 AND e.head = k.head AND e.hash = k.hash)
		FROM unnest($2::bytea[], $3::bytea[]) WITH ORDINALITY k (head, hash, n) ORDER BY n`
	if len(keys) == 0 {
		return nil, s.describe(s.usable(ctx))
	}
	var columns keyColumns
	for _, key := range keys {
		columns.add(key)
	}
	var values [][]byte
	err := s.retry(ctx, func(db *pgxpool.Conn) (err error) {
		rows, _ := db.Query(ctx, query, s.world, columns.heads, columns.hashes) // the rows have its error
		values, err = pgx.CollectRows(rows, pgx.RowTo[[]byte])
		return err
	})
	if err != nil {
		return nil, s.describe(err)
	}
	entries := make([]store.Entry, len(keys))
	for i, value := range values {
		entries[i] = store.Entry{Key: keys[i], Value: value}
	}
	return entries, nil
}

// Scan implements [store.Store]. It streams one snapshot, which holds up no commit. If the
// connection breaks after the first visit, it fails.
func (s *Store) Scan(ctx context.Context, prefix string, visit func(store.Entry) error) error {
	const query = `SELECT head || tail, value FROM hinterland_entries WHERE world = $1 AND head BETWEEN $2 AND $3 ORDER BY head, tail`
	first := append([]byte{}, prefix[:min(len(prefix), headSize)]...)
	last := append(bytes.Clone(first), bytes.Repeat([]byte{0xff}, headSize-len(first))...)
	var errVisit error
	err := s.retry(ctx, func(db *pgxpool.Conn) error {
		ctx, cancel := context.WithCancel(ctx)
		rows, _ := db.Query(ctx, query, s.world, first, last) // the rows have its error
		defer rows.Close()
		defer cancel() // first, or closing would read all the rest
		var visited bool
		for errVisit == nil && rows.Next() {
			var key, value []byte
			if err := rows.Scan(&key, &value); err != nil {
				return final{err}
			}
			if e := (store.Entry{Key: string(key), Value: value}); strings.HasPrefix(e.Key, prefix) {
				visited, errVisit = true, visit(e)
			}
			if err := s.usable(ctx); err != nil {
				return final{err}
			}
		}
		if err := rows.Err(); err != nil && visited {
			return final{err}
		}
		return rows.Err()
	})
	if errVisit != nil {
		return errVisit
	}
	return s.describe(err)
}
