package metrics

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

func TestFreeTextAddsNoSeries(t *testing.T) {
	series := func() int {
		return testutil.CollectAndCount(ReleaseOperations) + testutil.CollectAndCount(GatewayRefusals)
	}
	before := series()
	others := []prometheus.Counter{ReleaseOperations.WithLabelValues("deploy", Other), GatewayRefusals.WithLabelValues(Other)}
	was := testutil.ToFloat64(others[0]) + testutil.ToFloat64(others[1])
	for i := range 100 {
		ReleaseOperations.WithLabelValues("deploy", fmt.Sprint("cause ", i)).Inc()
		GatewayRefusals.WithLabelValues(fmt.Sprint("reason ", i)).Inc()
	}
	if after := series(); after != before {
		t.Errorf("%d series have become %d", before, after)
	}
	if counted := testutil.ToFloat64(others[0]) + testutil.ToFloat64(others[1]) - was; counted != 200 {
		t.Errorf("%v of 200 were counted as %s", counted, Other)
	}
}

func TestShootsShareOneHost(t *testing.T) {
	var configs []*rest.Config
	for range 4 {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") }))
		defer server.Close()
		configs = append(configs, &rest.Config{Host: server.URL})
	}
	if err := NameOnlyHosts(configs[0]); err != nil {
		t.Fatal(err)
	}
	before := requestsByHost(t)
	for _, config := range configs {
		if _, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerVersion(); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	for host, count := range requestsByHost(t) {
		if count > before[host] {
			got = append(got, fmt.Sprint(host, " ", count-before[host]))
		}
	}
	slices.Sort(got)
	if want := []string{strings.TrimPrefix(configs[0].Host, "http://") + " 1", "shoot 3"}; !slices.Equal(got, want) {
		t.Errorf("the requests by host are %q, want %q", got, want)
	}
}

func requestsByHost(t *testing.T) map[string]float64 {
	t.Helper()
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			for _, label := range metric.GetLabel() {
				if family.GetName() == "rest_client_requests_total" && label.GetName() == "host" {
					counts[label.GetValue()] += metric.GetCounter().GetValue()
				}
			}
		}
	}
	return counts
}

func TestAuditLogCountsFailuresAndPassesThemOn(t *testing.T) {
	before := testutil.ToFloat64(auditFailures)
	var written strings.Builder
	if n, err := AuditLog(&written).Write([]byte("line")); n != 4 || err != nil || written.String() != "line" {
		t.Errorf("wrote %d bytes, %q: %v", n, written.String(), err)
	}
	reader, broken := io.Pipe()
	_ = reader.Close()
	if _, err := AuditLog(broken).Write([]byte("line")); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("the error is %v", err)
	}
	if counted := testutil.ToFloat64(auditFailures) - before; counted != 1 {
		t.Errorf("%v failures were counted, want 1", counted)
	}
	if AuditLog(nil) != nil {
		t.Error("no log has become a log")
	}
}
