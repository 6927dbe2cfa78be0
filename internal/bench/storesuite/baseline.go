package storesuite

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/vmihailenco/msgpack/v5"
	"go.etcd.io/bbolt"
)

// plainItem is what one would save first: a struct, through reflection.
type plainItem struct {
	ID         [16]byte
	Name, Kind string
	X, Y       float64
	Health     health
	Brain      brain
}

const groupsPerCommit = 50

func bucketName(group int) []byte { return fmt.Appendf(nil, "group-%d", group) }

// runBaseline saves and loads the items with a bucket for each group and a key for each item.
func runBaseline(path string, groups [][]plainItem) (r result, err error) {
	db, err := bbolt.Open(path, 0o600, nil)
	if err != nil {
		return r, err
	}
	runtime.GC()
	start, next := time.Now(), 0
	for some := range slices.Chunk(groups, groupsPerCommit) {
		if err := db.Update(func(tx *bbolt.Tx) error { return putGroups(tx, next, some) }); err != nil {
			return r, errors.Join(err, db.Close())
		}
		next += len(some)
	}
	r.save = time.Since(start)
	if err := db.Close(); err != nil {
		return r, err
	}

	if db, err = bbolt.Open(path, 0o600, nil); err != nil {
		return r, err
	}
	defer db.Close()
	runtime.GC()
	start = time.Now()
	for g := range groups {
		if err := db.View(func(tx *bbolt.Tx) error { return r.decodeGroup(tx, g) }); err != nil {
			return r, err
		}
	}
	r.load = time.Since(start)
	return r, nil
}

func putGroups(tx *bbolt.Tx, first int, groups [][]plainItem) error {
	for g, items := range groups {
		bucket, err := tx.CreateBucket(bucketName(first + g))
		if err != nil {
			return err
		}
		for i := range items {
			value, err := msgpack.Marshal(&items[i])
			if err == nil {
				err = bucket.Put(items[i].ID[:], value)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *result) decodeGroup(tx *bbolt.Tx, group int) error {
	r.bytes = tx.Size()
	return tx.Bucket(bucketName(group)).ForEach(func(_, value []byte) error {
		var item plainItem
		err := msgpack.Unmarshal(value, &item)
		r.note(item.Health, item.Brain)
		return err
	})
}

func plainID(n int) (id [16]byte) {
	binary.BigEndian.PutUint64(id[8:], uint64(n))
	return id
}
