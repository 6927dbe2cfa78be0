package dedicated

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hinterland/hinterland/netcode/session"
)

const maxBanFile = 16 << 20

type idSet map[session.PeerID]bool

// banList follows a file on a goroutine of its own, so that no frame waits for the disk.
type banList struct {
	ids     atomic.Pointer[idSet]
	stop    chan struct{}
	reading sync.WaitGroup
}

// watchBans fails if the file is wrong now. If it goes wrong later, its last sound list stands.
func watchBans(path string, log *slog.Logger) (*banList, error) {
	b := &banList{stop: make(chan struct{})}
	b.ids.Store(new(idSet))
	if path == "" {
		return b, nil
	}
	if err := b.load(path, log); err != nil {
		return nil, err
	}
	b.reading.Go(func() {
		var complaint string
		for seconds := time.Tick(time.Second); ; {
			select {
			case <-b.stop:
				return
			case <-seconds:
			}
			err := b.load(path, log)
			if err != nil && err.Error() != complaint {
				log.Error("the last list of bans stands", "err", err)
			}
			complaint = fmt.Sprint(err)
		}
	})
	return b, nil
}

func (b *banList) load(path string, log *slog.Logger) error {
	f, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("read the bans: %w", err)
	}
	defer f.Close()
	ids, err := parseBans(f)
	if err != nil {
		return fmt.Errorf("read the bans in %s: %w", path, err)
	}
	if !maps.Equal(ids, *b.ids.Swap(&ids)) {
		log.Info("bans are in force", "count", len(ids))
	}
	return nil
}

// parseBans reads UTF-8, or UTF-16 that has a byte order mark, with any system's line ends.
func parseBans(r io.Reader) (idSet, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxBanFile+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBanFile {
		return nil, fmt.Errorf("it has over %d MiB", maxBanFile>>20)
	}
	ids := make(idSet)
	for n, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		line, _, _ = strings.Cut(line, "#")
		word := bytes.TrimSpace([]byte(line))
		if len(word) == 0 {
			continue
		}
		var id session.PeerID
		if err := id.UnmarshalText(word); err != nil {
			return nil, fmt.Errorf("line %d: %w", n+1, err)
		}
		ids[id] = true
	}
	return ids, nil
}

func (b *banList) has(id session.PeerID) bool { return (*b.ids.Load())[id] }

func (b *banList) close() {
	close(b.stop)
	b.reading.Wait()
}
