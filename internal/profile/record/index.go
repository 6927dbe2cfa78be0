package record

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/worlditem"
)

// The index has a key for each authored item, since their IDs are scattered. IDs that are made in
// play come in runs, so their rows share a page for each 256. A row under its own key
// overrides its page. Format 1 has only those, and they take the changes to a damaged page.

// IndexRow is what the index says of one item. Its Place is zero if there is no row, or if Err is set.
type IndexRow struct {
	ID worlditem.ID
	Place
	Err error
}

// IndexPageKey returns the key of the page for the row of an item that was made in play.
func IndexPageKey(id worlditem.ID) string { return IndexKey(id)[:indexPageKeySize] }

const indexPageKeySize = len(IndexPrefix) + worlditem.IDSize - 1

// indexPage has the encoded Place of each row, by the last byte of its ID.
type indexPage [256][]byte

func lastByte(id worlditem.ID) byte { return id.Bytes()[worlditem.IDSize-1] }

// encode returns [[first, count, place]...], for runs of rows with the same place. It returns nil for an empty page.
func (p *indexPage) encode() []byte {
	var runs []byte
	count := 0
	for first, end := 0, 1; first < len(p); first, end = end, end+1 {
		for end < len(p) && bytes.Equal(p[end], p[first]) {
			end++
		}
		if p[first] != nil {
			runs = pack.Uint(pack.Uint(pack.Array(runs, 3), uint64(first)), uint64(end-first))
			runs = append(runs, p[first]...)
			count++
		}
	}
	if count == 0 {
		return nil
	}
	return append(pack.Array(nil, count), runs...)
}

// openIndexPage fills p. It leaves p empty if the key has no value, or on an error.
func (f *Framer) openIndexPage(e store.Entry, p *indexPage) error {
	clear(p[:])
	payload, err := f.Open(e)
	if payload == nil {
		return err
	}
	r, end := pack.NewReader(payload), uint64(0)
	for n := r.Array(); n > 0 && r.Err() == nil; n-- {
		wantArray(&r, 3)
		first, count, place := r.Uint(8), r.Uint(9), r.Raw()
		if first < end || first+count > uint64(len(p)) {
			r.Fail(errors.New("its rows are out of order"))
			break
		}
		for end = first; end < first+count; end++ {
			p[end] = place
		}
	}
	if err := r.End(); err != nil {
		clear(p[:])
		return damaged(err)
	}
	return nil
}

func (p *indexPage) row(id worlditem.ID) IndexRow {
	if encoded := p[lastByte(id)]; encoded != nil {
		place, err := DecodePlace(encoded)
		return IndexRow{id, place, err}
	}
	return IndexRow{ID: id}
}

func exists(e store.Entry) bool { return e.Value != nil || e.Err != nil }

// readIndexKeys returns the entry of each item's own key and of its page, all from one commit.
// An authored item's page has no key.
func readIndexKeys(ctx context.Context, s store.Store, ids []worlditem.ID) (own []store.Entry, pages []*store.Entry, err error) {
	if len(ids) == 0 {
		return nil, nil, nil
	}
	keys, pageAt := make([]string, len(ids)), make([]int, len(ids))
	for i, id := range ids {
		keys[i] = IndexKey(id)
		if id.Authored() {
			continue
		}
		if page := keys[i][:indexPageKeySize]; keys[len(keys)-1] != page {
			keys = append(keys, page)
		}
		pageAt[i] = len(keys) - 1
	}
	entries, err := s.Read(ctx, keys)
	if err != nil {
		return nil, nil, err
	}
	pages = make([]*store.Entry, len(ids))
	for i, at := range pageAt {
		if at > 0 {
			pages[i] = &entries[at]
		}
	}
	return entries[:len(ids)], pages, nil
}

