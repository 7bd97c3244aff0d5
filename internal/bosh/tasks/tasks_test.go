package tasks

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/director"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
)

var now = time.Unix(1000, 0)

func named(name string) *bosh.Deployment {
	return &bosh.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: name, Annotations: map[string]string{}}}
}

func TestWhatNeedsAnotherDeploy(t *testing.T) {
	type world struct {
		d, provider *bosh.Deployment
		built       manifest.Manifest
	}
	for _, row := range []struct {
		why     string
		deploys bool
		edit    func(*world)
	}{
		{"a new generation with the same manifest", false, func(w *world) { w.d.Generation++ }},
		{"a request that is removed", false, func(w *world) { clear(w.d.Annotations) }},
		{"a provider's redeploy, or two that import from each other would never settle", false, func(w *world) { w.provider.Status.Record.Digest = "new" }},
		{"a provider's manifest that is not deployed yet", false, func(w *world) { w.provider.Status.Record.ManifestDigest = "new" }},
		{"one that is", true, func(w *world) { w.provider.Status.Record.DeployedManifestDigest = "new" }},
		{"another manifest", true, func(w *world) { w.built.Text = "new" }},
		{"another config", true, func(w *world) { w.built.Configs = []string{"new"} }},
		{"another request", true, func(w *world) { w.d.Annotations[bosh.AnnotationRedeploy] = "2" }},
	} {
		w := &world{named("d"), named("provider"), manifest.Manifest{Text: "manifest", Configs: []string{"config"}}}
		w.provider.Status.Record = &bosh.Record{DeployedManifestDigest: "old"}
		w.d.Annotations[bosh.AnnotationRedeploy] = "1"
		w.d.Spec.Containers = []bosh.Container{{ImportedConfiguration: map[string]bosh.Import{"link": {ImportedFrom: "provider"}}}}
		n := manifest.Namespace{Deployments: map[string]*bosh.Deployment{"provider": w.provider}}
		record := Begin(bosh.Record{}, Deploy(w.d, n, w.built), "id", now)
		if row.edit(w); IsFor(record, Deploy(w.d, n, w.built)) == row.deploys {
			t.Errorf("%s: a deploy should be %t", row.why, row.deploys)
		}
	}
}

func TestARecordHoldsWhatEarlierManifestsUsedAndBacksOff(t *testing.T) {
	first, second := Goal{Action: bosh.ActionDeploy, Digest: "1", ManifestDigest: "1", Uses: []string{"AZ/a"}}, Goal{Action: bosh.ActionDeploy, Digest: "2", ManifestDigest: "2", Uses: []string{"AZ/b"}}
	record := End(Begin(bosh.Record{}, first, "id", now), bosh.ResultDone, "", now)
	var waits []time.Duration
	for range 10 {
		record = End(Begin(record, second, "id", now), bosh.ResultRetry, "locked", now)
		waits = append(waits, RetryAt(record).Sub(now))
	}
	if have := fmt.Sprint(record.Uses, " ", record.DeployedManifestDigest, " ", waits[0], waits[1], waits[9]); have != "[AZ/a AZ/b] 1 2s 4s 5m0s" {
		t.Errorf("the uses, what is deployed, and the waits are %s", have)
	}
	if next := Begin(record, first, "id", now); next.Retries != 0 || !IsOpen(next) {
		t.Errorf("another goal begins with %+v", next)
	}
}

func TestACopiedAnnotationNamesNoOtherDeployment(t *testing.T) {
	original, copied := named("original"), named("copied")
	encoded, _ := json.Marshal(Begin(RecordOf(original), Delete(), "id", now))
	original.Annotations[bosh.AnnotationRecord], copied.Annotations[bosh.AnnotationRecord] = string(encoded), string(encoded)
	if record := RecordOf(original); record.ContextID != "id" {
		t.Errorf("the original has %+v", record)
	}
	if record := RecordOf(copied); record.Action != "" || record.DeploymentName != manifest.Name(manifest.KindDeployment, "a", "copied") {
		t.Errorf("the copy has %+v", record)
	}
}

func TestTheLaterOfAnnotationAndStatusCounts(t *testing.T) {
	d := named("d")
	begun := Begin(RecordOf(d), Delete(), "first", now)
	ended := End(begun, bosh.ResultDone, "", now)
	next := Begin(ended, Delete(), "second", now)
	for _, row := range []struct {
		why, want          string
		annotation, status bosh.Record
	}{
		{"status is yet to be written", "second", next, ended},
		{"exported YAML is applied again", "second", ended, next},
		{"it was exported during a task", "firstDone", begun, ended},
	} {
		encoded, _ := json.Marshal(row.annotation)
		d.Annotations[bosh.AnnotationRecord], d.Status.Record = string(encoded), &row.status
		if have := RecordOf(d); have.ContextID+string(have.Result) != row.want {
			t.Errorf("%s: the record is %+v", row.why, have)
		}
	}
}

func TestJudge(t *testing.T) {
	for _, row := range []struct {
		action  bosh.TaskAction
		state   string
		failure director.Failure
		want    bosh.TaskResult
	}{
		{bosh.ActionDeploy, "done", director.Failure{}, bosh.ResultDone},
		{bosh.ActionDeploy, "timeout", director.Failure{}, bosh.ResultRetry},
		{bosh.ActionDeploy, "error", director.Failure{Code: 100, Message: "Failed to acquire lock for lock:deployment:a"}, bosh.ResultRetry},
		{bosh.ActionDeploy, "error", director.Failure{Code: 50003}, bosh.ResultRetry},
		{bosh.ActionDeploy, "error", director.Failure{Code: 100, Message: "the CPI has failed"}, bosh.ResultFailed},
		{bosh.ActionDeploy, "cancelled", director.Failure{}, bosh.ResultFailed},
		{bosh.ActionDelete, "error", director.Failure{Code: 100}, bosh.ResultRetry},
	} {
		if have := Judge(row.action, director.Task{State: row.state}, row.failure); have != row.want {
			t.Errorf("%+v gives %s", row, have)
		}
	}
}
