package compat

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/accounts"
	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/blueprint"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/bosh/tasks"
	"github.com/trellis-hub/trellis/internal/bosh/uploads"
	"github.com/trellis-hub/trellis/internal/incident"
	"github.com/trellis-hub/trellis/internal/installrights"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
	"github.com/trellis-hub/trellis/internal/rootaccount"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

const meaningsFile = "meanings.txt"

func TestSnapshotObjectsMeanTheSame(t *testing.T) {
	write := func(t *testing.T, s Snapshot) {
		s.WriteObjects(t, ObjectsFile, samples(t)...)
		s.Write(t, meaningsFile, meanings(t, s.Objects(t, ObjectsFile)).text())
	}
	Each(t, testdata, write, func(t *testing.T, s Snapshot) {
		report(t, meanings(t, s.Objects(t, ObjectsFile)).breachesOf(s.Read(t, meaningsFile)))
	})
}

// meanings lists what the hub reads from annotations, and the names by which it finds what it has made for an object.
func meanings(t *testing.T, objects []*unstructured.Unstructured) listing {
	l := listing{}
	for _, stored := range objects {
		object, err := Decode(stored)
		must(t, err)
		note := func(format string, args ...any) { l.add(describe(stored), format, args...) }
		if object.GetAnnotations()[common.AnnotationAudit] != "" {
			seen := audit.LedgerOf(object).See(audit.Sighting{Kind: stored.GetKind(), Object: object, At: then})
			note("has %d acts in its audit ledger, and %d to record", len(seen.Ledger.Entries), len(seen.Records))
		}
		if created := reconciler.CreatedAt(object); !created.Equal(then) {
			note("was first made at %s", reconciler.Stamp(created))
		}
		noteFleet(t, object, note)
		noteInstall(t, object, note)
		noteBOSH(t, object, note)
	}
	return l
}

func noteFleet(t *testing.T, object client.Object, note func(string, ...any)) {
	key := client.ObjectKeyFromObject(object)
	switch object := object.(type) {
	case *fleet.Shoot:
		for _, source := range []string{"web", "other"} {
			hold, err := incident.HoldOn(object, source, then)
			must(t, err)
			if hold != nil {
				note("holds %s until %s for %q", source, reconciler.Stamp(hold.Until.Time), hold.Reason)
			}
		}
		if pin := incident.PinOn(object, "web", then); pin != nil {
			note("pins web to %s until %s for %q", pin.Revision, encode(t, pin.Until), pin.Reason)
		}
		note("accepts the cluster %q and the key %q", object.AcceptedClusterID(), object.AcceptedSpokeKey())
		note("has a token until %s, spent: %t", reconciler.Stamp(join.Expiry(object)), join.IsSpent(object))
		note("has the tenants %v", tenancy.Marks(object))
		note("has its credential in one of %v", rootaccount.SecretNames(object.Name))
		manager, err := clusteraccess.New(admin, clusteraccess.Options{Controller: "installer"})
		must(t, err)
		note("has the installer's AccessRequest %s", manager.RequestKey(key))
	case *fleet.AccessRequest:
		note("has the account %s", accounts.Username(object))
	case *fleet.ShootClaim:
		note("has the ShootBinding %s", tenancy.BindingKey(key).Name)
	case *fleet.ShootBinding:
		note("has the BlueprintInstance %s", blueprint.InstanceName(object))
	case *fleet.BlueprintInstance:
		note("has the revision %s", blueprint.Revision(object.Spec.Recipe))
	}
}

func noteInstall(t *testing.T, object client.Object, note func(string, ...any)) {
	switch object := object.(type) {
	case *install.ControllerRegistration:
		run, reason := incident.Expedited(object)
		note("expedites run %d for %q", run, reason)
	case *install.ControllerInstallation:
		note("labels its records %s", release.SlotOf(object).Installation)
		note("has the account %s", installrights.OwnAccount(object.Spec.Release))
	case *install.DeploymentRevision:
		// A revision is named after this text, so the order of its fields matters.
		text, err := json.Marshal(object.Spec)
		must(t, err)
		note("has a spec whose JSON has the digest %s", names.Digest(string(text)))
	}
}

func noteBOSH(t *testing.T, object client.Object, note func(string, ...any)) {
	switch object := object.(type) {
	case *bosh.Team:
		note("is %s on the Director, with the Secret %s", manifest.TeamName(object.Namespace), directors.MemberKey(object.Namespace))
	case *bosh.Upload:
		note("is found as %s", uploads.New(object.Spec.Director, object.Spec.Kind, object.Spec.Name, object.Spec.Version).Name)
	case *bosh.Deployment:
		note("has the record %s", encode(t, tasks.RecordOf(object)))
	}
}

func TestTheCheckOfMeaningsNoticesAnAnnotationThatIsNotUnderstood(t *testing.T) {
	s := Newest(t, testdata)
	objects := s.Objects(t, ObjectsFile)
	for _, object := range objects {
		if annotations := object.GetAnnotations(); annotations[install.AnnotationPinPrefix+"web"] != "" {
			annotations[install.AnnotationPinPrefix+"web"] = "web-0123456789ab until 2020-02-01"
			object.SetAnnotations(annotations)
		}
	}
	wantBreaches(t, "a pin in another format", meanings(t, objects).breachesOf(s.Read(t, meaningsFile)),
		`Shoot.fleet.trellis.dev kubeconfig: no longer pins web to web-0123456789ab until "2020-02-01T00:00:00Z" for "a regression"`,
		"Shoot.fleet.trellis.dev kubeconfig: no longer has 3 acts in its audit ledger, and 0 to record")
}
