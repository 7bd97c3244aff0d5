//go:build e2e

package e2e

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/charts/chartstest"
)

const (
	// A chart that looks its password up keeps it in upgrades. One that does not must never be rendered anew.
	lookedUpPassword = `{{ $old := lookup "v1" "Secret" .Release.Namespace "password" }}
{apiVersion: v1, kind: Secret, metadata: {name: password}, data: {password: {{ dig "data" "password" (randAlpha 12 | b64enc) $old | quote }}}}`
	randomPassword = `{apiVersion: v1, kind: Secret, metadata: {name: password}, stringData: {password: "{{ randAlpha 12 }}"}}`

	chaosClass = `source: {pool: {shootSelector: {matchExpressions: [{key: name, operator: Exists}]}, shared: {capacity: 20, quota: {pods: 5}}}}, access: {clusterRoles: [view]}`
	// kept is how many of each thing stay before the oldest is removed.
	kept = 3
)

// asked is what users have asked for, and what they have taken back.
type asked struct {
	// lasting are upgraded again and again, and passing are installed once and later uninstalled.
	lasting, passing []*wanted
	claims           []*fleet.ShootClaim
	grants           []*grant
	removed          []removal
	// uninstalled holds, by release, how many writes each shoot had seen before.
	uninstalled map[string][]int
	refused     int
}

type wanted struct {
	*addon
	version, message string
}

type removal struct {
	cluster *harness.Cluster
	object  client.Object
}

func (c *chaos) addon(name string) *wanted {
	a := addonOn(c.t, c.Fleet, name)
	a.selector = "name"
	return &wanted{addon: a, version: "1.0.0", message: "hello"}
}

func (c *chaos) askForTheFirst() {
	c.uninstalled = map[string][]int{}
	applyClass(c.t, c.Fleet, "shared", chaosClass)
	c.lasting = []*wanted{c.addon("at-once"), c.addon("in-turn")}
	c.lasting[0].hubSecret("charts", map[string]string{"ca.crt": string(c.registry.CA())})
	for _, w := range c.lasting {
		c.upgrade(w)
	}
}

func (c *chaos) upgrade(w *wanted) {
	hooks := hookTemplate("pre-upgrade", "run:1", "") + hookTemplate("post-install", "run:1", "")
	files := w.files(w.version, chartTree{"templates/app.yaml": workloadTemplate + hooks, "templates/password.yaml": lookedUpPassword})
	c.registry.Push(w.name, w.version, chartstest.Archive(c.t, files))
	limit := map[bool]string{true: "100%", false: "1"}[w == c.lasting[0]]
	w.submit(c.registry.URL(w.name), "--version", w.version, "--ca-secret", "charts", "--set", "image=app:"+w.message+",message="+w.message, "--max-unavailable", limit).Must(c.t)
}

// askForMore sets work going, and does not wait for it.
func (c *chaos) askForMore(round int) {
	name := fmt.Sprint("round-", round)
	if len(c.passing) == kept {
		c.uninstall(c.passing[0])
		c.passing = c.passing[1:]
	}
	if len(c.claims) == kept {
		c.remove(c.Onboarding, c.claims[0])
		c.claims = c.claims[1:]
	}
	// What was granted before this round is revoked in it, but for one.
	for _, g := range c.grants[:max(len(c.grants)-1, 0)] {
		if !g.revoked {
			g.revoked = true
			c.remove(g.home, g.object)
		}
	}
	c.drift()

	claim := c.tenant.claim(c.t, name, "shared")
	request := viewRequest(name, c.Shoots[c.random.IntN(len(c.Shoots))].Name)
	harness.Check(c.t, c.Platform.Create(c.t.Context(), request))
	grants := []*grant{{home: c.Onboarding, object: c.tenant.access(c.t, name, claim.Name, "view")}, {home: c.Platform, object: request}}
	if round%2 == 0 {
		slices.Reverse(grants)
	}
	c.claims, c.grants = append(c.claims, claim), append(c.grants, grants...)

	fresh := c.addon(name)
	files := chartTree{"templates/app.yaml": workloadTemplate + hookTemplate("post-install", "run:1", ""), "templates/password.yaml": randomPassword}
	fresh.submit(fresh.chart(fresh.version, files), "--max-unavailable", "100%").Must(c.t)
	c.passing = append(c.passing, fresh)
	for _, w := range c.lasting {
		if w.message = name; c.random.IntN(2) == 0 {
			w.version = fmt.Sprintf("1.0.%d", round)
		}
		c.upgrade(w)
	}
}

func (c *chaos) uninstall(w *wanted) {
	for _, shoot := range c.Shoots {
		c.uninstalled[w.name] = append(c.uninstalled[w.name], len(shoot.HubWrites(c.t)))
		c.removed = append(c.removed, removal{shoot, w.configMap()}, removal{c.Platform, w.installation(shoot)})
	}
	c.MustTrellis(c.t, "uninstall", w.name, "--yes")
	c.removed = append(c.removed, removal{c.Platform, w.registration()})
}

func (c *chaos) remove(cluster *harness.Cluster, object client.Object) {
	harness.Check(c.t, cluster.Delete(c.t.Context(), object))
	c.removed = append(c.removed, removal{cluster, object})
}

func (c *chaos) drift() {
	shoot, w := c.Shoots[c.random.IntN(len(c.Shoots))], c.lasting[c.random.IntN(len(c.lasting))]
	edit := client.RawPatch(types.MergePatchType, []byte(`{"data": {"message": "drifted"}}`))
	harness.Check(c.t, shoot.Patch(c.t.Context(), harness.Named[corev1.ConfigMap](w.name, w.name), edit))
}
