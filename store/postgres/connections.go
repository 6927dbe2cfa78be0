package postgres

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hinterland/hinterland/store"
)

// connections are those to one database. A server that has vanished closes none of its own, so
// they can all be cut at once, which ends the calls that wait on them. They are then made afresh.
type connections struct {
	config *pgxpool.Config

	mu      sync.Mutex
	current *pools // nil until needed
	closed  bool
	closing sync.WaitGroup
}

// pools keep a connection apart for the heartbeat, which must not wait behind other work.
type pools struct {
	work, heartbeat *pgxpool.Pool
	cut             context.CancelFunc
}

// warning is the key in a connection's CustomData of the last warning from its server.
const warning = "warning"

func (c *connections) get() (*pools, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, store.ErrClosed
	}
	if c.current != nil {
		return c.current, nil
	}
	alive, cut := context.WithCancel(context.Background())
	config := c.config.Copy()
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false } // a call that fails is repeated
	config.ConnConfig.DialFunc = dialWhile(alive)
	config.ConnConfig.OnNotice = func(conn *pgconn.PgConn, n *pgconn.Notice) {
		if n.SeverityUnlocalized == "WARNING" {
			conn.CustomData()[warning] = n
		}
	}
	single := config.Copy()
	single.MaxConns, single.MinConns, single.MinIdleConns = 1, 0, 0
	single.MaxConnLifetime = 0 // making another can take longer than a takeover, if the URL's first server is down
	p := &pools{cut: cut}
	var err error
	if p.work, err = pgxpool.NewWithConfig(alive, config); err != nil {
		cut()
		return nil, err
	}
	if p.heartbeat, err = pgxpool.NewWithConfig(alive, single); err != nil {
		cut()
		p.work.Close()
		return nil, err
	}
	c.current = p
	return p, nil
}

// drop cuts p's connections, unless that has been done.
func (c *connections) drop(p *pools) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == p {
		c.current = nil
		p.cut()
		c.closing.Go(p.close)
	}
}

func (p *pools) close() {
	p.work.Close()
	p.heartbeat.Close()
}

// close gives the connections a moment to say goodbye, and waits for the calls that use them.
func (c *connections) close() {
	c.mu.Lock()
	p := c.current
	c.current, c.closed = nil, true
	c.mu.Unlock()
	if p != nil {
		impatience := time.AfterFunc(time.Second, p.cut)
		p.close()
		impatience.Stop()
		p.cut()
	}
	c.closing.Wait()
}

// dialWhile makes sockets that close when alive ends.
func dialWhile(alive context.Context) pgconn.DialFunc {
	dialer := net.Dialer{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 2 * time.Second, Count: 5}}
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(alive, cancel)()
		conn, err := dialer.DialContext(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		return socket{conn, context.AfterFunc(alive, func() { _ = conn.Close() })}, nil
	}
}

type socket struct {
	net.Conn
	forget func() bool
}

func (s socket) Close() error {
	s.forget()
	return s.Conn.Close()
}
