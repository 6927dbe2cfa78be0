package postgres_test

import (
	"bytes"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

const cancelRequest = "\x00\x00\x00\x10\x04\xd2\x16\x2e"

// proxy stands between a store and its server, to make the network fail.
type proxy struct {
	addr string

	mu      sync.Mutex
	changed *sync.Cond
	links   []*proxied
	// trap is called with each piece that a client sends, while the proxy is locked.
	trap   func(l *proxied, piece []byte)
	frozen bool
}

// proxied is one connection.
type proxied struct {
	client, server net.Conn
	held           bool // what its client sends is kept back
	mute           bool // the server's next answer is lost, and the connection with it
}

func newProxy(t *testing.T, server string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	p := &proxy{addr: listener.Addr().String()}
	p.changed = sync.NewCond(&p.mu)
	t.Cleanup(func() {
		_ = listener.Close()
		p.thaw()
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.serve(client, server)
		}
	}()
	return p
}

func (p *proxy) serve(client net.Conn, addr string) {
	defer client.Close()
	server, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	defer server.Close()
	l := &proxied{client: client, server: server}
	p.change(func() { p.links = append(p.links, l) })
	go func() {
		_, _ = io.Copy(writerFunc(func(piece []byte) (int, error) {
			var mute bool
			p.change(func() { mute = l.mute })
			if mute {
				return 0, client.Close()
			}
			return client.Write(piece)
		}), server)
		_ = client.Close()
	}()
	_, _ = io.Copy(writerFunc(func(piece []byte) (int, error) {
		if bytes.HasPrefix(piece, []byte(cancelRequest)) { // as a broken network would not carry it
			return 0, io.EOF
		}
		p.change(func() {
			if p.trap != nil {
				p.trap(l, piece)
			}
			for p.frozen || l.held {
				p.changed.Wait()
			}
		})
		return server.Write(piece)
	}), client)
}

func (p *proxy) change(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
	p.changed.Broadcast()
}

func (p *proxy) thaw() {
	p.change(func() {
		p.frozen = false
		for _, l := range p.links {
			l.held = false
		}
	})
}

// once sets a trap for the first piece that has some text, and returns a channel that closes when it is sprung.
func (p *proxy) once(text string, spring func(l *proxied, piece []byte)) <-chan struct{} {
	sprung := make(chan struct{})
	p.change(func() {
		p.trap = func(l *proxied, piece []byte) {
			if bytes.Contains(piece, []byte(text)) {
				p.trap = nil
				spring(l, piece)
				close(sprung)
			}
		}
	})
	return sprung
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }
