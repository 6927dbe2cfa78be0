//go:build browser

package webtest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// testPage runs the test binary that its fragment names.
const testPage = `<!DOCTYPE html><pre id="out"></pre><p id="exit"></p><script src="wasm_exec.js"></script><script>
const go = new Go();
go.argv = ["test", "-test.v", "-test.run=^Test"];
go.exit = code => document.getElementById("exit").textContent = "exit " + code;
fs.writeSync = (fd, bytes) => (out.append(new TextDecoder().decode(bytes)), bytes.length);
WebAssembly.instantiateStreaming(fetch(location.hash.slice(1)), go.importObject).then(({instance}) => go.run(instance));
</script>`

// serve serves a folder and a rendezvous, and returns their URL.
func serve(t *testing.T, dir string, flags ...string) string {
	return explorer(t, nil, append([]string{"rendezvous", "--listen", "127.0.0.1:0", "--udp", "127.0.0.1:0", "--site", dir}, flags...)...).await(`at (\S+)\n`)
}

func TestBrowserPassesTheTestsOf(t *testing.T) {
	t.Parallel()
	dir := built(t, "tests")
	script, err := os.ReadFile(built(t, "site/wasm_exec.js"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "wasm_exec.js"), script, 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte(testPage), 0o644))
	for _, pkg := range []string{"indexeddb", "slots", "webrtc"} {
		t.Run(pkg, func(t *testing.T) {
			url, b := serve(t, dir, "--room-rate", "100000000"), launch(t, t.TempDir())
			b.do(chromedp.ExposeFunc("setQuota", func(_ context.Context, bytes float64) (bool, error) {
				params := storage.OverrideQuotaForOriginParams{Origin: url}
				if bytes > 0 {
					params.QuotaSize = &bytes
				}
				_, err := chromedp.Call(b.ctx, storage.OverrideQuotaForOrigin, params)
				return true, err
			}))
			b.open(url + "#" + pkg + ".test")
			defer func() {
				for line := range strings.Lines(b.text("#out")) {
					if !strings.HasPrefix(line, "===") {
						fmt.Fprint(t.Output(), line)
					}
				}
			}()
			b.awaitText("#exit", "exit")
			require.Equal(t, "exit 0", b.text("#exit"))
			require.Contains(t, b.text("#out"), "--- PASS")
			require.NotContains(t, b.text("#out"), "--- SKIP")
		})
	}
}
