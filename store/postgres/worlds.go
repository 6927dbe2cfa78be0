package postgres

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hinterland/hinterland/store"
)

// Worlds returns the names of all the worlds in a URL's database, in order.
func Worlds(ctx context.Context, url string) (names []string, _ error) {
	s, err := newStore(url, false)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	err = s.call(ctx, func(db *pgxpool.Conn) error {
		version, err := readVersion(ctx, db)
		if err != nil || version == 0 {
			return err
		}
		rows, _ := db.Query(ctx, `SELECT name FROM hinterland_worlds ORDER BY name COLLATE "C"`) // the rows have its error
		names, err = pgx.CollectRows(rows, pgx.RowTo[string])
		return err
	})
	return names, s.describe(err)
}

// random returns a number other than 0.
func random() int64 { return int64(binary.BigEndian.Uint64(randomBytes(8))) | 1 }

func randomBytes(n int) []byte {
	b := make([]byte, n)
	rand.Read(b)
	return b
}

const insertWorld = `INSERT INTO hinterland_worlds (name, history, secret) VALUES ($1, $2, $3) ON CONFLICT (name) DO NOTHING`

func (s *Store) makeWorld(ctx context.Context, db *pgxpool.Conn) error {
	if err := migrate(ctx, db); err != nil {
		return err
	}
	// It looks first, since an insert would wait for a writer that is frozen with the row changed.
	if err := s.findWorld(ctx, db); !errors.Is(err, noWorldError{}) {
		return err
	}
	if _, err := db.Exec(ctx, insertWorld, s.addr.world, random(), randomBytes(len(s.identity.Secret))); err != nil {
		return err
	}
	return s.findWorld(ctx, db)
}

// findWorld gives only a writer the secret, so that a reader need not have the right to see it.
func (s *Store) findWorld(ctx context.Context, db *pgxpool.Conn) error {
	query := `SELECT id, history, secret FROM hinterland_worlds WHERE name = $1`
	if s.token == 0 {
		query = `SELECT id, history, NULL::bytea FROM hinterland_worlds WHERE name = $1`
	}
	var history int64
	var secret []byte
	err := db.QueryRow(ctx, query, s.addr.world).Scan(&s.world, &history, &secret)
	if errors.Is(err, pgx.ErrNoRows) {
		return noWorldError{}
	}
	s.identity.History = uint64(history)
	copy(s.identity.Secret[:], secret)
	return err
}

// Replace makes the world a copy of another store, in one transaction. If the world had anything
// in it, that is kept in a new world, NAME.N.bak, whose name it returns. Nothing may be playing on s.
func (s *Store) Replace(ctx context.Context, from store.Store) (kept string, _ error) {
	history := random()
	err := s.exclusively(ctx, func() error {
		return translate(s.call(ctx, func(db *pgxpool.Conn) error {
			fence := s.beginAttempt(db)
			fence.Queue(`UPDATE hinterland_worlds SET history = $2 WHERE id = $1`, s.world, history)
			return s.endAttempt(ctx, db, pgx.BeginFunc(ctx, db, func(tx pgx.Tx) (err error) {
				if err := tx.SendBatch(ctx, fence).Close(); err != nil {
					return err
				}
				if kept, err = s.setAside(ctx, tx); err != nil {
					return err
				}
				return s.fill(ctx, tx, from)
			}))
		}))
	})
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.identity.History = uint64(history)
	return kept, nil
}

// setAside moves the world's entries, if it has any, to a new world.
func (s *Store) setAside(ctx context.Context, tx pgx.Tx) (name string, err error) {
	var used bool
	if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM hinterland_entries WHERE world = $1)`, s.world).Scan(&used); err != nil || !used {
		return "", err
	}
	stem := strings.ToValidUTF8(s.addr.world[:min(len(s.addr.world), maxWorldName-32)], "")
	var id int64
	for n := 1; id == 0; n++ {
		name = fmt.Sprintf("%s.%d.bak", stem, n)
		err := tx.QueryRow(ctx, insertWorld+" RETURNING id", name, random(), randomBytes(len(s.identity.Secret))).Scan(&id)
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return "", err
		}
	}
	_, err = tx.Exec(ctx, `UPDATE hinterland_entries SET world = $2 WHERE world = $1`, s.world, id)
	return name, err
}

func (s *Store) fill(ctx context.Context, tx pgx.Tx, from store.Store) error {
	var writes []store.Write
	var size int
	flush := func() error {
		batch := new(pgx.Batch)
		s.queueWrites(batch, writes)
		writes, size = nil, 0
		return tx.SendBatch(ctx, batch).Close()
	}
	err := from.Scan(ctx, "", func(e store.Entry) error {
		if e.Err != nil {
			return fmt.Errorf("key %q: %w", e.Key, e.Err)
		}
		writes, size = append(writes, store.Write{Key: e.Key, Value: e.Value}), size+len(e.Key)+len(e.Value)
		if size < statementSize/4 {
			return nil
		}
		return flush()
	})
	if err != nil || len(writes) == 0 {
		return err
	}
	return flush()
}
