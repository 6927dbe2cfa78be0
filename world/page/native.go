//go:build !js

package page

import (
	"context"
	"errors"
	"fmt"
)

var errNoBrowser = fmt.Errorf("%w outside a browser", errors.ErrUnsupported)

func download(string, []byte) error                  { return errNoBrowser }
func upload(context.Context) (string, []byte, error) { return "", nil, errNoBrowser }

// window is always in view.
type window struct{}

func newDocument() visibility { return window{} }

func (window) hidden() bool        { return false }
func (window) watch(func()) func() { return func() {} }
func (window) keepAwake() func()   { return func() {} }
