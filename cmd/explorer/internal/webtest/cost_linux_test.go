//go:build browser

package webtest

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window"
)

// scriptTime returns the milliseconds of processor time that the page's scripts have had.
func (b *tab) scriptTime() float64 {
	result, err := chromedp.Call(b.ctx, performance.GetMetrics, cdp.Empty{})
	require.NoError(b.t, err)
	for _, m := range result.Metrics {
		if m.Name == "ScriptDuration" {
			return m.Value * 1000
		}
	}
	require.FailNow(b.t, "the browser does not measure scripts")
	return 0
}

// TestCost prints the figures in docs/web.md, and asserts nothing of them. `.ci/run webcost` runs it.
func TestCost(t *testing.T) {
	url, b := serve(t, built(t, "site")), launch(t, t.TempDir())
	measure := func() { call(b, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"}) }
	sample := func(what string) {
		time.Sleep(10 * time.Second) // for loading to end
		count := func() (ms, ticks, frames float64) {
			frames, _ = strconv.ParseFloat(b.eval("drawn"), 64)
			return b.scriptTime(), float64(b.awaitStatus("a status", func(window.Status) bool { return true }).Tick), frames
		}
		ms0, ticks0, frames0 := count()
		time.Sleep(20 * time.Second)
		ms, ticks, frames := count()
		t.Logf("%s: %.0f ms for %.0f ticks and %.0f frames", what, ms-ms0, ticks-ticks0, frames-frames0)
	}
	b.open(url)
	measure()
	b.awaitPlay()
	b.eval("window.drawn = 0, (function count() { drawn++; requestAnimationFrame(count) })()")
	sample("in town")

	b.open(url + "#tour=5&profile=tour")
	measure()
	b.awaitText("#notice", "violations")
	var stops, ticks int
	_, err := fmt.Sscanf(b.text("#notice"), "%d stops and %d ticks", &stops, &ticks)
	require.NoError(t, err)
	t.Logf("the tour, with no drawing: %.0f ms for %d ticks", b.scriptTime(), ticks)
}
