package member

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/hinterland/hinterland/internal/profile/merge"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// upload is this peer's own branch of the profile, on its way to be merged into the host's.
type upload struct {
	changes   *merge.Changes // for jobs alone
	backingUp atomic.Bool
	reading   bool // a job is reading parts
	sentAll   bool
	unacked   int
	progress  wire.Progress
}

// Uploading returns how much of this peer's changes the host has, while they are on their way.
func (r *Role) Uploading() (p wire.Progress, ok bool) {
	if u := r.upload; u != nil && (!u.sentAll || u.unacked > 0) {
		return u.progress, true
	}
	return p, false
}

// Merging returns the bytes that the host's merge has read, while this peer waits for it.
func (r *Role) Merging() (read int64, ok bool) {
	return r.merged, r.merged > 0 || r.upload != nil && r.upload.sentAll && r.upload.unacked == 0
}

// BackingUp reports whether the Config's Backup is running.
func (r *Role) BackingUp() bool { return r.upload != nil && r.upload.backingUp.Load() }

// startUpload finds the changes that a host's profile lacks, and has the store backed up.
func (r *Role) startUpload(hostHeader []byte) {
	u := new(upload)
	r.upload = u
	var errBackup error
	r.uploadJob(func(ctx context.Context) (err error) {
		header, _ := record.DecodeHeader(hostHeader) // wire.Decode has checked it
		u.changes, err = merge.ListChanges(ctx, r.cfg.Meter, header)
		if err == nil && r.cfg.Backup != nil {
			u.backingUp.Store(true)
			errBackup = r.cfg.Backup(ctx)
			u.backingUp.Store(false)
		}
		return err
	}, func() {
		if errBackup != nil {
			r.declined, r.offered = true, false
			r.warn("this peer's profile is left as it is, since its backup failed: %w", errBackup)
		}
		r.feedUpload()
	})
}

// feedUpload sends more parts, if the host has taken enough of those before.
func (r *Role) feedUpload() {
	u, attempt := r.upload, r.attempt
	if u.reading || u.sentAll || u.unacked >= wire.Window {
		return
	}
	var parts []*wire.MergePart
	r.uploadJob(func(ctx context.Context) (err error) {
		for room := wire.Window / 4; room > 0; {
			part := &wire.MergePart{Attempt: attempt}
			part.Data, err = u.changes.Next(ctx)
			part.Done, part.Total = u.changes.Progress()
			parts = append(parts, part)
			if err != nil || part.Data == nil {
				break
			}
			room -= len(part.Data)
		}
		return err
	}, func() {
		for _, part := range parts {
			u.sentAll = part.Data == nil
			u.unacked += len(part.Data)
			r.cfg.Net.Send(r.host, part)
		}
		r.feedUpload()
	})
}

func (r *Role) acknowledge(ack *wire.Ack) {
	r.upload.unacked -= ack.Size
	r.upload.progress = ack.Progress
	r.feedUpload()
}

// uploadJob works on the present upload, and stops the world if the work fails.
func (r *Role) uploadJob(run func(context.Context) error, done func()) {
	var failure error
	u := r.upload
	u.reading = true
	r.cfg.Disk.Add(disk.Job{
		Run: func(ctx context.Context) error {
			failure = run(ctx)
			return nil
		},
		Done: func() {
			if failure != nil {
				r.cfg.World.Fail(fmt.Errorf("this peer's profile has changes that the host lacks, and cannot be sent: %w", failure))
				return
			}
			u.reading = false
			done()
		},
		Cancelled: func() bool { return r.upload != u },
	})
}
