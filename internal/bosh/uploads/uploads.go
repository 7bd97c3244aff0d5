// Package uploads decides what becomes of the releases and stemcells that a Director's tenants share. It is pure.
package uploads

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/director"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/requeue"
)

// The reasons of failures.
const (
	ReasonUploadFailed     = "UploadFailed"
	ReasonChecksumMismatch = "ChecksumMismatch"
	ReasonWrongArchive     = "WrongArchive"
	ReasonDeleteFailed     = "DeleteFailed"
	ReasonInUse            = "InUse"
)

var retry = requeue.Pace{First: 2 * time.Second, Longest: 30 * time.Minute}

// New returns the record of an archive that nobody claims yet.
func New(director string, kind bosh.UploadKind, name, version string) *bosh.Upload {
	return &bosh.Upload{
		ObjectMeta: metav1.ObjectMeta{
			Name:   names.Suffixed(strings.Join([]string{director, name, version}, "-"), director, string(kind), name, version),
			Labels: map[string]string{directors.LabelDirector: director},
		},
		Spec: bosh.UploadSpec{Director: director, Kind: kind, Name: name, Version: version},
	}
}

// Find returns what the Director has under a record's name and version, or nil.
func Find(u *bosh.UploadSpec, archives []director.Archive) *director.Archive {
	if i := slices.IndexFunc(archives, func(a director.Archive) bool { return a.Name == u.Name && a.Version == u.Version }); i >= 0 {
		return &archives[i]
	}
	return nil
}

// Observe notes what the Director has, which may be nil, and which checksum that binds.
func Observe(u *bosh.UploadSpec, found *director.Archive) {
	switch {
	case found == nil:
		u.Present, u.Partial, u.UploadedByHub, u.Fingerprint = false, false, false, ""
	case !u.Present || found.Fingerprint != u.Fingerprint:
		// Somebody else has put it there.
		u.Present, u.Partial, u.UploadedByHub, u.Verified, u.Fingerprint = true, false, false, false, found.Fingerprint
	}
	switch {
	case !isSurplus(u):
		u.Undeleted = nil
	case found.InUse:
		u.Undeleted = &bosh.UploadFailure{Reason: ReasonInUse, Message: "a deployment still uses it"}
	case u.Undeleted != nil && u.Undeleted.Reason == ReasonInUse:
		u.Undeleted = nil
	}
	// A checksum that has brought nothing binds nobody, or one tenant's typo would lock out the rest.
	if u.UploadedByHub || isClaimed(u) && (u.Verified || u.Present) {
		return
	}
	u.SHA1, u.Verified = "", false
	if i := slices.IndexFunc(u.Claims, func(c bosh.UploadClaim) bool { return !isHopeless(c) }); i >= 0 && u.Present {
		u.SHA1 = u.Claims[i].SHA1
	}
}

func isWhole(u *bosh.UploadSpec) bool { return u.Present && !u.Partial }

func isHopeless(c bosh.UploadClaim) bool { return c.Failure != nil && c.Failure.RetryAt == nil }

func isDue(f *bosh.UploadFailure, now time.Time) bool {
	return f == nil || f.RetryAt != nil && !now.Before(f.RetryAt.Time)
}

func isClaimed(u *bosh.UploadSpec) bool {
	return slices.ContainsFunc(u.Claims, func(c bosh.UploadClaim) bool { return c.SHA1 == u.SHA1 })
}

// isSurplus is true for what the hub has uploaded, and no tenant claims.
func isSurplus(u *bosh.UploadSpec) bool { return u.UploadedByHub && !isClaimed(u) }

// IsSpent reports whether a record says nothing any more.
func IsSpent(u *bosh.UploadSpec) bool { return len(u.Claims) == 0 && !u.UploadedByHub && u.Task == nil }

// IsLeaving reports whether the hub is about to delete the archive, so that the last claim's object can wait for that.
func IsLeaving(u *bosh.UploadSpec) bool {
	return len(u.Claims) == 0 && u.Task != nil || isSurplus(u) && u.Undeleted == nil
}

