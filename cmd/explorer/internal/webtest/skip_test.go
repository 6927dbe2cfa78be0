//go:build !(linux && browser)

package webtest

import "testing"

func TestBrowser(t *testing.T) {
	t.Skip("this needs Linux, Chromium and the build tag browser: run .ci/run browser")
}
