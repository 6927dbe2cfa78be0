// Package pgtest runs PostgreSQL servers for tests, on loopback and in temporary folders.
package pgtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// Variable names the folder of PostgreSQL's programs. Without it, tests that need a server are skipped.
const Variable = "HINTERLAND_POSTGRES"

// Password is that of the user in every URL, so that tests can look for it where it should not be.
const Password = "hush-hush-7731"

// Server is a running cluster with a database, game, that belongs to an ordinary user of the same name.
type Server struct {
	Addr string
	t    testing.TB
	dir  string
}

// Start makes and starts a server, which ends with the test.
func Start(t testing.TB) *Server {
	t.Helper()
	s := newServer(t)
	s.run("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", "--username=postgres", "--auth-local=trust", "--auth-host=scram-sha-256", s.data())
	s.Restart()
	s.Admin("postgres", fmt.Sprintf("CREATE USER game REPLICATION PASSWORD '%s'", Password))
	s.Admin("postgres", "CREATE DATABASE game OWNER game")
	return s
}

func newServer(t testing.TB) *Server {
	t.Helper()
	if os.Getenv(Variable) == "" {
		t.Skipf("it needs PostgreSQL: run .ci/run postgres, or set %s to the folder that has initdb", Variable)
	}
	dir, err := os.MkdirTemp("", "pg") //nolint:usetesting // a test's own folder is private, and too long a name for a socket
	require.NoError(t, err)
	s := &Server{t: t, dir: dir}
	t.Cleanup(func() {
		_ = s.command("pg_ctl", "stop", "--mode=immediate", "-D", s.data()).Run() // it may have been stopped
		require.NoError(t, os.RemoveAll(dir))
	})
	if os.Geteuid() == 0 {
		require.NoError(t, exec.Command("chown", "postgres", dir).Run())
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s.Addr = free.Addr().String()
	require.NoError(t, free.Close())
	return s
}

func (s *Server) data() string { return filepath.Join(s.dir, "data") }
func (s *Server) port() string { return strings.TrimPrefix(s.Addr, "127.0.0.1:") }

// command runs one of PostgreSQL's programs, which refuse to be root.
func (s *Server) command(program string, args ...string) *exec.Cmd {
	args = append([]string{filepath.Join(os.Getenv(Variable), program)}, args...)
	if os.Geteuid() == 0 {
		args = append([]string{"setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"}, args...)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = s.dir
	return cmd
}

func (s *Server) run(program string, args ...string) {
	s.t.Helper()
	out, err := s.command(program, args...).CombinedOutput()
	log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
	require.NoError(s.t, err, "%s: %s%s", program, out, log)
}

// Restart starts a server that is not running.
func (s *Server) Restart() {
	s.t.Helper()
	options := fmt.Sprintf("-h 127.0.0.1 -p %s -k %s", s.port(), s.dir)
	s.run("pg_ctl", "start", "--wait", "-D", s.data(), "-l", filepath.Join(s.dir, "log"), "-o", options)
}

// Crash ends the server's processes with no checkpoint, so that it must recover from its log.
func (s *Server) Crash() {
	s.t.Helper()
	s.run("pg_ctl", "stop", "--mode=immediate", "-D", s.data())
}

// Standby starts a streaming copy of the server. If it is synchronous, the server's commits wait for it from now on.
func (s *Server) Standby(synchronous bool) *Server {
	s.t.Helper()
	standby := newServer(s.t)
	standby.run("pg_basebackup", "--no-sync", "--checkpoint=fast", "--write-recovery-conf", "-D", standby.data(), "-d", "postgres://game:"+Password+"@"+s.Addr)
	standby.Restart()
	if synchronous {
		s.Admin("postgres", "ALTER SYSTEM SET synchronous_standby_names = '*'")
		s.Admin("postgres", "SELECT pg_reload_conf()")
		s.Await("EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')")
	}
	return standby
}

// Promote makes a standby a primary.
func (s *Server) Promote() {
	s.t.Helper()
	s.run("pg_ctl", "promote", "--wait", "-D", s.data())
}

// Admin runs SQL as the superuser.
func (s *Server) Admin(database, sql string) {
	s.t.Helper()
	conn, err := pgx.Connect(context.Background(), fmt.Sprintf("host=%s port=%s user=postgres dbname=%s", s.dir, s.port(), database))
	require.NoError(s.t, err)
	defer conn.Close(context.Background())
	_, err = conn.Exec(context.Background(), sql)
	require.NoError(s.t, err)
}

// Await waits until a condition in SQL is true.
func (s *Server) Await(condition string) {
	s.t.Helper()
	s.Admin("game", fmt.Sprintf(`SET statement_timeout = '30s';
		DO $$ BEGIN WHILE NOT (%s) LOOP PERFORM pg_sleep(0.02), pg_stat_clear_snapshot(); END LOOP; END $$`, condition))
}

// URL names a world at some addresses.
func URL(world string, addrs ...string) string {
	return fmt.Sprintf("postgres://game:%s@%s/game?sslmode=disable&world=%s", Password, strings.Join(addrs, ","), world)
}
