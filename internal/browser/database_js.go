package browser

import (
	"errors"
	"io/fs"
	"syscall/js"
)

// Database is a connection to an IndexedDB database. Its calls cannot be cancelled.
type Database struct{ js.Value }

// ErrNoStorage is a page that the browser's settings keep from IndexedDB or Web Locks.
var ErrNoStorage = errors.New("this browser does not let the page keep data; allow cookies and site data for it in the browser's settings")

// Factory returns the page's indexedDB.
func Factory() (factory js.Value, err error) {
	err = Try(func() { factory = js.Global().Get("Reflect").Call("get", js.Global(), "indexedDB") })
	if err != nil || !factory.Truthy() {
		return factory, errors.Join(ErrNoStorage, err)
	}
	return factory, nil
}

// OpenDatabase opens a database. If there is none it makes one with the given
// object stores, or if none are given fails with fs.ErrNotExist.
func OpenDatabase(name string, create ...string) (Database, error) {
	factory, err := Factory()
	if err != nil {
		return Database{}, err
	}
	var request js.Value
	if err := Try(func() { request = factory.Call("open", name, 1) }); err != nil {
		return Database{}, err
	}
	missing := false
	defer On(request, "upgradeneeded", func(js.Value) {
		for _, table := range create {
			request.Get("result").Call("createObjectStore", table)
		}
		if len(create) == 0 {
			missing = true
			request.Get("transaction").Call("abort")
		}
	})()
	err = finish(request, "success", "error")
	switch {
	case missing:
		return Database{}, fs.ErrNotExist
	case err != nil:
		return Database{}, err
	}
	return Database{request.Get("result")}, nil
}

// DeleteDatabase removes a database, once nobody has it open.
func DeleteDatabase(name string) error {
	factory, err := Factory()
	if err != nil {
		return err
	}
	return finish(factory.Call("deleteDatabase", name), "success", "error")
}

// finish waits for a request or a transaction to end with one of two events.
func finish(target js.Value, success, failure string) error {
	done := make(chan error, 1)
	defer On(target, success, func(js.Value) { done <- nil })()
	defer On(target, failure, func(js.Value) { done <- errorOf(target.Get("error")) })()
	return <-done
}

// View makes requests in one read-only transaction, and waits until they have their results.
func (db Database) View(table string, request func(table js.Value)) error {
	var tx js.Value
	if err := Try(func() {
		tx = db.Call("transaction", table, "readonly")
		request(tx.Call("objectStore", table))
	}); err != nil {
		return err
	}
	return finish(tx, "complete", "abort")
}

// Update makes requests in one transaction, and waits until all or none are on the disk.
func (db Database) Update(request func(tx js.Value)) error {
	var tx js.Value
	if err := Try(func() {
		tx = db.Call("transaction", db.Get("objectStoreNames"), "readwrite", map[string]any{"durability": "strict"})
	}); err != nil {
		return err
	}
	if err := Try(func() { request(tx) }); err != nil {
		_ = Try(func() { tx.Call("abort") }) // it throws only if it has been aborted already
		return err
	}
	tx.Call("commit") // or a page that is closing would take the transaction with it
	return finish(tx, "complete", "abort")
}

// Close ends the connection, once its transactions have.
func (db Database) Close() { db.Call("close") }

// Secret returns the text that the site keeps under a name, or "". If there is none and
// fresh is not empty, it keeps that. Of two tabs that race, the first wins.
func Secret(name, fresh string) (string, error) {
	const table = "secrets"
	db, err := OpenDatabase("hinterland secrets", table)
	if err != nil {
		return "", err
	}
	defer db.Close()
	// This fails if there is one already, and after an explicit commit Chromium may give that no better name than UnknownError.
	var errAdd error
	if fresh != "" {
		errAdd = db.Update(func(tx js.Value) { tx.Call("objectStore", table).Call("add", fresh, name) })
	}
	var kept js.Value
	if err := db.View(table, func(t js.Value) { kept = t.Call("get", name) }); err != nil || kept.Get("result").IsUndefined() {
		return "", errors.Join(errAdd, err)
	}
	return kept.Get("result").String(), nil
}
