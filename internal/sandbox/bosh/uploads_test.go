package bosh_test

import (
	"testing"

	"github.com/cloudfoundry/bosh-cli/v7/director"

	"github.com/trellis-hub/trellis/internal/sandbox/bosh"
)

func (f *fixture) wantTaskFailure(err error, code int) {
	f.t.Helper()
	wantError(f.t, err, "state is 'error'")
	f.last().wantCode(f.t, code)
}

func TestUploads(t *testing.T) {
	t.Parallel()
	f := start(t, bosh.Options{})
	f.Publish(releaseURL, release)
	f.Publish(stemcellURL, stemcell)
	f.wantTaskFailure(f.admin.UploadReleaseURL(releaseURL, "wrong", false, false), 30015)
	f.wantTaskFailure(f.admin.UploadStemcellURL(stemcellURL, "wrong", false), 50007)
	f.wantTaskFailure(f.admin.UploadReleaseURL(stemcellURL, "", false, false), 30003)
	f.wantTaskFailure(f.admin.UploadStemcellURL(releaseURL, "", false), 100)
	equal(t, f.Leftovers(), nil)

	for range 2 {
		noError(t, f.admin.WithContext("unrecorded").UploadReleaseURL(releaseURL, release.SHA1, false, false))
		noError(t, f.admin.UploadStemcellURL(stemcellURL, stemcell.SHA1, false))
	}
	equal(t, len(must(f.admin.FindTasksByContextId("unrecorded"))), 0)
	equal(t, append(f.Releases(), f.Stemcells()...), []string{"zookeeper/1.10", "jammy/1.5"})
	jobs := must(must(f.admin.FindRelease(director.NewReleaseSlug("zookeeper", "1.10"))).Jobs())
	equal(t, jobs[1].LinksProvided, []director.Link{{Name: "conn", Type: "zk"}})
	equal(t, must(f.admin.Stemcells())[0].OSName(), "ubuntu-jammy")

	rebuilt := release
	rebuilt.Commit = "decade"
	f.Publish(releaseURL, rebuilt)
	f.wantTaskFailure(f.admin.UploadReleaseURL(releaseURL, "", false, false), 30014)
	f.Unpublish(releaseURL)
	f.wantTaskFailure(f.admin.UploadReleaseURL(releaseURL, "", false, false), 100002)
}

func TestAReleaseIsListedBeforeItIsWhole(t *testing.T) {
	t.Parallel()
	f := start(t, bosh.Options{})
	f.Publish(releaseURL, release)
	jobs := func() int {
		return len(must(must(f.admin.FindRelease(director.NewReleaseSlug("zookeeper", "1.10"))).Jobs()))
	}
	f.FailNextUnpacking()
	f.wantTaskFailure(f.admin.UploadReleaseURL(releaseURL, release.SHA1, false, false), 100)
	equal(t, f.Releases(), []string{"zookeeper/1.10"})
	equal(t, jobs(), 0)
	noError(t, f.admin.UploadReleaseURL(releaseURL, release.SHA1, false, false))
	equal(t, jobs(), len(release.Jobs))
}

func TestDeletingUploads(t *testing.T) {
	t.Parallel()
	f := ready(t)
	older := release
	older.Version = "1.9"
	f.Preload(older)
	f.admin.deploy(manifest(`"1.10"`, "latest")).wantCode(t, 0)
	releases := must(f.admin.Releases())
	equal(t, each(releases, func(r director.Release) string { return r.Version().String() + r.VersionMark("*") }), []string{"1.9", "1.10*"})
	series := must(f.admin.FindReleaseSeries(director.NewReleaseSeriesSlug("zookeeper")))
	f.wantTaskFailure(releases[1].Delete(true), 30008)
	f.wantTaskFailure(series.Delete(true), 30007)
	f.wantTaskFailure(must(f.admin.Stemcells())[0].Delete(true), 50004)

	f.admin.call("DELETE", "/releases/zookeeper?version=7", "").want(t, 302, "")
	f.last().wantCode(t, 30006)
	f.RemoveDeployment("zk")
	noError(t, series.Delete(false))
	f.Vanish("jammy", "1.5")
	equal(t, append(f.Releases(), f.Stemcells()...), nil)
	f.admin.call("DELETE", "/releases/zookeeper?version=1.10", "").want(t, 404, `"code":30005`)
	f.admin.call("DELETE", "/stemcells/jammy/1.5", "").want(t, 302, "")
	f.last().wantCode(t, 50003)
}

func TestFailedDeployKeepsItsReleaseInUse(t *testing.T) {
	t.Parallel()
	f := ready(t)
	f.admin.deploy(manifest("name: server", "name: absent")).wantCode(t, 140029)
	f.wantTaskFailure(must(f.admin.Releases())[0].Delete(false), 30008)
}
