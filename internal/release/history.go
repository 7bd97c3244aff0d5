package release

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/drift"
)

// Labels of a release record. The first group is Helm's.
const (
	recordNameLabel    = "name"
	recordOwnerLabel   = "owner"
	recordStatusLabel  = "status"
	recordVersionLabel = "version"
	createdAtLabel     = "createdAt"
	modifiedAtLabel    = "modifiedAt"

	// installationLabel says whose release it is.
	installationLabel = "trellis.dev/installation"
	// appliedLabel is a digest of the chart and values.
	appliedLabel = "trellis.dev/applied"
	// appliedVersionLabel repeats the version. Stock helm copies all labels to
	// the next record, so this is how its upgrades and rollbacks show.
	appliedVersionLabel = "trellis.dev/applied-version"
	// These hold the version too, for the same reason.
	untouchedLabel = "trellis.dev/untouched"
	uninstallLabel = "trellis.dev/uninstall"
	adoptingLabel  = "trellis.dev/adopting"
	testedLabel    = "trellis.dev/tested"
)

// RecordSelector selects the Secrets that are release records.
const RecordSelector = recordOwnerLabel + "=helm"

// RecordResource is where release records are kept.
var RecordResource = corev1.SchemeGroupVersion.WithResource("secrets")

// OfRecord returns the release that a record belongs to.
func OfRecord(record metav1.Object) install.Release {
	return install.Release{Namespace: record.GetNamespace(), Name: record.GetLabels()[recordNameLabel]}
}

// Record is what a release record's labels say.
type Record struct {
	Version int
	Status  common.Status
	// Installation is empty for a release that the hub did not make.
	Installation string
	// Applied is empty unless the hub wrote this very record.
	Applied string
	// Untouched means that this upgrade, and each since the running record, failed before it applied the release's objects.
	Untouched bool
	// HubUninstalls means that the hub itself began to uninstall this record.
	HubUninstalls bool
	// Adopting means that the hub has written this record over objects that were running already.
	Adopting bool
	// Tested means that the chart's tests have passed with this record.
	Tested bool
	// Controller names the GitOps controller that has written it, if one has.
	Controller string
	// Changed is when the record was last written.
	Changed time.Time

	// ResourceVersion is that of the record's Secret.
	ResourceVersion string

	namespace, secret string
}

// History is a release's records, oldest first, as of one moment.
type History struct {
	Records []Record
	// ResourceVersion is that moment.
	ResourceVersion string
}

// Last returns the newest record, or nil.
func (h History) Last() *Record {
	if len(h.Records) == 0 {
		return nil
	}
	return &h.Records[len(h.Records)-1]
}

// Running returns the newest record that was ever deployed, or nil.
func (h History) Running() *Record {
	for i, record := range slices.Backward(h.Records) {
		switch record.Status {
		case common.StatusDeployed, common.StatusSuperseded, common.StatusUninstalling:
			return &h.Records[i]
		case common.StatusUninstalled:
			return nil
		default:
		}
	}
	return nil
}

// Intact returns the running record if it still says what should be in the shoot, and else nil.
func (h History) Intact() *Record {
	if last := h.Last(); last != nil && (last.Status == common.StatusDeployed || last.Status == common.StatusFailed && last.Untouched) {
		return h.Running()
	}
	return nil
}

// IsOwnedBy reports whether an installation may uninstall the release. An adoption that has not succeeded gives no such right.
func (h History) IsOwnedBy(installation string) bool {
	last, running := h.Last(), h.Running()
	if last == nil || last.Installation != installation {
		return false
	}
	if running != nil {
		return running.Installation == installation
	}
	return !slices.ContainsFunc(h.sinceLastSuccess(), func(record Record) bool { return record.Adopting })
}

// Rival names whoever else looks after the release, if they have written over an installation's records after a time.
func (h History) Rival(installation string, after time.Time) string {
	last := h.Last()
	switch {
	case last == nil || !last.Changed.After(after) || !slices.ContainsFunc(h.Records, func(record Record) bool { return record.Installation == installation }):
		return ""
	case last.Installation != installation && last.Installation != "":
		return "another Trellis installation"
	}
	return last.Controller
}

func (h History) sort() {
	slices.SortFunc(h.Records, func(a, b Record) int { return cmp.Compare(a.Version, b.Version) })
}

// sinceLastSuccess returns the newest record that was surely deployed, and every attempt after it.
func (h History) sinceLastSuccess() []Record {
	for i, record := range slices.Backward(h.Records) {
		switch record.Status {
		case common.StatusDeployed, common.StatusSuperseded:
			return h.Records[i:]
		case common.StatusUninstalled:
			return h.Records[i+1:]
		default:
		}
	}
	return h.Records
}

// History lists a release's records, without their content.
func (c clients) History(ctx context.Context, release install.Release) (History, error) {
	list, err := c.listRecords(ctx, release.Namespace, release.Name)
	if err != nil {
		return History{}, fmt.Errorf("listing the records of release %s: %w", release, err)
	}
	history := History{ResourceVersion: list.ResourceVersion}
	for i := range list.Items {
		history.Records = append(history.Records, recordOf(&list.Items[i]))
	}
	history.sort()
	return history, nil
}

func recordOf(secret metav1.Object) Record {
	labels := secret.GetLabels()
	record := Record{
		Status:          common.Status(labels[recordStatusLabel]),
		Installation:    labels[installationLabel],
		Changed:         secret.GetCreationTimestamp().Time,
		namespace:       secret.GetNamespace(),
		secret:          secret.GetName(),
		ResourceVersion: secret.GetResourceVersion(),
	}
	record.Version, _ = strconv.Atoi(labels[recordVersionLabel])
	if labels[appliedVersionLabel] == labels[recordVersionLabel] {
		record.Applied = labels[appliedLabel]
	}
	record.Untouched = labels[untouchedLabel] == strconv.Itoa(record.Version)
	record.HubUninstalls = labels[uninstallLabel] == strconv.Itoa(record.Version)
	record.Adopting = labels[adoptingLabel] == strconv.Itoa(record.Version)
	record.Tested = labels[testedLabel] == strconv.Itoa(record.Version)
	for _, entry := range secret.GetManagedFields() {
		record.Controller = cmp.Or(record.Controller, drift.Controller(entry.Manager))
	}
	if seconds, err := strconv.ParseInt(labels[modifiedAtLabel], 10, 64); err == nil && time.Unix(seconds, 0).After(record.Changed) {
		record.Changed = time.Unix(seconds, 0)
	}
	return record
}

// Unfinished reports whether the action that wrote the record is still running, or was cut off.
func (r Record) Unfinished() bool {
	return r.Status.IsPending() || r.Status == common.StatusUninstalling
}
