//go:build e2e

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/incident"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/view/holders"
)

func TestAudit(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 1, Onboarding: true})
	operator, stream := commandsAs(t, f, "operator"), &auditReader{hub: f.Hub}
	listed := func(t *testing.T, flags ...string) []holders.Holder {
		return decodeOutput[[]holders.Holder](t, f.Trellis(t, append([]string{"access", "--list", "-o", "json"}, flags...)...))
	}
	shoot := harness.Named[fleet.Shoot](harness.Namespace, "shoot-1")

	harness.Step(t, "access is recorded from its grant to its end", func(t *testing.T) {
		holder := holderOfKubeconfig(t, []byte(operator("access", "shoot-1", "--cluster-role", "view", "--ttl", "8h").Must(t).Stdout))
		granted := stream.next(t, "access.granted operator")[0]
		if granted.Shoot.Labels["env"] != "prod" || granted.Access.RoleRefs[0].Name != "view" || granted.Until.Sub(granted.From.Time).Round(time.Hour) != 8*time.Hour {
			t.Errorf("the grant is %+v", granted)
		}
		harness.Contains(t, f.MustTrellis(t, "access", "--list", "-l", "env=prod").Stdout, "default:operator", "view", granted.Object.Name, granted.Access.Account)
		harness.Check(t, sameAs("the holders in dev", len(listed(t, "-l", "env=dev")), 0))
		f.Trellis(t, "access", "--list", "shot-1").MustFail(t, `no Shoot "shot-1"`)

		// A viewer's attempt is enough to get into the shoot's own log.
		attempt := holder.CoreV1().ConfigMaps("default").Delete(t.Context(), "traced", metav1.DeleteOptions{})
		if !slices.ContainsFunc(f.Shoots[0].HubWrites(t), func(w clusters.Write) bool { return w.Name == "traced" && w.User == granted.Access.Account }) {
			t.Errorf("the shoot's log lacks %s, who got: %v", granted.Access.Account, attempt)
		}

		request := harness.Named[fleet.AccessRequest](granted.Object.Namespace, granted.Object.Name)
		f.AwaitReady(t, request)
		f.Platform.Annotate(t, harness.Named[corev1.Secret](request.Namespace, request.Status.SecretRef.Name), fleet.AnnotationRenewAt, "now")
		stream.next(t, "access.renewed operator")
		renewed := awaitNewToken(t, f, request, holder)
		f.Platform.Kubectl(t, "patch", "accessrequest", request.Name, "--type=merge", "-p", "spec: {roleRefs: [{kind: ClusterRole, name: edit}]}").MustFail(t, "names somebody else")
		f.Platform.Edit(t, request, func() {
			request.Spec.RoleRefs[0].Name = "edit"
			delete(request.Annotations, common.AnnotationRequester)
		})
		stream.next(t, "access.changed -")
		f.Platform.Annotate(t, request, fleet.AnnotationCreatedAt, time.Now().Add(-8*time.Hour).Format(time.RFC3339))
		stream.next(t, "access.revoked - Expired")
		f.AwaitNotReady(t, request, fleet.ReasonExpired)
		harness.Check(t, sameAs("the holders", len(listed(t)), 0))
		harness.Check(t, f.Platform.Delete(t.Context(), request))
		f.Platform.AwaitGone(t, request)
		if text := f.Hub.AuditStream(); strings.Contains(text, holder.token) || strings.Contains(text, renewed.token) {
			t.Error("the stream holds a token")
		}
	})
	harness.Step(t, "the manual's query says who had access", func(t *testing.T) {
		if _, err := exec.LookPath("jq"); err != nil {
			t.Skip(err)
		}
		day := func(offset int) string { return time.Now().UTC().AddDate(0, 0, offset).Format(time.DateOnly) }
		harness.Contains(t, accessInMonth(t, f.Hub.AuditStream(), day(-1), day(2)), "default:operator", "default/shoot-1", "edit", "view")
		harness.Check(t, sameAs("later access", accessInMonth(t, f.Hub.AuditStream(), day(2), day(30)), ""))
		harness.Check(t, sameAs("earlier access", accessInMonth(t, f.Hub.AuditStream(), day(-30), day(-1)), ""))
	})
	harness.Step(t, "holds, pins and approvals are recorded", func(t *testing.T) {
		s := stageOn(t, f, "audited", 1)
		s.start("rollout: {waves: [{name: all, approval: Manual}]}")
		operator("hold", "shoot-1", s.name, "--for", "4h", "--reason", "502s").Must(t)
		operator("unhold", "shoot-1").Must(t)
		operator("pin", "shoot-1", s.name, "--reason", "a demo").Must(t)
		operator("unpin", "shoot-1", s.name).Must(t)
		held := stream.next(t, "hold.placed operator", "hold.ended operator Lifted", "pin.placed operator", "pin.ended operator Lifted")[0]
		if held.Shoot.Name != "shoot-1" || held.Change.Registration != s.name || held.Change.Reason != "502s" {
			t.Errorf("the hold is %+v", held)
		}

		s.kubectl("annotate", "configmap/"+s.name, install.AnnotationHoldUntil+"="+incident.FormatHold(time.Now().Add(time.Hour), ""))
		inside := stream.next(t, "hold.placed -")[0]
		harness.Contains(t, inside.Shoot.Name+" "+inside.Change.HeldObject+" "+inside.Change.Manager, "shoot-1 ConfigMap", "kubectl-annotate")
		s.kubectl("annotate", "configmap/"+s.name, install.AnnotationHoldUntil+"-")
		stream.next(t, "hold.ended - Lifted")

		s.change("image: 'app:2'")
		s.awaitRun(2, "AwaitingApproval")
		operator("rollout", "approve", s.name, "--yes").Must(t)
		s.awaitRun(2, "RolledOut")
		s.change("image: 'app:3'")
		s.awaitRun(3, "AwaitingApproval")
		operator("rollout", "expedite", s.name, "--reason", "a hotfix").Must(t)
		s.awaitRun(3, "RolledOut")
		stream.next(t, "rollout.approved operator", "rollout.expedited operator")

		s.selectOnly("none")
		s.Platform.Annotate(t, s.registration(), install.AnnotationApproveRemoval, s.awaitHeld(1))
		s.awaitRemoved(1)
		stream.next(t, "removal.approved -", "removal.approved trellis-hub")
		s.selectOnly("shoot-1")
		s.awaitMessage(s.shoot, "hello")
		operator("uninstall", s.name, "--yes", "--wait").Must(t)
		stream.next(t, "removal.approved operator")
	})
	harness.Step(t, "a tenant is named as the onboarding cluster knows them", func(t *testing.T) {
		applyClass(t, f, "dev", everyShoot+", access: {clusterRoles: [view]}")
		n := newTenant(t, f, "team-a")
		n.await(t, n.claim(t, "app", "dev"), "Bound")
		n.trellis(t, "kubeconfig", "app", "--cluster-role", "view").Must(t)
		harness.Contains(t, stream.next(t, "access.granted tenant")[0].Access.Claim, "team-a/")
		n.kubectl(t, "", "annotate", "--overwrite", "accessclaims", "--all", common.AnnotationRequester+"=boss").MustFail(t, "names somebody else")
	})

	kept := viewRequest("kept", "shoot-1")
	harness.Step(t, "a restart loses nothing and repeats nothing", func(t *testing.T) {
		deleted := viewRequest("deleted", "shoot-1")
		grantAccess(t, f, deleted)
		grantAccess(t, f, kept)
		operator("hold", "shoot-1", "--for", "1h").Must(t)
		stream.next(t, "access.granted -", "access.granted -", "hold.placed operator")
		harness.Eventually(t, func() error {
			return errors.Join(f.Platform.Refresh(t, shoot), sameAs("whether the hold is noted", strings.Contains(shoot.Annotations[common.AnnotationAudit], "hold.placed"), true))
		})
		f.Hub.Kill()
		operator("unhold", "shoot-1").Must(t)
		harness.Check(t, f.Platform.Delete(t.Context(), deleted))
		version := kept.ResourceVersion
		f.Hub.Start(t)
		f.Platform.AwaitGone(t, deleted)
		stream.next(t, "hold.ended operator Lifted", "access.revoked - Deleted")
		f.AwaitReady(t, kept)
		harness.Check(t, sameAs("the version of a request that nothing has touched", kept.ResourceVersion, version))
	})
	harness.Step(t, "a broken stream stops grants, but no revocation", func(t *testing.T) {
		if _, err := os.Stat("/dev/full"); err != nil {
			t.Skip(err)
		}
		holder, waiting := holderOfRequest(t, f, kept), viewRequest("waiting", "shoot-1")
		f.Hub.Stop(t)
		f.Hub.Values = []string{"audit.log=/dev/full"}
		f.Hub.Start(t)
		harness.Check(t, errors.Join(f.Platform.Create(t.Context(), waiting), f.Platform.Delete(t.Context(), kept)))
		harness.Contains(t, f.AwaitNotReady(t, waiting, "AuditFailed").Message, "audit log")
		harness.Check(t, sameAs("the Secret of unrecorded access", waiting.Status.SecretRef, nil))
		holder.awaitRefused(t)
		f.AwaitNotReady(t, kept, "AuditFailed")

		f.Hub.Stop(t)
		f.Hub.Values = nil
		f.Hub.Start(t)
		f.Platform.AwaitGone(t, kept)
		f.AwaitReady(t, waiting)
		stream.next(t, "access.granted -", "access.revoked - Deleted")
	})
	harness.Step(t, "a read-only shoot gives no access", func(t *testing.T) {
		f.Platform.Edit(t, shoot, func() { shoot.Spec.Mode = fleet.ModeReadOnly })
		f.AwaitReady(t, shoot)
		refused := viewRequest("refused", "shoot-1")
		harness.Check(t, f.Platform.Create(t.Context(), refused))
		harness.Contains(t, f.Await(t, refused, common.ConditionStalled, metav1.ConditionTrue, "ShootReadOnly").Message, "--read-only")
		harness.Check(t, f.Platform.Delete(t.Context(), refused))
		f.Platform.AwaitGone(t, refused)
		stream.next(t)
	})
}
