// Package inspectcmd is the command line of package inspect.
package inspectcmd

import (
	"path/filepath"
	"strings"

	"github.com/hinterland/hinterland/store/bolt"
)

// DefaultProfile is the save slot that commands use when none is named.
const DefaultProfile = "default"

// ResolveProfile returns the file that a --profile flag means, which need not
// exist. A bare name is a slot in the game's save folder; anything with a
// separator or an extension is a path.
func ResolveProfile(game, nameOrPath string) (path string, err error) {
	if strings.ContainsAny(nameOrPath, "./"+string(filepath.Separator)) {
		return nameOrPath, nil
	}
	return bolt.ProfilePath(game, nameOrPath)
}
