package postgres_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hinterland/hinterland/internal/testkit/pgtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/postgres"
	"github.com/hinterland/hinterland/store/storetest"
)

func quickURL(world string, addrs ...string) string {
	return pgtest.URL(world, addrs...) + "&takeover=1s"
}

func open(t *testing.T, url string) *postgres.Store {
	t.Helper()
	s, err := postgres.Open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func put(s store.Store, value string) error {
	return s.Commit(context.Background(), []store.Write{{Key: "k", Value: []byte(value)}})
}

func get(t *testing.T, s store.Store) string {
	t.Helper()
	entries, err := s.Read(t.Context(), []string{"k"})
	require.NoError(t, err)
	return string(entries[0].Value)
}

func inBackground(f func() error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- f() }()
	return result
}

// TestOneServer shares a server between tests that leave it running, each with a world of its own.
func TestOneServer(t *testing.T) {
	t.Parallel()
	db := pgtest.Start(t)
	t.Run("ManyMayMakeTheTablesAtOnce", func(t *testing.T) {
		_, err := postgres.OpenReadOnly(t.Context(), quickURL("first0", db.Addr))
		require.ErrorIs(t, err, fs.ErrNotExist)
		var g errgroup.Group
		for i := range 4 {
			g.Go(func() error { return put(open(t, pgtest.URL(fmt.Sprint("first", i), db.Addr)), "v") })
		}
		require.NoError(t, g.Wait())
		names, err := postgres.Worlds(t.Context(), quickURL("any", db.Addr))
		require.NoError(t, err)
		assert.Equal(t, []string{"first0", "first1", "first2", "first3"}, names)
	})
	t.Run("KeepsTheStoreContract", func(t *testing.T) {
		storetest.Run(t, func(t *testing.T) store.Store { return open(t, pgtest.URL(t.Name(), db.Addr)) })
	})
	for name, test := range map[string]func(*testing.T, *pgtest.Server, string){
		"LongKeysScanInOrder":                 longKeysScanInOrder,
		"AWorldHasOneWriter":                  aWorldHasOneWriter,
		"AWriterFrozenInACommitIsFenced":      aWriterFrozenInACommitIsFenced,
		"ACommitWhoseAnswerIsLostIsRepeated":  aCommitWhoseAnswerIsLostIsRepeated,
		"ACommitThatArrivesLateUndoesNothing": aCommitThatArrivesLateUndoesNothing,
		"ACommitStuckHalfWayIsEvicted":        aCommitStuckHalfWayIsEvicted,
		"ASilentServerIsGivenUp":              aSilentServerIsGivenUp,
		"TheHeartbeatKeepsItsConnection":      theHeartbeatKeepsItsConnection,
		"ReplaceKeepsTheOldWorld":             replaceKeepsTheOldWorld,
		"AWrongPasswordIsNotQuoted":           aWrongPasswordIsNotQuoted,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, db, name)
		})
	}
}

func longKeysScanInOrder(t *testing.T, db *pgtest.Server, world string) {
	s, stem := open(t, pgtest.URL(world, db.Addr)), strings.Repeat("k", 1024)
	keys := []string{stem[1:], stem, stem + "a", stem + "b1", stem + "b2", stem + "b3", stem + "c", stem[1:] + "l"}
	for _, key := range keys {
		require.NoError(t, s.Commit(t.Context(), []store.Write{{Key: key, Value: []byte{}}}))
	}
	scan := func(prefix string) (found []string) {
		require.NoError(t, s.Scan(t.Context(), prefix, func(e store.Entry) error {
			found = append(found, e.Key)
			return nil
		}))
		return found
	}
	assert.Equal(t, keys, scan(""))
	require.NoError(t, s.Commit(t.Context(), []store.Write{{Key: stem + "b3"}}))
	assert.Equal(t, keys[3:5], scan(stem+"b"))
}

func aWorldHasOneWriter(t *testing.T, db *pgtest.Server, world string) {
	url := pgtest.URL(world, db.Addr) + "&takeover=1h"
	first := open(t, url)
	require.NoError(t, put(first, "first"))
	_, err := postgres.Open(t.Context(), url)
	require.ErrorIs(t, err, store.ErrLocked)
	reader, err := postgres.OpenReadOnly(t.Context(), url)
	require.NoError(t, err)
	defer reader.Close()
	assert.Equal(t, "first", get(t, reader))
	assert.ErrorIs(t, put(reader, "no"), store.ErrReadOnly)

	var second *postgres.Store
	waiting := inBackground(func() (err error) {
		second, err = postgres.OpenStandby(t.Context(), url, "second:7420", nil)
		return err
	})
	require.Eventually(t, func() bool { return len(first.Standbys()) > 0 }, time.Minute, 10*time.Millisecond)
	assert.Equal(t, []string{"second:7420"}, first.Standbys())
	require.NoError(t, first.Close())
	require.NoError(t, <-waiting, "and not after an hour")
	defer second.Close()
	assert.Equal(t, first.Identity(), second.Identity())
	assert.NotZero(t, second.Identity().Secret)
}

