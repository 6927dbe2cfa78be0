package page

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
	"time"

	"github.com/hinterland/hinterland/internal/browser"
)

const maxUpload = 512 << 20

func blobURL(content js.Value, mediaType string) (url js.Value, revoke func()) {
	blob := js.Global().Get("Blob").New([]any{content}, map[string]any{"type": mediaType})
	url = js.Global().Get("URL").Call("createObjectURL", blob)
	return url, func() { js.Global().Get("URL").Call("revokeObjectURL", url) }
}

func element(tag string) js.Value { return js.Global().Get("document").Call("createElement", tag) }

func download(name string, data []byte) error {
	return browser.Try(func() {
		url, revoke := blobURL(browser.Array(data), "application/octet-stream")
		time.AfterFunc(time.Minute, revoke) // nothing says when the browser has read it
		link := element("a")
		link.Set("href", url)
		link.Set("download", name)
		link.Call("click")
	})
}

func upload(ctx context.Context) (name string, data []byte, err error) {
	// Otherwise the browser would ignore the click, and send no event to end the wait.
	if player := js.Global().Get("navigator").Get("userActivation"); player.Truthy() && !player.Get("isActive").Bool() {
		return "", nil, errors.New("a browser asks for a file only just after a click, a tap or a key")
	}
	chooser := element("input")
	chooser.Set("type", "file")
	chooser.Set("hidden", true)
	js.Global().Get("document").Get("body").Call("append", chooser) // Safari ignores one that is not in the page
	defer chooser.Call("remove")
	asking, answered := context.WithCancel(ctx)
	defer answered()
	defer browser.On(chooser, "change", func(js.Value) { answered() })()
	defer browser.On(chooser, "cancel", func(js.Value) { answered() })()
	chooser.Call("click")
	<-asking.Done()

	file := chooser.Get("files").Index(0)
	if !file.Truthy() {
		return "", nil, asking.Err()
	}
	name = file.Get("name").String()
	if size := file.Get("size").Float(); size > maxUpload {
		return name, nil, fmt.Errorf("%.200q has %.0f MiB, and the limit is %d", name, size/(1<<20), maxUpload>>20)
	}
	buffer, err := browser.Await(ctx, file, "arrayBuffer")
	if err != nil {
		return name, nil, fmt.Errorf("read %.200q: %w", name, err)
	}
	return name, browser.Bytes(buffer), nil
}

type document struct{ js.Value }

func newDocument() visibility { return document{js.Global().Get("document")} }

func (d document) hidden() bool { return d.Get("hidden").Bool() }

// watch also hears of a page that is closed or reloaded, which is hidden first.
func (d document) watch(changed func()) (stop func()) {
	return browser.On(d.Value, "visibilitychange", func(js.Value) { changed() })
}

// keepAwake starts a worker, whose timers are not slowed. Any message from it runs Go's scheduler.
func (document) keepAwake() (stop func()) {
	url, revoke := blobURL(js.ValueOf("setInterval(() => postMessage(0), 8)"), "text/javascript")
	var worker js.Value
	if browser.Try(func() { worker = js.Global().Get("Worker").New(url) }) != nil {
		return revoke // the site forbids it, so the others will find this peer busy
	}
	unlisten := browser.On(worker, "message", func(js.Value) {})
	return func() {
		worker.Call("terminate")
		unlisten()
		revoke()
	}
}
