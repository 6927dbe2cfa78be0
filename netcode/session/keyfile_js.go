package session

import (
	"fmt"

	"github.com/hinterland/hinterland/internal/browser"
)

// LoadKey returns the key that the browser keeps for this site under a name, and makes one if
// there is none. A damaged one is an error and is left as it is, because a new key would be a new player.
func LoadKey(path string) (key Key, err error) {
	fresh, _ := NewKey().MarshalText() // only the zero Key fails
	kept, err := browser.Secret(path, string(fresh))
	if err == nil {
		err = key.UnmarshalText([]byte(kept))
	}
	if err != nil {
		return Key{}, fmt.Errorf("key %q: %w", path, err)
	}
	return key, nil
}
