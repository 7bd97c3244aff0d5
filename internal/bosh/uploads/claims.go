package uploads

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// maxClaims of one namespace keeps it from filling a record, which would stop the uploads of all.
const maxClaims = 4

// CheckRoom says whether a namespace's claims fit into a record.
func CheckRoom(u *bosh.UploadSpec, namespace string) error {
	var holders []string
	for _, c := range u.Claims {
		if c.Namespace == namespace {
			holders = append(holders, c.Name)
		}
	}
	if len(holders) > maxClaims {
		return fmt.Errorf("a namespace can claim %s/%s at most %d times: use one of %s", u.Name, u.Version, maxClaims, strings.Join(holders[:maxClaims], ", "))
	}
	return nil
}

// Claim adds a claim, unless it is there, and returns it as it is recorded.
func Claim(u *bosh.UploadSpec, wanted bosh.UploadClaim) (recorded bosh.UploadClaim, added bool) {
	for _, c := range u.Claims {
		if c.Namespace == wanted.Namespace && c.Name == wanted.Name && c.URL == wanted.URL && c.SHA1 == wanted.SHA1 {
			return c, false
		}
	}
	Withdraw(u, wanted.Namespace, wanted.Name)
	u.Claims = append(u.Claims, wanted)
	return wanted, true
}

// Withdraw removes an object's claim, or without a name all of a namespace's, and reports whether there was any.
func Withdraw(u *bosh.UploadSpec, namespace, name string) bool {
	before := len(u.Claims)
	u.Claims = slices.DeleteFunc(u.Claims, func(c bosh.UploadClaim) bool { return c.Namespace == namespace && (name == "" || c.Name == name) })
	return len(u.Claims) != before
}

// Verdict is what a claim's object reports. It names no other tenant.
func Verdict(d *bosh.Director, u *bosh.UploadSpec, c bosh.UploadClaim, now time.Time) reconciler.Outcome {
	slug, task := u.Name+"/"+u.Version, u.Task
	denied := CheckSource(c.URL, d.Spec.DownloadFrom)
	switch {
	case isWhole(u) && u.SHA1 == c.SHA1 && task == nil && u.Verified:
		return reconciler.Done("Uploaded", "the Director has %s", slug)
	case isWhole(u) && u.SHA1 == c.SHA1 && task == nil:
		return reconciler.Done("Present", "the Director has %s from somebody else, so its checksum was not checked", slug)
	case isHopeless(c):
		return reconciler.Stalled(c.Failure.Reason, "%s; delete this object, and make it again with the right values", c.Failure.Message)
	case u.SHA1 != "" && u.SHA1 != c.SHA1 && (!isSurplus(u) || u.Undeleted != nil):
		return reconciler.Stalled("ChecksumConflict", "all teams share %s, and it has the checksum %s: use that archive, or another version", slug, u.SHA1)
	case task != nil && task.QueuedSince != nil:
		return reconciler.Waiting("QueuedTooLong", "task %d has been queued for %s: the Director's workers are busy or down",
			task.ID, directors.QueuedAge(d, now.Sub(task.QueuedSince.Time))).Within(directors.PollInterval(d))
	case denied != nil:
		return reconciler.Stalled("Denied", "%s", denied)
	case c.Failure != nil:
		return reconciler.Failed(c.Failure.Reason, errors.New(c.Failure.Message+"; the hub keeps trying"))
	case task != nil && task.Action == bosh.ActionUpload:
		return reconciler.Waiting("Uploading", "the Director is downloading %s", slug)
	}
	return reconciler.Waiting("Pending", "%s waits for its turn to be uploaded", slug)
}