// allButSync sends the server a whole transaction but for its last message, so that it has every lock and cannot commit.
func allButSync(l *proxied, piece []byte) {
	const syncSize = 5
	_, _ = l.server.Write(piece[:len(piece)-syncSize])
}

func aWriterFrozenInACommitIsFenced(t *testing.T, db *pgtest.Server, world string) {
	network := newProxy(t, db.Addr)
	old := open(t, pgtest.URL(world, network.addr)+"&takeover=1h") // so that it does not cut its own connections
	require.NoError(t, put(old, "acknowledged"))
	frozen := network.once("too late", func(l *proxied, piece []byte) {
		allButSync(l, piece)
		network.frozen = true
	})
	late := inBackground(func() error { return put(old, "too late") })
	<-frozen

	next, err := postgres.OpenStandby(t.Context(), quickURL(world, db.Addr), "", nil)
	require.NoError(t, err)
	defer next.Close()
	assert.Equal(t, "acknowledged", get(t, next))
	require.NoError(t, put(next, "next"))
	network.thaw()
	assert.ErrorIs(t, <-late, store.ErrFenced)
	assert.ErrorIs(t, old.Err(), store.ErrFenced)
	require.NoError(t, old.Close())
	assert.Equal(t, "next", get(t, next))
	assert.NoError(t, put(next, "still"))
}

func aCommitWhoseAnswerIsLostIsRepeated(t *testing.T, db *pgtest.Server, world string) {
	network := newProxy(t, db.Addr)
	s := open(t, pgtest.URL(world, network.addr))
	lost := network.once("unknown", func(l *proxied, _ []byte) { l.mute = true })
	require.NoError(t, put(s, "unknown"))
	<-lost
	assert.Equal(t, "unknown", get(t, s))
}

func aCommitThatArrivesLateUndoesNothing(t *testing.T, db *pgtest.Server, world string) {
	network := newProxy(t, db.Addr)
	s := open(t, pgtest.URL(world, network.addr))
	var straggler net.Conn
	var request []byte
	network.once("older", func(l *proxied, piece []byte) {
		straggler, request, l.held = l.server, bytes.Clone(piece), true
		_ = l.client.Close()
	})
	require.NoError(t, put(s, "older"))
	require.NoError(t, put(s, "newer"))
	_, err := straggler.Write(request)
	require.NoError(t, err)
	db.Await("pg_sleep(0.5) IS NOT NULL")
	assert.Equal(t, "newer", get(t, s))
}

func aCommitStuckHalfWayIsEvicted(t *testing.T, db *pgtest.Server, world string) {
	network := newProxy(t, db.Addr)
	s := open(t, pgtest.URL(world, network.addr))
	network.once("stuck", func(l *proxied, piece []byte) {
		allButSync(l, piece)
		l.held = true
		_ = l.client.Close()
	})
	require.NoError(t, put(s, "stuck"))
	assert.Equal(t, "stuck", get(t, s))
}

func aSilentServerIsGivenUp(t *testing.T, db *pgtest.Server, world string) {
	network := newProxy(t, db.Addr)
	s := open(t, quickURL(world, network.addr, db.Addr)+"&connect_timeout=1")
	require.NoError(t, put(s, "before"))
	network.change(func() { network.frozen = true })
	require.NoError(t, put(s, "by the other address"))
}

func theHeartbeatKeepsItsConnection(t *testing.T, db *pgtest.Server, world string) {
	network := newProxy(t, db.Addr)
	open(t, pgtest.URL(world, network.addr)+"&pool_max_conn_lifetime=100ms")
	db.Await(fmt.Sprintf("EXISTS (SELECT FROM hinterland_hosts h JOIN hinterland_worlds w ON h.world = w.id WHERE name = '%s' AND beats > 5)", world))
	network.change(func() { assert.Len(t, network.links, 2, "one made the world, and one beats") })
}

