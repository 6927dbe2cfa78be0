//go:build !js

package webrtc

import (
	"testing"

	pion "github.com/pion/webrtc/v4"
	"github.com/stretchr/testify/assert"
)

func TestARelayCandidateHidesThePlayersOwnAddress(t *testing.T) {
	text := candidateText(pion.ICECandidate{
		Typ: pion.ICECandidateTypeRelay, Protocol: pion.ICEProtocolUDP, Component: 1,
		Address: "192.0.2.1", Port: 50000, RelatedAddress: "203.0.113.7", RelatedPort: 40000,
	})
	assert.Contains(t, text, "192.0.2.1 50000 typ relay")
	assert.NotContains(t, text, "203.0.113.7")
}
