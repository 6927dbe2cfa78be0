package browser

import (
	"context"
	"fmt"
	"syscall/js"
)

// Error is a JavaScript exception.
type Error struct{ Name, Message string }

func (e *Error) Error() string { return e.Name + ": " + e.Message }

func errorOf(thrown js.Value) error {
	if thrown.Type() != js.TypeObject {
		return &Error{"Error", js.Global().Call("String", thrown).String()}
	}
	return &Error{thrown.Get("name").String(), thrown.Get("message").String()}
}

// Try calls f, and returns the exception that JavaScript throws within it.
func Try(f func()) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case js.Error:
			err = errorOf(p.Value)
		default:
			panic(p)
		}
	}()
	f()
	return nil
}

// Await calls a method that returns a promise, and blocks until that settles. Like all
// that blocks, it needs a goroutine other than that of a callback from JavaScript.
func Await(ctx context.Context, on js.Value, method string, args ...any) (js.Value, error) {
	type outcome struct {
		value js.Value
		err   error
	}
	var promise js.Value
	if err := Try(func() { promise = on.Call(method, args...) }); err != nil {
		return js.Undefined(), fmt.Errorf("%s: %w", method, err)
	}
	done := make(chan outcome, 1)
	var resolved, rejected js.Func
	settle := func(o outcome) any {
		resolved.Release()
		rejected.Release()
		done <- o
		return nil
	}
	resolved = js.FuncOf(func(_ js.Value, args []js.Value) any { return settle(outcome{value: args[0]}) })
	rejected = js.FuncOf(func(_ js.Value, args []js.Value) any { return settle(outcome{err: errorOf(args[0])}) })
	promise.Call("then", resolved, rejected)
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		return js.Undefined(), ctx.Err()
	}
}

// On calls handle for each event of a type, until stop is called. Handle must not block.
func On(target js.Value, event string, handle func(event js.Value)) (stop func()) {
	f := js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	target.Call("addEventListener", event, f)
	return func() {
		target.Call("removeEventListener", event, f)
		f.Release()
	}
}

// Array copies bytes to a new Uint8Array.
func Array(b []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(b))
	js.CopyBytesToJS(array, b)
	return array
}

// Bytes copies an ArrayBuffer. The result is never nil.
func Bytes(buffer js.Value) []byte {
	array := js.Global().Get("Uint8Array").New(buffer)
	b := make([]byte, array.Length())
	js.CopyBytesToGo(b, array)
	return b
}
