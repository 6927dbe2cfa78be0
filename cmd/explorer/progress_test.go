package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hinterland/hinterland/world/coop"
)

func TestOnlyASlowTransferIsPrintedAndOnceASecond(t *testing.T) {
	var out strings.Builder
	var now time.Time
	report := printProgress(&out, func() time.Time { return now })
	for step := range int64(10) {
		now = now.Add(250 * time.Millisecond)
		report([]coop.Transfer{{Stage: coop.Uploading, Done: step * 1e6, Total: 18e6}})
	}
	report(nil)
	now = now.Add(time.Hour)
	report([]coop.Transfer{{Stage: coop.Copying}})
	assert.Equal(t, "Sending changes to the host: 4.0 of 18.0 MB\nSending changes to the host: 8.0 of 18.0 MB\n", out.String())
}
