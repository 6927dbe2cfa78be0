package fault

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

type hurt struct{}

func (h hurt) Error() string { return "hurt" }

func TestARemoteErrorMatchesWhatTheOriginalDid(t *testing.T) {
	locked, full := errors.New("locked"), errors.New("full")
	targets := []error{locked, full, ErrNotLoaded, ErrStale, hurt{}}
	for _, original := range []error{
		locked,
		errors.New("unlocked"),
		errors.New("not loaded"),
		errors.New("hurt"),
		errors.New("the gate is " + locked.Error()),
		fmt.Errorf("the gate is %w", locked),
		errors.Join(fmt.Errorf("the crossbow is %w", ErrNotLoaded), hurt{}),
		fmt.Errorf("passed on: %w", ToRemote(full)),
	} {
		remote := ToRemote(original).Err()
		assert.EqualError(t, remote, original.Error())
		for _, target := range targets {
			assert.Equal(t, errors.Is(original, target), errors.Is(remote, target), "%q and %q", original, target)
		}
	}
	assert.NoError(t, ToRemote(nil).Err())
}
