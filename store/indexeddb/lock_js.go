package indexeddb

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
	"time"

	"github.com/hinterland/hinterland/internal/browser"
	"github.com/hinterland/hinterland/store"
)

// A page that has just been reloaded is given about a second to let go.
const lockTries, lockPause = 6, 200 * time.Millisecond

// lock takes a profile's Web Lock, which the browser releases if the tab dies.
func lock(ctx context.Context, name string) (unlock func(), err error) {
	locks := js.Global().Get("navigator").Get("locks")
	if !locks.Truthy() {
		return nil, errors.New("a browser can save only on a page that comes over HTTPS, or from localhost")
	}
	for try := 1; ctx.Err() == nil; try++ {
		if unlock, err = tryLock(locks, namePrefix+name); try == lockTries || !errors.Is(err, store.ErrLocked) {
			return unlock, err
		}
		time.Sleep(lockPause)
	}
	return nil, ctx.Err()
}

func tryLock(locks js.Value, name string) (unlock func(), err error) {
	// The lock is held until the promise that the callback returns is resolved.
	held := js.Global().Get("Promise").Call("withResolvers")
	outcome := make(chan error, 2)
	answered := js.FuncOf(func(_ js.Value, granted []js.Value) any {
		if !granted[0].Truthy() {
			outcome <- fmt.Errorf("%w; close the other tab that has it open", store.ErrLocked)
			return nil
		}
		outcome <- nil
		return held.Get("promise")
	})
	defer answered.Release()
	go func() {
		_, err := browser.Await(context.Background(), locks, "request", name, map[string]any{"ifAvailable": true}, answered)
		outcome <- err
	}()
	if err := <-outcome; err != nil {
		return nil, err
	}
	return func() { held.Call("resolve") }, nil
}
