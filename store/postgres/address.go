package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const maxWorldName = 256

// address is a parsed URL.
type address struct {
	config   *pgxpool.Config
	world    string
	takeover time.Duration
}

// IsURL reports whether text is meant as the URL of a database, though it may be a malformed one.
func IsURL(text string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(strings.TrimSpace(text)), ":")
	return found && (scheme == "postgres" || scheme == "postgresql")
}

// Describe returns a URL in a form that is safe to show: its user, first server, database and world.
func Describe(url string) (string, error) {
	a, err := parse(url)
	if err != nil {
		return "", err
	}
	return a.String(), nil
}

func (a address) String() string {
	c := a.config.ConnConfig
	server := net.JoinHostPort(url.PathEscape(c.Host), fmt.Sprint(c.Port))
	return fmt.Sprintf("postgres://%s@%s/%s?world=%s", url.PathEscape(c.User), server, url.PathEscape(cmp.Or(c.Database, c.User)), url.PathEscape(a.world))
}

// parse quotes nothing that could be part of a password.
func parse(text string) (a address, err error) {
	if err := checkForm(text); err != nil {
		return a, fmt.Errorf("the database's URL %w", err)
	}
	if a.config, err = pgxpool.ParseConfig(text); err != nil {
		return a, fmt.Errorf("the database's URL or a PG variable is wrong: %s", safeReason(err))
	}
	c := a.config.ConnConfig
	take := func(name, otherwise string) string {
		value, given := c.RuntimeParams[name]
		delete(c.RuntimeParams, name)
		if !given {
			return otherwise
		}
		return value
	}
	a.world = take("world", "default")
	if a.world == "" || len(a.world) > maxWorldName || !utf8.ValidString(a.world) || strings.ContainsFunc(a.world, unicode.IsControl) {
		return a, fmt.Errorf("the world in the database's URL must be from 1 to %d bytes of printable text", maxWorldName)
	}
	a.takeover, err = time.ParseDuration(take("takeover", "3s"))
	if err != nil || a.takeover < time.Second || a.takeover > time.Hour {
		return a, errors.New("the takeover in the database's URL must be a time from 1s to 1h")
	}
	c.RuntimeParams["application_name"] = take("application_name", "hinterland")
	c.ConnectTimeout = cmp.Or(c.ConnectTimeout, 2*time.Second)
	if !strings.Contains(text, "pool_max_conns=") {
		a.config.MaxConns = 8
	}
	return a, nil
}

// checkForm refuses a URL in which some of a password would be taken for a host or a database, which errors name.
func checkForm(text string) error {
	scheme, rest, _ := strings.Cut(text, "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return errors.New("must begin with postgres://")
	}
	login, after, found := strings.Cut(rest, "@")
	user, _, _ := strings.Cut(login, ":")
	if found && (strings.Contains(after, "@") || strings.Contains(login, "/") || strings.Contains(user, "?") || strings.Contains(login, "password=")) {
		return errors.New("has an @ out of place; within a password or a parameter, write @ as %40 and / as %2F")
	}
	return nil
}

// safeReason returns why pgx cannot parse a URL, without the parts of that which it quotes.
func safeReason(err error) string {
	failure, ok := errors.AsType[*pgconn.ParseConfigError](err)
	if !ok {
		return "it cannot be parsed"
	}
	failure.ConnString = ""
	_, reason, _ := strings.Cut(failure.Error(), ": ")
	if strings.HasPrefix(reason, "failed to configure TLS") || strings.HasPrefix(reason, "failed to read service") {
		return reason
	}
	reason, _, _ = strings.Cut(reason, " (")
	return reason
}