// Next returns the task that a record needs now, or nil.
func Next(u *bosh.UploadSpec, allowed []string, now time.Time) *bosh.UploadTask {
	if isSurplus(u) && isDue(u.Undeleted, now) {
		return &bosh.UploadTask{Action: bosh.ActionDelete}
	}
	if isWhole(u) {
		return nil
	}
	var best *bosh.UploadClaim
	for i := range u.Claims {
		c := &u.Claims[i]
		if isDue(c.Failure, now) && (u.SHA1 == "" || u.SHA1 == c.SHA1) && CheckSource(c.URL, allowed) == nil && (best == nil || failures(c.Failure) < failures(best.Failure)) {
			best = c
		}
	}
	if best == nil {
		return nil
	}
	return &bosh.UploadTask{Action: bosh.ActionUpload, URL: best.URL, SHA1: best.SHA1}
}

// Pick returns the record whose task is next, or nil. Tasks that have failed least go first, so that dead URLs hold up no new claim.
func Pick(records []*bosh.Upload, allowed []string, now time.Time) (picked *bosh.Upload, next *bosh.UploadTask) {
	for _, u := range records {
		if task := Next(&u.Spec, allowed, now); task != nil && (picked == nil || tries(&u.Spec, task) < tries(&picked.Spec, next)) {
			picked, next = u, task
		}
	}
	return picked, next
}

func tries(u *bosh.UploadSpec, task *bosh.UploadTask) int32 {
	if i := slices.IndexFunc(u.Claims, func(c bosh.UploadClaim) bool { return c.URL == task.URL && c.SHA1 == task.SHA1 }); i >= 0 {
		return failures(u.Claims[i].Failure)
	}
	return failures(u.Undeleted)
}

func failures(f *bosh.UploadFailure) int32 {
	if f == nil {
		return 0
	}
	return f.Count
}

// Fail ends a record's task. Only claims with the task's own URL learn the message, which may repeat it.
func Fail(u *bosh.UploadSpec, reason, message string, now time.Time) {
	after := func(earlier *bosh.UploadFailure) *bosh.UploadFailure {
		failure := &bosh.UploadFailure{Reason: reason, Message: reconciler.Shorten(message), Count: failures(earlier) + 1}
		if reason == ReasonUploadFailed || reason == ReasonDeleteFailed {
			failure.RetryAt = &metav1.Time{Time: now.Add(retry.Wait(int(failures(earlier))))}
		}
		return failure
	}
	if u.Task.Action == bosh.ActionDelete {
		u.Undeleted = after(u.Undeleted)
	}
	for i := range u.Claims {
		if c := &u.Claims[i]; c.URL == u.Task.URL && c.SHA1 == u.Task.SHA1 {
			c.Failure = after(c.Failure)
		}
	}
	u.Task = nil
}

// Accept notes that an upload has brought an archive.
func Accept(u *bosh.UploadSpec, brought director.Archive, task *bosh.UploadTask) {
	own(u, brought, task)
	u.Partial = false
	for i := range u.Claims {
		if c := &u.Claims[i]; c.SHA1 == task.SHA1 && !isHopeless(*c) {
			c.Failure = nil
		}
	}
}

// AcceptPart notes what a record's failed upload has left listed, so that it is uploaded again or deleted.
func AcceptPart(u *bosh.UploadSpec, left director.Archive) {
	own(u, left, u.Task)
	u.Partial = true
}

func own(u *bosh.UploadSpec, archive director.Archive, task *bosh.UploadTask) {
	u.Present, u.Fingerprint, u.SHA1, u.Verified, u.UploadedByHub = true, archive.Fingerprint, task.SHA1, true, true
}

// UntilRetry is the wait for a record's next task after a failure. It is long if there is none.
func UntilRetry(u *bosh.UploadSpec, now time.Time) time.Duration {
	wait, all := retry.Longest, []*bosh.UploadFailure{u.Undeleted}
	for _, c := range u.Claims {
		all = append(all, c.Failure)
	}
	for _, failure := range all {
		if failure != nil && failure.RetryAt != nil && failure.RetryAt.After(now) {
			wait = min(wait, failure.RetryAt.Sub(now))
		}
	}
	return wait
}
