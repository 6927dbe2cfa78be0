package postgres

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/hinterland/hinterland/store"
)

// ErrNewer is a database whose tables are of a later version than this build knows.
var ErrNewer = errors.New("the database's tables were made by a newer version of Hinterland")

var (
	errReplaced   = fmt.Errorf("%w: another has taken over", store.ErrFenced)
	errRolledBack = fmt.Errorf("%w: the database has lost commits that it had acknowledged", store.ErrFenced)
)

type noWorldError struct{}

func (noWorldError) Error() string { return "the database has no such world" }
func (noWorldError) Unwrap() error { return fs.ErrNotExist }

// The SQLSTATE codes that matter here. The first two are raised by hinterland_fence.
const (
	codeReplaced    = "HL001"
	codeRolledBack  = "HL002"
	codeReadOnly    = "25006"
	codeDiskFull    = "53100"
	codeLockTimeout = "55P03"
	codeBadData     = "XX001"
	codeBadIndex    = "XX002"
)

// codeOf returns "" unless err is the server's answer.
func codeOf(err error) string {
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
		return answer.Code
	}
	return ""
}

// translate gives an error from the server its meaning in package store.
func translate(err error) error {
	switch codeOf(err) {
	case codeReplaced:
		return errReplaced
	case codeRolledBack:
		return errRolledBack
	case codeDiskFull:
		return fmt.Errorf("%w: %w", store.ErrFull, err)
	case codeBadData, codeBadIndex:
		return fmt.Errorf("%w: %w", store.ErrDamaged, err)
	}
	return err
}

// final marks an error that repeating the call cannot mend.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// passing reports whether a call that has failed is worth repeating: the connection has broken, the server
// is starting, stopping, crowded or no longer the primary, or the transaction has met another.
func passing(err error) bool {
	if _, is := errors.AsType[final](err); is || errors.Is(err, store.ErrClosed) {
		return false
	}
	// Pgx joins the errors of all its tries. After finding a standby it tries that again without TLS, which may be refused.
	if errors.Is(err, pgconn.ErrReadOnlyConnection) {
		return true
	}
	code := codeOf(err)
	return code == "" || slices.ContainsFunc([]string{"08", "57P", "53300", codeReadOnly, "40", codeLockTimeout}, func(class string) bool {
		return strings.HasPrefix(code, class)
	})
}
