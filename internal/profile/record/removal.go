package record

import (
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Removal says that a saved item is no more. Only a profile that has branches
// keeps these, so that a merge can tell a removed item from one that it never had.
type Removal struct {
	// Fate is that of its row in the index, or 0 if it has none.
	Fate Fate
	Revision
	// Overruled is set if a merge left the item out, with the state of the item that caused it.
	Overruled bool
}

// Encode returns [fate, branch, commit], with true after those if it is Overruled.
func (r Removal) Encode() []byte {
	if r.Overruled {
		return pack.Marshal(r)
	}
	return pack.Marshal(struct {
		Fate Fate
		Revision
	}{r.Fate, r.Revision})
}

// DecodeRemoval undoes Removal.Encode.
func DecodeRemoval(payload []byte) (r Removal, err error) {
	n, err := pack.UnmarshalList(payload, &r.Fate, &r.Branch, &r.Commit, &r.Overruled)
	if err == nil && n < 3 {
		err = fmt.Errorf("%d values are not a removal", n)
	}
	if err == nil && r.Fate != 0 && r.Fate != Destroyed && r.Fate != Consumed {
		err = fmt.Errorf("fate %d is not a removal", r.Fate)
	}
	return r, damaged(err)
}

// OpenRemoval opens and decodes an entry. A key with no value is the zero Removal.
func (f *Framer) OpenRemoval(e store.Entry) (Removal, error) {
	payload, err := f.Open(e)
	if payload == nil {
		return Removal{}, err
	}
	return DecodeRemoval(payload)
}

// Unsaved is an item whose newest state is over MaxItemSize. The profile has an older one, or none.
type Unsaved struct {
	Item  worlditem.ID
	Group wigroup.Key
	Size  int
}

func (u Unsaved) Error() string {
	return fmt.Sprintf("its newest state is not saved, since it takes %d MiB and the limit is %d", u.Size>>20, MaxItemSize>>20)
}

// OpenUnsaved opens the entry of UnsavedKey.
func (f *Framer) OpenUnsaved(e store.Entry) ([]Unsaved, error) { return openList[Unsaved](f, e) }

// OpenDoomed opens the entry of DoomedKey.
func (f *Framer) OpenDoomed(e store.Entry) ([]wigroup.Key, error) { return openList[wigroup.Key](f, e) }

// openList opens an entry whose payload pack.Marshal wrote. A key with no value is an empty list.
func openList[T any](f *Framer, e store.Entry) (list []T, err error) {
	payload, err := f.Open(e)
	if payload == nil {
		return nil, err
	}
	if err := pack.Unmarshal(payload, &list); err != nil {
		return nil, damaged(err)
	}
	return list, nil
}
