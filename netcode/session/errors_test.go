package session

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hinterland/hinterland/netcode/transport"
)

func TestTheReasonsOfProtocolOneAreStillUnderstood(t *testing.T) {
	for text, want := range map[string]error{
		"wrong join code":                        ErrCode,
		"different protocol version":             ErrProtocol,
		"different game version":                 ErrVersion,
		"different session":                      ErrSession,
		"the peer has the same key":              ErrSameKey,
		"refused by the game":                    ErrVetoed,
		"session is full":                        ErrFull,
		"removed by the host":                    ErrKicked,
		"the same key has joined from elsewhere": ErrReplaced,
		"left the session":                       ErrLeft,
		"try again":                              ErrBusy,
		"link is not needed":                     errDone,
		"moved to another parent":                errMoved,
		"peer sent malformed data":               transport.ErrMalformed,
		"peer stopped answering":                 transport.ErrTimeout,
	} {
		assert.ErrorIs(t, parseReason(text), want)
		assert.ErrorIs(t, parseReason(text+": and more"), want)
	}
}
