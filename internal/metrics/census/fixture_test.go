package census

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/scheme"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startPlatform has no hub, so status stays as a test writes it.
func startPlatform(t testing.TB) (*rest.Config, client.Client) {
	t.Helper()
	log.SetLogger(logr.Discard())
	config := sandboxtest.Start(t, sandboxtest.Options{}).Platform.Config()
	config.QPS = -1
	c, err := client.New(config, client.Options{Scheme: scheme.New()})
	check(t, err)
	check(t, crds.Platform.Apply(t.Context(), c, nil))
	return config, c
}

func startCache(t testing.TB, config *rest.Config, options cache.Options) cache.Cache {
	t.Helper()
	options.Scheme = scheme.New()
	platform, err := cache.New(config, options)
	check(t, err)
	go func() { _ = platform.Start(t.Context()) }()
	platform.WaitForCacheSync(t.Context())
	_, err = read(t.Context(), platform)
	check(t, err)
	return platform
}

func createFleet(t *testing.T, c client.Client) {
	t.Helper()
	text, err := os.ReadFile("testdata/fleet.yaml")
	check(t, err)
	decoder := serializer.NewCodecFactory(c.Scheme(), serializer.EnableStrict).UniversalDeserializer()
	for document := range strings.SplitSeq(strings.ReplaceAll(string(text), "SOON", reconciler.Stamp(time.Now().Add(time.Hour))), "\n---\n") {
		decoded, _, err := decoder.Decode([]byte(document), nil, nil)
		check(t, err)
		object, _ := decoded.(reconciler.Object)
		if namespaced, _ := c.IsObjectNamespaced(object); namespaced {
			object.SetNamespace(metav1.NamespaceDefault)
		}
		created := reconciler.Clone(object)
		check(t, c.Create(t.Context(), created))
		object.SetResourceVersion(created.GetResourceVersion())
		for i := range object.CommonStatus().Conditions {
			condition := &object.CommonStatus().Conditions[i]
			condition.ObservedGeneration, condition.LastTransitionTime = created.GetGeneration(), metav1.Now()
		}
		check(t, c.Status().Update(t.Context(), object))
	}
}

// lead runs a census, and returns the function that ends it.
func lead(t testing.TB, census *Census) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		_ = census.Start(ctx)
	}()
	sandboxtest.Eventually(t, func() error {
		leaders.mu.Lock()
		defer leaders.mu.Unlock()
		if _, running := leaders.running[census]; !running {
			return fmt.Errorf("the census has not started")
		}
		return nil
	})
	stop = func() { cancel(); <-stopped }
	t.Cleanup(stop)
	return stop
}

// samples holds values by series, each written as name{value,value} in the order of the labels' names.
type samples map[string]float64

func scrape(t testing.TB, collector prometheus.Collector) samples {
	t.Helper()
	registry := prometheus.NewRegistry()
	check(t, registry.Register(collector))
	families, err := registry.Gather()
	check(t, err)
	all := samples{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			var values []string
			for _, label := range metric.GetLabel() {
				values = append(values, label.GetValue())
			}
			all[strings.TrimSuffix(family.GetName()+"{"+strings.Join(values, ",")+"}", "{}")] = metric.GetGauge().GetValue()
		}
	}
	return all
}

func (s samples) nonZero() samples {
	some := samples{}
	for series, value := range s {
		if value != 0 {
			some[series] = value
		}
	}
	return some
}
