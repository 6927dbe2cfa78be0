package main

import (
	"context"
	"fmt"
	"regexp"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window/party"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt"
)

// This file has what differs between a profile in a file and one in a database.

// asStore keeps a nil pointer from becoming a Store that is not nil.
func asStore[S store.Store](s S, err error) (store.Store, error) {
	if err != nil {
		return nil, err
	}
	return s, nil
}

// profileName returns a file's path, or a URL without its password.
func profileName(saves store.Store) string {
	if file, ok := saves.(*bolt.Store); ok {
		return file.Path()
	}
	return fmt.Sprint(saves)
}

// loadIdentity returns the key that goes with a profile. Whoever can write to a database plays as its world's founder.
func loadIdentity(saves store.Store, create bool) (party.Identity, error) {
	if fenced, ok := saves.(store.Fenced); ok {
		return party.Identity{Key: session.KeyFrom(fenced.Identity().Secret), New: true}, nil
	}
	return party.LoadIdentity(profileName(saves), create)
}

// keyName says where that key is.
func keyName(saves store.Store) string {
	if _, ok := saves.(store.Fenced); ok {
		return "that of " + profileName(saves)
	}
	return profileName(saves) + ".key"
}

func damageOf(saves store.Store) error {
	if file, ok := saves.(*bolt.Store); ok {
		return file.Damage()
	}
	return nil
}

// backupOf returns a coop.Options.Backup. A world in a database is never merged, and needs none.
func backupOf(saves store.Store) func(context.Context) error {
	if file, ok := saves.(*bolt.Store); ok {
		return func(ctx context.Context) error { return file.CopyTo(ctx, file.Path()+".bak", nil) }
	}
	return nil
}

// keepingFence returns a wrapper of saves, which is a store.Fenced if saves is.
func keepingFence(saves, wrapper store.Store) store.Store {
	fenced, ok := saves.(store.Fenced)
	if !ok {
		return wrapper
	}
	type beneath struct{ store.Fenced } // so that the wrapper's methods come first
	return struct {
		store.Store
		beneath
	}{wrapper, beneath{fenced}}
}

var passwords = regexp.MustCompile(`(?i)(postgres(?:ql)?:/+[^:@/\s]*:).*(@)|(password=)[^&\s"]*`)

// withoutPasswords is for errors that quote a URL which was given in the wrong place, such as an unknown command.
func withoutPasswords(text string) string {
	return passwords.ReplaceAllString(text, "${1}${3}xxxxx${2}")
}
