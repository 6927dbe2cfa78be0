package postgres

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// migrations has the statements that make each version of the tables from the one before. None may ever change.
var migrations = []string{`
CREATE TABLE hinterland_worlds (
	id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	name    text NOT NULL UNIQUE,
	history bigint NOT NULL,
	secret  bytea NOT NULL,
	writer  bigint NOT NULL DEFAULT 0, -- the token of the one host that may commit, or 0
	attempt bigint NOT NULL DEFAULT 0  -- the number of the last attempt at a commit that took effect
);

-- Each writer and standby has a row of its own, so that a frozen one holds no lock that another needs.
CREATE TABLE hinterland_hosts (
	token   bigint PRIMARY KEY,
	world   bigint NOT NULL,
	address text NOT NULL, -- empty unless it is a standby
	beats   bigint NOT NULL,
	seen    timestamptz NOT NULL
);

-- A key is its head and then its tail. An index entry is too small for a long one, so it has the tail's hash.
CREATE TABLE hinterland_entries (
	world bigint NOT NULL,
	head  bytea NOT NULL,
	hash  bytea NOT NULL,
	tail  bytea NOT NULL,
	value bytea NOT NULL,
	PRIMARY KEY (world, head, hash)
) WITH (fillfactor = 70);
ALTER TABLE hinterland_entries ALTER value SET STORAGE EXTERNAL; -- values are compressed already

-- Every commit begins with this, and keeps the world's row locked until it ends.
CREATE FUNCTION hinterland_fence(world bigint, token bigint, acknowledged bigint, this bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
	was hinterland_worlds;
BEGIN
	PERFORM set_config('lock_timeout', '500ms', true);
	IF current_setting('synchronous_commit') = 'off' THEN
		PERFORM set_config('synchronous_commit', 'on', true);
	END IF;
	SELECT * INTO was FROM hinterland_worlds WHERE id = world FOR UPDATE;
	IF was.writer IS DISTINCT FROM token THEN
		RAISE 'another writer has taken over' USING ERRCODE = 'HL001';
	ELSIF was.attempt < acknowledged THEN
		RAISE 'acknowledged commits are missing' USING ERRCODE = 'HL002';
	ELSIF was.attempt >= this THEN
		RAISE 'this attempt was given up, and a later one has committed' USING ERRCODE = 'HL003';
	END IF;
	UPDATE hinterland_worlds SET attempt = this WHERE id = world;
END $$;
`}

// readVersion returns 0 if the database has no tables of ours.
func readVersion(ctx context.Context, db *pgxpool.Conn) (version int, err error) {
	var made bool
	if err := db.QueryRow(ctx, `SELECT to_regclass('hinterland_schema') IS NOT NULL`).Scan(&made); err != nil || !made {
		return 0, err
	}
	if err := db.QueryRow(ctx, selectVersion).Scan(&version); err != nil {
		return 0, err
	}
	if version > len(migrations) {
		return 0, final{fmt.Errorf("%w: they are version %d, and this build knows up to %d", ErrNewer, version, len(migrations))}
	}
	return version, nil
}

const selectVersion = `SELECT coalesce(max(version), 0) FROM hinterland_schema`

// migrate brings the tables up to date. If they are, it needs no right to create anything.
func migrate(ctx context.Context, db *pgxpool.Conn) error {
	version, err := readVersion(ctx, db)
	if err != nil || version == len(migrations) {
		return err
	}
	return pgx.BeginTxFunc(ctx, db, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		const begin = `SELECT pg_advisory_xact_lock(x'68696e7465726c61'::bigint);
			CREATE TABLE IF NOT EXISTS hinterland_schema (version integer PRIMARY KEY)`
		if _, err := tx.Exec(ctx, begin); err != nil {
			return fmt.Errorf("make the tables: %w", err)
		}
		if err := tx.QueryRow(ctx, selectVersion).Scan(&version); err != nil {
			return err
		}
		for ; version < len(migrations); version++ {
			if _, err := tx.Exec(ctx, fmt.Sprintf("%s INSERT INTO hinterland_schema VALUES (%d)", migrations[version], version+1)); err != nil {
				return fmt.Errorf("make version %d of the tables: %w", version+1, err)
			}
		}
		return nil
	})
}

const headSize = 1024

// keyColumns are some keys, as arrays of the table's columns.
type keyColumns struct{ heads, hashes, tails [][]byte }

func (k *keyColumns) add(key string) {
	split := min(len(key), headSize)
	tail, hash := append([]byte{}, key[split:]...), []byte{}
	if len(tail) > 0 {
		sum := sha256.Sum256(tail)
		hash = sum[:]
	}
	k.heads, k.hashes, k.tails = append(k.heads, append([]byte{}, key[:split]...)), append(k.hashes, hash), append(k.tails, tail)
}