// ReadIndex returns the rows of some items. It is quickest if they are in order.
func (f *Framer) ReadIndex(ctx context.Context, s store.Store, ids ...worlditem.ID) ([]IndexRow, error) {
	own, pages, err := readIndexKeys(ctx, s, ids)
	if err != nil {
		return nil, err
	}
	var (
		page   indexPage
		open   *store.Entry
		damage error
	)
	rows := make([]IndexRow, len(ids))
	for i, id := range ids {
		if pages[i] == nil || exists(own[i]) {
			place, err := f.OpenPlace(own[i])
			rows[i] = IndexRow{id, place, err}
			continue
		}
		if pages[i] != open {
			open, damage = pages[i], f.openIndexPage(*pages[i], &page)
		}
		rows[i] = page.row(id)
		rows[i].Err = cmp.Or(damage, rows[i].Err)
	}
	return rows, nil
}

// WriteIndex passes put the writes that replace some rows, which must be in order of ID, with
// none twice. A zero Place deletes its row. A damaged page is left as it is.
func (f *Framer) WriteIndex(ctx context.Context, s store.Store, rows []IndexRow, put func(key string, value []byte)) error {
	ids := make([]worlditem.ID, len(rows))
	for i := range rows {
		ids[i] = rows[i].ID
	}
	own, pages, err := readIndexKeys(ctx, s, ids)
	if err != nil {
		return err
	}
	var (
		page    indexPage
		sound   bool
		last    Place
		encoded []byte // last
	)
	for i, row := range rows {
		if row.Place != last {
			last, encoded = row.Place, row.Encode()
		}
		if i == 0 || pages[i] != pages[i-1] {
			sound = pages[i] != nil && f.openIndexPage(*pages[i], &page) == nil
		}
		page[lastByte(row.ID)] = encoded
		if !sound || exists(own[i]) {
			page[lastByte(row.ID)] = nil
			put(own[i].Key, f.sealOrDelete(own[i].Key, encoded))
		}
		if sound && (i+1 == len(rows) || pages[i+1] != pages[i]) {
			if payload := page.encode(); payload != nil || pages[i].Value != nil {
				put(pages[i].Key, f.sealOrDelete(pages[i].Key, payload))
			}
		}
	}
	return nil
}

func (f *Framer) sealOrDelete(key string, payload []byte) []byte {
	if payload == nil {
		return nil
	}
	return f.Seal(key, payload)
}

// ScanIndex visits, in order of ID, the rows that a scan of IndexPrefix finds. Spoilt is
// told of each entry that is damaged and whose key names no one item, such as a page.
func (f *Framer) ScanIndex(scan func(visit func(store.Entry) error) error, visit func(IndexRow) error, spoilt func(key string, damage error) error) error {
	var (
		page   indexPage
		prefix [worlditem.IDSize]byte
		next   = len(page)
	)
	visitPage := func(before string) (err error) {
		for ; next < len(page) && err == nil; next++ {
			if page[next] == nil {
				continue
			}
			prefix[worlditem.IDSize-1] = byte(next)
			switch id := worlditem.IDFromBytes(prefix); {
			case before == "" || IndexKey(id) < before:
				err = visit(page.row(id))
			case IndexKey(id) > before:
				return nil
			}
		}
		return err
	}
	err := scan(func(e store.Entry) error {
		if err := visitPage(e.Key); err != nil {
			return err
		}
		if id, ok := IDOfKey(IndexPrefix, e.Key); ok {
			place, err := f.OpenPlace(e)
			return visit(IndexRow{id, place, err})
		}
		if id, ok := IDOfKey(IndexPrefix, e.Key+"\x00"); ok && !id.Authored() {
			prefix, next = id.Bytes(), 0
			if err := f.openIndexPage(e, &page); err != nil {
				return spoilt(e.Key, err)
			}
			return nil
		}
		return spoilt(e.Key, cmp.Or(e.Err, damaged(fmt.Errorf("key %.80q names no item", e.Key))))
	})
	if err != nil {
		return err
	}
	return visitPage("")
}