func replaceKeepsTheOldWorld(t *testing.T, db *pgtest.Server, world string) {
	s, from := open(t, pgtest.URL(world, db.Addr)), storetest.NewFaulty(store.NewMemory())
	require.NoError(t, put(from, "old"))
	kept, err := s.Replace(t.Context(), from)
	require.NoError(t, err)
	assert.Empty(t, kept)

	require.NoError(t, put(from, "new"))
	from.Fail(storetest.Fault{Ops: storetest.Scan, Err: store.ErrDamaged})
	_, err = s.Replace(t.Context(), from)
	require.ErrorIs(t, err, store.ErrDamaged)
	assert.Equal(t, "old", get(t, s))

	before := s.Identity()
	kept, err = s.Replace(t.Context(), from)
	require.NoError(t, err)
	assert.Equal(t, world+".1.bak", kept)
	assert.Equal(t, "new", get(t, s))
	assert.Equal(t, "old", get(t, open(t, pgtest.URL(kept, db.Addr))))
	assert.NotEqual(t, before.History, s.Identity().History)
}

func aWrongPasswordIsNotQuoted(t *testing.T, db *pgtest.Server, world string) {
	_, err := postgres.OpenStandby(t.Context(), strings.Replace(pgtest.URL(world, db.Addr), "@", "x@", 1), "", nil)
	require.ErrorContains(t, err, "password authentication failed")
	assert.NotContains(t, fmt.Sprintf("%+v", err), pgtest.Password)
}

func TestFailuresOfTheServer(t *testing.T) {
	t.Parallel()
	primary := pgtest.Start(t)
	primary.Admin("postgres", "ALTER DATABASE game SET synchronous_commit = off")
	primary.Admin("postgres", "ALTER DATABASE game SET client_min_messages = error")
	s := open(t, pgtest.URL("w", primary.Addr))
	require.NoError(t, put(s, "before the crash"))
	primary.Crash()
	primary.Restart()
	assert.Equal(t, "before the crash", get(t, s), "a commit is durable whatever the database's default")
	require.NoError(t, s.Close())

	// Cancelling the wait for a synchronous standby does not pass for a commit.
	standby := primary.Standby(true)
	s = open(t, pgtest.URL("w", primary.Addr, standby.Addr))
	require.NoError(t, put(s, "on both"))
	standby.Crash()
	unreplicated := inBackground(func() error { return put(s, "on one") })
	primary.Await("EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND CASE WHEN wait_event = 'SyncRep' THEN pg_cancel_backend(pid) END)")
	select {
	case err := <-unreplicated:
		require.Fail(t, "the commit has returned with no standby", "%v", err)
	case <-time.After(500 * time.Millisecond):
	}
	standby.Restart()
	require.NoError(t, <-unreplicated)

	// A standby that was behind when it was promoted is noticed.
	standby.Crash()
	primary.Admin("postgres", "ALTER SYSTEM RESET synchronous_standby_names")
	primary.Admin("postgres", "SELECT pg_reload_conf()")
	require.NoError(t, put(s, "lost"))
	primary.Crash()
	standby.Restart()
	standby.Promote()
	err := put(s, "on top of what is lost")
	assert.ErrorIs(t, err, store.ErrFenced)
	assert.ErrorContains(t, err, "has lost commits")
	require.NoError(t, s.Close())
	assert.Equal(t, "on one", get(t, open(t, quickURL("w", standby.Addr))))

	full := open(t, quickURL("full", standby.Addr))
	standby.Admin("game", `CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
		CREATE TRIGGER no_room BEFORE INSERT ON hinterland_entries EXECUTE FUNCTION refuse()`)
	assert.ErrorIs(t, put(full, "v"), store.ErrFull)

	standby.Admin("game", "INSERT INTO hinterland_schema VALUES (1000)")
	_, err = postgres.OpenStandby(t.Context(), quickURL("w", standby.Addr), "", nil)
	assert.ErrorIs(t, err, postgres.ErrNewer)
}

// One server's refusal is no reason to give up on another that has yet to be promoted.
func TestAStandbyWaitsForADatabaseToBePromoted(t *testing.T) {
	t.Parallel()
	refusing := pgtest.Start(t)
	replica := refusing.Standby(false)
	replica.Crash()
	refusing.Admin("postgres", "ALTER ROLE game NOLOGIN") // which also keeps the change from the replica
	replica.Restart()

	var promote sync.Once
	s, err := postgres.OpenStandby(t.Context(), quickURL("w", replica.Addr, refusing.Addr), "", func(error) { promote.Do(replica.Promote) })
	require.NoError(t, err)
	defer s.Close()
	assert.NoError(t, put(s, "v"))
}
