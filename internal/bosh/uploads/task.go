package uploads

import (
	"slices"
	"strings"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/director"
	"github.com/trellis-hub/trellis/internal/names"
)

// Snapshot is the Before of a task.
func Snapshot(archives []director.Archive) string {
	digests := make([]string, len(archives))
	for i, archive := range archives {
		digests[i] = shortDigest(archive)
	}
	return strings.Join(digests, " ")
}

func shortDigest(archive director.Archive) string {
	return names.Digest(archive.Name, archive.Version)[:10]
}

// IsNew reports whether the Director lacked an archive when a task was posted.
func IsNew(archive director.Archive, task *bosh.UploadTask) bool {
	return !strings.Contains(task.Before, shortDigest(archive))
}

// Recognize finds a task whose id was never stored. A Director has one such task of the hub's for each kind at a time.
func Recognize(u *bosh.UploadSpec, hub string, recent []director.Task) int64 {
	i := slices.IndexFunc(recent, func(t director.Task) bool {
		return t.ID > u.Task.AfterID && t.User == hub && t.Is(u.Task.Action, u.Kind)
	})
	if i < 0 {
		return 0
	}
	return recent[i].ID
}

// Brought returns the archive that an upload has turned out to be, or nil if that cannot be told.
func Brought(u *bosh.UploadSpec, done director.Task, archives []director.Archive) *director.Archive {
	if i := slices.IndexFunc(archives, func(a director.Archive) bool { return a.IsNamedBy(done.Result) }); i >= 0 {
		return &archives[i]
	}
	// The result is cut if the name is long.
	return Find(u, archives)
}
