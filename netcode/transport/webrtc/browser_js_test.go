package webrtc_test

import (
	"syscall/js"
	"testing"
)

// rendezvousURL returns the page's own server, which is also a rendezvous.
func rendezvousURL(*testing.T) string { return js.Global().Get("location").Get("origin").String() }
