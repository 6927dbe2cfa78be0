package webrtc

import (
	"context"
	"fmt"
	"net/url"
	"syscall/js"
	"time"

	"github.com/coder/websocket"

	"github.com/hinterland/hinterland/internal/browser"
	"github.com/hinterland/hinterland/netcode/internal/signal"
	"github.com/hinterland/hinterland/netcode/transport"
)

type conn struct {
	pc        js.Value
	channels  [2]js.Value
	listeners []func() // each stops one
}

func checkPlatform(rendezvous *url.URL) error {
	page := js.Global()
	switch {
	case !page.Get("RTCPeerConnection").Truthy():
		return errNoWebRTC
	case page.Get("location").Get("protocol").String() == "https:" && rendezvous.Scheme != "wss" && !isLoopback(rendezvous):
		return fmt.Errorf("a page that came over HTTPS can use only an https rendezvous, and %.300q is not one", rendezvous.Host)
	}
	return nil
}

// hangUp has the rendezvous close a socket. CloseNow would leave it open, since a browser refuses its status code.
// Close would wait holding a lock that the socket's error callback needs, which can freeze the page.
func hangUp(socket *websocket.Conn) {
	_ = signal.Write(context.Background(), socket, signal.Message{Kind: signal.Refuse, Reason: signal.Declined}) // it may be closed already
}

func newConn(o connOptions) (*conn, error) {
	servers := []any{}
	for _, s := range o.servers {
		servers = append(servers, map[string]any{"urls": s.URL, "username": s.Username, "credential": s.Password})
	}
	cfg := map[string]any{"iceServers": servers}
	if o.relayOnly {
		cfg["iceTransportPolicy"] = "relay"
	}
	c := &conn{}
	if err := browser.Try(func() { c.pc = js.Global().Get("RTCPeerConnection").New(cfg) }); err != nil {
		return nil, err
	}
	on := func(target js.Value, event string, handle func(js.Value)) {
		c.listeners = append(c.listeners, browser.On(target, event, handle))
	}
	for _, how := range []transport.Delivery{transport.Reliable, transport.Unreliable} {
		init := map[string]any{"negotiated": true, "id": int(how)}
		if how == transport.Unreliable {
			init["ordered"], init["maxRetransmits"] = false, 0
		}
		c.channels[how] = c.pc.Call("createDataChannel", "", init)
		c.channels[how].Set("binaryType", "arraybuffer")
		on(c.channels[how], "message", func(event js.Value) {
			var data []byte // text stays empty, which is malformed; as a length, it could ask for any amount of memory
			if buffer := event.Get("data"); buffer.Type() == js.TypeObject {
				data = browser.Bytes(buffer)
			}
			o.onData(how, data)
		})
	}
	on(c.channels[transport.Reliable], "open", func(js.Value) { o.onOpen() })
	on(c.channels[transport.Reliable], "close", func(js.Value) { o.onClose() })
	on(c.pc, "icecandidate", func(event js.Value) {
		if found := event.Get("candidate"); found.Truthy() && found.Get("candidate").Truthy() {
			o.onCandidate(found.Get("candidate").String())
		}
	})
	on(c.pc, "connectionstatechange", func(js.Value) {
		if c.pc.Get("connectionState").String() == "failed" {
			o.onClose()
		}
	})
	return c, nil
}

// describe returns this end's SDP, and starts looking for candidates.
func (c *conn) describe(ctx context.Context, _ sdpType) (sdp string, err error) {
	if _, err := browser.Await(ctx, c.pc, "setLocalDescription"); err != nil {
		return "", err
	}
	return c.pc.Get("localDescription").Get("sdp").String(), nil
}

func (c *conn) accept(ctx context.Context, kind sdpType, sdp string) error {
	_, err := browser.Await(ctx, c.pc, "setRemoteDescription", map[string]any{"type": string(kind), "sdp": sdp})
	return err
}

func (c *conn) addCandidate(ctx context.Context, candidate string) error {
	_, err := browser.Await(ctx, c.pc, "addIceCandidate", map[string]any{"candidate": candidate, "sdpMLineIndex": 0})
	return err
}

func (c *conn) send(how transport.Delivery, data []byte) error {
	return browser.Try(func() { c.channels[how].Call("send", browser.Array(data)) })
}

func (c *conn) buffered(how transport.Delivery) int {
	return c.channels[how].Get("bufferedAmount").Int()
}

func (c *conn) stats(ctx context.Context) (pathStats, bool) {
	report, err := browser.Await(ctx, c.pc, "getStats")
	if err != nil {
		return pathStats{}, false
	}
	pair := selectedPair(report)
	if !pair.Truthy() {
		return pathStats{}, false
	}
	number := func(field string) float64 {
		if value := pair.Get(field); value.Truthy() {
			return value.Float()
		}
		return 0
	}
	isRelay := func(end string) bool {
		candidate := report.Call("get", pair.Get(end))
		return candidate.Truthy() && candidate.Get("candidateType").String() == "relay"
	}
	return pathStats{
		rtt: time.Duration(number("currentRoundTripTime") * float64(time.Second)), received: uint64(number("bytesReceived")),
		relayed: isRelay("localCandidateId") || isRelay("remoteCandidateId"),
	}, true
}

// selectedPair returns the stats of the candidates in use. Firefox marks them, and the others name them.
func selectedPair(report js.Value) js.Value {
	rows := js.Global().Get("Array").Call("from", report.Call("values"))
	for i := range rows.Length() {
		row := rows.Index(i)
		if id := row.Get("selectedCandidatePairId"); id.Truthy() {
			return report.Call("get", id)
		}
		if row.Get("selected").Truthy() {
			return row
		}
	}
	return js.Undefined()
}

func (c *conn) close() {
	for _, stop := range c.listeners {
		stop()
	}
	c.pc.Call("close")
}
