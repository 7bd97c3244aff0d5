package dashboard

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/view/state"
)

// BenchmarkThousandShoots has ten releases on each. Making them takes a few minutes.
func BenchmarkThousandShoots(b *testing.B) {
	installs := []string{"backup", "certs", "cni", "csi", "ingress", "logs", "mesh", "metrics", "policy", "secrets"}
	for _, name := range installs {
		a := newAddon(name, "1.2.3")
		check(b, create(b.Context(), a.registration, a.deployment))
	}
	var group errgroup.Group
	group.SetLimit(16)
	for i := range 1000 {
		objects := []client.Object{newShoot(fmt.Sprint("large-", i), "large")}
		for _, name := range installs {
			objects = append(objects, newRelease(name, objects[0].GetName(), "1.2.3"))
		}
		group.Go(func() error { return create(b.Context(), objects...) })
	}
	check(b, group.Wait())
	s := start(b, Options{})
	s.await(b, "/", http.StatusOK, "summary", "Releases up to date 10001 of")

	for name, path := range map[string]string{"fleet": "/", "rollout": "/rollouts/logs", "shoot": "/shoots/default/large-7"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(s.get(b, path).html)), "bytes")
			}
		})
	}
	b.Run("unchanged", func(b *testing.B) {
		again := s.with("If-None-Match", s.get(b, "/").header.Get("ETag"))
		for b.Loop() {
			again.get(b, "/")
		}
	})

	browser := startChromium(b)
	b.Run("load", func(b *testing.B) {
		page, total := openTab(browser, b, s, "/"), 0.0
		page.keepScreenshot("thousand")
		for b.Loop() {
			page.visit("/")
			// Asking for a size makes the browser lay the page out.
			elapsed, err := strconv.ParseFloat(page.eval("(document.body.offsetHeight, performance.now())"), 64)
			check(b, err)
			total += elapsed
		}
		b.ReportMetric(total/float64(b.N), "ms/load")
	})
	b.Run("change", func(b *testing.B) {
		page, release, changes := openTab(browser, b, s, "/"), newRelease("logs", "large-900", "1.2.3"), 0
		for b.Loop() {
			changes++
			message := fmt.Sprintf("failure %d.", changes)
			setStatus(b, release, statusOf(state.Failed, "Unhealthy", message))
			page.await(textOf("#concerns"), message)
		}
	})
}
