package store_test

import (
	"testing"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/storetest"
)

func TestMemoryKeepsTheStoreContract(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return store.NewMemory() })
}
