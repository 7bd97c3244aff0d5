package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/lookup"
)

func (e *exam) checkCRDs(ctx context.Context, c *Check) {
	for _, roles := range e.roles() {
		on, where := e.holder(roles[0])
		if !e.available(c, on, "the CRDs of "+where) {
			continue
		}
		kinds := slices.DeleteFunc(slices.Clone(on.kinds), func(k kind) bool { return !slices.Contains(roles, k.home) || !e.hub.runs(k.part) })
		live, errs := make([]*apiextensionsv1.CustomResourceDefinition, len(kinds)), make([]error, len(kinds))
		// By name, since a cluster can have thousands of other CRDs.
		inParallel(len(kinds), func(i int) {
			live[i], errs[i] = lookup.Find[apiextensionsv1.CustomResourceDefinition](ctx, on, client.ObjectKeyFromObject(kinds[i].crd))
		})
		compared := 0
		for i, k := range kinds {
			if errs[i] == nil {
				compared++
				e.checkCRD(ctx, c, on, k, live[i])
			}
		}
		if compared > 0 {
			c.looked("%s on %s", display.Count(compared, "CRD"), where)
		}
		if unreadable := cmp.Or(errs...); unreadable != nil {
			c.failedTo("the CRDs of "+where, unreadable)
		}
	}
}

// checkCRD takes nil for one that is missing.
func (e *exam) checkCRD(ctx context.Context, c *Check, on *cluster, k kind, live *apiextensionsv1.CustomResourceDefinition) {
	item := Item{Name: k.crd.Name}
	report := func(severity Result, reason, message, fix string, commands ...string) {
		item.Commands = commands
		c.found(Finding{Severity: severity, Reason: reason, Message: fmt.Sprintf(message, on.role), Fix: fix}, item)
	}
	// reapply reports what this binary's CRD would mend.
	reapply := func(severity Result, reason, message string) {
		finding := Finding{Severity: severity, Reason: reason, Message: fmt.Sprintf(message, on.role)}
		if e.hub.SkipCRDs {
			finding.Fix = "The hub leaves the CRDs to you. Apply those of this version."
			item.Commands = []string{"trellis crds " + k.crd.Name + " | " + on.command("kubectl", "apply", "--server-side", "--force-conflicts", "-f", "-")}
		} else {
			finding.Fix, finding.Commands = "A hub applies its own CRDs when it starts. Upgrade it if it is older than this binary, and else start it again.", e.restartHub()
		}
		c.found(finding, item)
	}
	if live == nil {
		reapply(Failed, "CRDMissing", "The %s cluster lacks CRDs.")
		return
	}
	if live.DeletionTimestamp != nil {
		report(Failed, "CRDDeleting", "The %s cluster is deleting CRDs, and with them all their objects.",
			"That cannot be called off. Save what is left, start the hub again once the CRD is gone, and restore the objects.",
			on.command("kubectl", "get", live.Name, "-A", "-o", "yaml"))
		return
	}
	if !apihelpers.IsCRDConditionTrue(live, apiextensionsv1.Established) {
		if names := apihelpers.FindCRDCondition(live, apiextensionsv1.NamesAccepted); names != nil && names.Status != apiextensionsv1.ConditionTrue {
			item.Detail = names.Message
		}
		report(Failed, "CRDNotEstablished", "The %s cluster does not serve some of its CRDs.",
			"If a name is in use, delete the other CRD of that group that has it.", on.kubectl("describe", "crd", client.ObjectKeyFromObject(live)))
		return
	}

	lacking, extra := beyond(k.crd, live), beyond(live, k.crd)
	switch {
	case len(lacking) > 0:
		item.Detail = "lacks " + display.Some(lacking)
		reapply(Failed, "CRDOlder", "The %s cluster has CRDs that are older than this binary's, so it drops or refuses what they lack.")
	case len(extra) > 0:
		item.Detail = "also has " + display.Some(extra)
		report(Warning, "CRDNewer", "The %s cluster has CRDs that are newer than this binary's.",
			"Use the trellis binary of the hub's version. This one can drop what it does not know from objects that it writes, and as a hub it would put its older CRDs back.")
	case !equality.Semantic.DeepEqual(k.crd.Spec, live.Spec):
		reapply(Warning, "CRDDiffers", "The %s cluster has CRDs with this binary's fields, but other rules, names, columns or descriptions.")
	}

	storage := storageVersion(live)
	if earlier := slices.DeleteFunc(slices.Clone(live.Status.StoredVersions), func(v string) bool { return v == storage }); len(earlier) > 0 {
		item.Detail = fmt.Sprintf("stores %s, and has stored %s", storage, strings.Join(earlier, ", "))
		report(Warning, "StoredVersions", "The %s cluster may hold objects in versions that are no longer written. No CRD can be applied that lacks those.",
			"Write each object again, and then record that.", migrate(ctx, on, k, storage))
	}
}

func migrate(ctx context.Context, on *cluster, k kind, storage string) string {
	record := on.kubectl("patch", "crd", client.ObjectKeyFromObject(k.crd), "--subresource", "status", "--type", "merge", "-p", fmt.Sprintf(`{"status":{"storedVersions":[%q]}}`, storage))
	some := &metav1.PartialObjectMetadataList{}
	some.SetGroupVersionKind(k.gvk())
	// kubectl replace fails on an empty list.
	if err := on.List(ctx, some, client.Limit(1)); err == nil && len(some.Items) == 0 {
		return record
	}
	return on.command("kubectl", "get", k.crd.Name, "-A", "-o", "json") + " | " + on.command("kubectl", "replace", "-f", "-") + " && " + record
}
