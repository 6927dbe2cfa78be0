package disk

import (
	"errors"
	"io/fs"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/hinterland/hinterland/store"
)

func TestAFileInUseIsWaitedForAndThenCalledLocked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		errBusy := errors.New("sharing violation")
		after := func(refusals int, last error) error {
			return retry(retryFor, func(err error) bool { return errors.Is(err, errBusy) }, func() error {
				refusals--
				if refusals >= 0 {
					return errBusy
				}
				return last
			})
		}
		assert.NoError(t, after(5, nil))
		assert.Equal(t, fs.ErrNotExist, after(1, fs.ErrNotExist))
		assert.ErrorIs(t, after(1000, nil), store.ErrLocked)
		assert.ErrorIs(t, after(1000, nil), errBusy)
	})
}
