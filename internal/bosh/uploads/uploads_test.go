package uploads

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/director"
)

const source = "https://example.org/bosh/"

// story is one archive's, with a Director that does as it is told.
type story struct {
	bosh.UploadSpec
	listed *director.Archive
	now    time.Time
}

func (s *story) claim(namespace, sha1 string) {
	Claim(&s.UploadSpec, bosh.UploadClaim{Namespace: namespace, Name: "r", URL: source + namespace, SHA1: sha1})
}

func (s *story) leave(namespace string) { Withdraw(&s.UploadSpec, namespace, "r") }

func (s *story) next() *bosh.UploadTask {
	Observe(&s.UploadSpec, s.listed)
	return Next(&s.UploadSpec, []string{source}, s.now)
}

func (s *story) upload() {
	task := s.next()
	s.listed = &director.Archive{Fingerprint: "ours"}
	Accept(&s.UploadSpec, *s.listed, task)
}

func (s *story) fail(reason string) {
	s.Task = s.next()
	Fail(&s.UploadSpec, reason, "it failed", s.now)
}

func (s *story) failMidway() {
	s.Task = s.next()
	s.listed = &director.Archive{Fingerprint: "ours"}
	AcceptPart(&s.UploadSpec, *s.listed)
	Fail(&s.UploadSpec, ReasonUploadFailed, "it failed", s.now)
	s.now = s.now.Add(time.Minute)
}

// String is the next task, and then each claim's reason.
func (s *story) String() string {
	text := "nothing"
	if task := s.next(); task != nil {
		text = string(task.Action) + task.SHA1
	}
	d := &bosh.Director{Spec: bosh.DirectorSpec{DownloadFrom: []string{source}, CheckInterval: &metav1.Duration{}}}
	for _, c := range s.Claims {
		text += fmt.Sprint(", ", c.Namespace, " ", Verdict(d, &s.UploadSpec, c, s.now).Reason)
	}
	return text
}

func TestWhatBecomesOfAnArchive(t *testing.T) {
	theirs := func(s *story) { s.listed = &director.Archive{Fingerprint: "theirs"} }
	for _, row := range []struct {
		why, want string
		after     func(*story)
	}{
		{"a claim is uploaded", "Upload1, a Pending", func(*story) {}},
		{"once", "nothing, a Uploaded, b Uploaded", func(s *story) { s.upload(); s.claim("b", "1") }},
		{"another checksum is refused", "nothing, a Uploaded, b ChecksumConflict", func(s *story) { s.claim("b", "2"); s.upload() }},
		{"a second claim keeps it", "nothing, b Uploaded", func(s *story) { s.upload(); s.claim("b", "1"); s.leave("a") }},
		{"a refused one does not", "Delete, b Pending", func(s *story) { s.upload(); s.claim("b", "2"); s.leave("a") }},
		{"the last claim takes it along", "Delete", func(s *story) { s.upload(); s.leave("a") }},
		{"unless a deployment uses it", "nothing", func(s *story) { s.upload(); s.leave("a"); s.listed.InUse = true }},
		{"an operator's is used", "nothing, a Present", theirs},
		{"and never deleted", "nothing", func(s *story) { theirs(s); s.next(); s.leave("a") }},
		{"nor is one that has replaced the hub's", "nothing", func(s *story) { s.upload(); theirs(s); s.leave("a") }},
		{"what vanishes comes back with its own checksum", "Upload1, a Pending, b ChecksumConflict", func(s *story) { s.upload(); s.claim("b", "2"); s.listed = nil }},
		{"a wrong checksum binds nobody", "Upload2, a ChecksumMismatch, b Pending", func(s *story) { s.claim("b", "2"); s.fail(ReasonChecksumMismatch) }},
		{"a failed download waits", "nothing, a UploadFailed", func(s *story) { s.fail(ReasonUploadFailed) }},
		{"and is tried again", "Upload1, a UploadFailed", func(s *story) { s.fail(ReasonUploadFailed); s.now = s.now.Add(time.Minute) }},
		{"half an upload is none", "Upload1, a UploadFailed", (*story).failMidway},
		{"until the next has mended it", "nothing, a Uploaded", func(s *story) { s.failMidway(); s.upload() }},
		{"and it goes with its claim", "Delete", func(s *story) { s.failMidway(); s.leave("a") }},
		{"another claim's URL serves both", "nothing, a Uploaded, b Uploaded", func(s *story) { s.claim("b", "1"); s.fail(ReasonUploadFailed); s.upload() }},
		{"a source that is no longer allowed is not used", "nothing, a Denied", func(s *story) { s.Claims[0].URL = "https://example.com/" }},
	} {
		s := &story{now: time.Unix(1, 0)}
		s.claim("a", "1")
		if row.after(s); s.String() != row.want {
			t.Errorf("%s: it is %q, and should be %q", row.why, s, row.want)
		}
	}
}

func TestADeadURLHoldsUpNoNewClaim(t *testing.T) {
	dead, fresh := &story{now: time.Unix(1, 0)}, &story{}
	dead.claim("a", "1")
	dead.fail(ReasonUploadFailed)
	fresh.claim("b", "2")
	records, later := []*bosh.Upload{{Spec: dead.UploadSpec}, {Spec: fresh.UploadSpec}}, dead.now.Add(time.Minute)
	if picked, task := Pick(records, []string{source}, later); picked != records[1] || task.SHA1 != "2" {
		t.Errorf("of both, it picks %+v", task)
	}
	if picked, task := Pick(records[:1], []string{source}, later); picked != records[0] || task.SHA1 != "1" {
		t.Errorf("without the new one, it picks %+v", task)
	}
}

func TestRecognizeTakesOnlyTheHubsOwnLaterTask(t *testing.T) {
	u := &bosh.UploadSpec{Kind: bosh.UploadRelease, Task: &bosh.UploadTask{Action: bosh.ActionUpload, AfterID: 5}}
	others := []director.Task{
		{ID: 5, User: "hub", Description: "create release"}, {ID: 6, User: "operator", Description: "create release"},
		{ID: 7, User: "hub", Description: "create stemcell"}, {ID: 8, User: "hub", Description: "delete release: a"},
	}
	if id := Recognize(u, "hub", others); id != 0 {
		t.Errorf("it takes task %d for its own", id)
	}
	if id := Recognize(u, "hub", append(others, director.Task{ID: 9, User: "hub", Description: "create release"})); id != 9 {
		t.Errorf("it finds task %d", id)
	}
}

func TestCheckSource(t *testing.T) {
	for location, allowed := range map[string]bool{
		"https://example.org/bosh/a.tgz":              true,
		"https://EXAMPLE.org/bosh/a/b?v=1.0":          true,
		"https://example.org/bosh-private/a.tgz":      false,
		"https://example.org.example.com/bosh/a.tgz":  false,
		"https://example.org:8443/bosh/a.tgz":         false,
		"http://example.org/bosh/a.tgz":               false,
		"https://example.org@example.com/bosh/a.tgz":  false,
		"https://example.org/bosh/../private/a.tgz":   false,
		"https://example.org/bosh/%2e%2e/a.tgz":       false,
		"https://example.org/bosh/%252e%252e/a.tgz":   false,
		"https://example.org/bosh/..;/private/a.tgz":  false,
		"https://example.org/bosh/..%5cprivate/a.tgz": false,
	} {
		if err := CheckSource(location, []string{"https://example.org/bosh"}); (err == nil) != allowed {
			t.Errorf("%s gives %v", location, err)
		}
	}
	if CheckSource(source+"a.tgz", nil) == nil {
		t.Error("an empty list allows a download")
	}
}
