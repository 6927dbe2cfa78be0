package storesuite

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/vmihailenco/msgpack/v5"
	"go.etcd.io/bbolt"
	"golang.org/x/sync/errgroup"
)

// plainItem is what one would save first: a struct, through reflection.
type plainItem struct {
	ID         [16]byte
	Name, Kind string
	X, Y       float64
	Health     health
	Brain      brain
}

func bucketName(group int) []byte { return fmt.Appendf(nil, "group-%d", group) }

// runBaseline has a bucket for each group and a key for each item. Like the
// engine, it encodes and decodes on every core, and saves in one commit.
func runBaseline(path string, groups [][]plainItem) (r result, err error) {
	err = withBolt(path, func(db *bbolt.DB) error {
		if err := db.Update(func(tx *bbolt.Tx) error { return putGroups(tx, groups, 0) }); err != nil {
			return err
		}
		r.save, err = timed(func() error {
			return db.Update(func(tx *bbolt.Tx) error {
				r.bytes = tx.Size() // as the first save left it
				return putGroups(tx, groups, damage)
			})
		})
		return err
	})
	if err != nil {
		return r, err
	}
	read := make([]checksum, len(groups))
	err = withBolt(path, func(db *bbolt.DB) error {
		r.load, err = timed(func() error {
			return inParallel(len(groups), func(g int) error {
				return db.View(func(tx *bbolt.Tx) error { return decodeGroup(tx, g, &read[g]) })
			})
		})
		return err
	})
	for _, c := range read {
		r.items += c.items
		r.sum += c.sum
	}
	return r, err
}

func withBolt(path string, use func(*bbolt.DB) error) error {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{InitialMmapSize: 1 << 30}) // as store/bolt does
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}

func inParallel(count int, do func(i int) error) error {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		workers.Go(func() error { return do(i) })
	}
	return workers.Wait()
}

// putGroups writes every item, less some hit points.
func putGroups(tx *bbolt.Tx, groups [][]plainItem, lostHP int32) error {
	values := make([][itemsPerGroup][]byte, len(groups))
	err := inParallel(len(groups), func(g int) (err error) {
		var item plainItem
		for i := 0; i < itemsPerGroup && err == nil; i++ {
			item = groups[g][i]
			item.Health.HP -= lostHP
			values[g][i], err = msgpack.Marshal(&item)
		}
		return err
	})
	if err != nil {
		return err
	}
	for g, items := range groups {
		bucket, err := tx.CreateBucketIfNotExists(bucketName(g))
		if err != nil {
			return err
		}
		bucket.FillPercent = 0.9 // as store/bolt does
		for i := range items {
			if err := bucket.Put(items[i].ID[:], values[g][i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func decodeGroup(tx *bbolt.Tx, group int, into *checksum) error {
	var sum checksum // not shared with another core until the end
	err := tx.Bucket(bucketName(group)).ForEach(func(_, value []byte) error {
		var item plainItem
		err := msgpack.Unmarshal(value, &item)
		sum.add(item.Health, item.Brain)
		return err
	})
	*into = sum
	return err
}
