package session

import (
	"fmt"
	"maps"
	"net/netip"
	"time"
)

const (
	freeGuesses = 5               // wrong codes that one address may give at once
	guessEvery  = 2 * time.Second // and then one in this time
	maxGuessers = 1024            // addresses that are told apart; the rest share one allowance
)

var errThrottled = fmt.Errorf("%w: too many wrong join codes from this address", ErrBusy)

// throttle limits how fast those who dial us can try join codes. For each source it holds
// when its wrong guesses will be forgiven. One guesser therefore locks out nobody else.
type throttle map[string]time.Duration

func (t throttle) allows(addr string, now time.Duration) bool {
	return t[t.source(addr, now)]-now <= (freeGuesses-1)*guessEvery
}

func (t throttle) noteWrong(addr string, now time.Duration) {
	source := t.source(addr, now)
	t[source] = max(t[source], now) + guessEvery
}

// source names a machine: by its IP address, or for IPv6, where it can have any number, by its /64.
func (t throttle) source(addr string, now time.Duration) string {
	if at, err := netip.ParseAddrPort(addr); err == nil {
		ip := at.Addr().Unmap()
		addr = netip.PrefixFrom(ip, min(ip.BitLen(), 64)).Masked().String()
	}
	if len(t) >= maxGuessers {
		maps.DeleteFunc(t, func(_ string, forgivenAt time.Duration) bool { return forgivenAt <= now })
	}
	if _, known := t[addr]; !known && len(t) >= maxGuessers {
		return ""
	}
	return addr
}
