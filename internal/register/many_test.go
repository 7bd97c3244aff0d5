package register

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"
)

func TestNamesForContexts(t *testing.T) {
	const east, west = "arn:aws:eks:us-east-1:1:cluster/twin", "arn:aws:eks:us-west-2:1:cluster/twin"
	want := map[string]string{
		"eu-1.example.org": "eu-1.example.org", "arn:aws:eks:eu-west-1:1:cluster/Prod": "prod", "gke_shop_europe-west1_a": "gke-shop-europe-west1-a",
		"admin@lab": "admin-lab", "dev": "dev",
	}
	// These have no name of their own, and get a suffix.
	contexts := []string{east, west, "Dev", "集群", strings.Repeat("x", 70)}
	for context := range want {
		contexts = append(contexts, context)
	}
	names, seen := NamesFor(contexts), map[string]bool{}
	for _, context := range contexts {
		name := names[context]
		if !IsName(name) || seen[name] || want[context] != "" && name != want[context] {
			t.Errorf("%s is called %q", context, name)
		}
		seen[name] = true
	}
}

func TestManyGoesOnPastFailuresAndRegistersAClusterOnce(t *testing.T) {
	request := func(name string, edit func(*rest.Config)) Request {
		from := load(t, set.Shoots[0].KubeconfigPath)
		edit(from.Config)
		return Request{Shoot: key(name), From: from}
	}
	var got []string
	Many(t.Context(), platform, []Request{
		request("expired", func(c *rest.Config) { c.CertData, c.KeyData, c.BearerToken = nil, nil, "expired" }),
		request("first", func(*rest.Config) {}),
		request("second", func(*rest.Config) {}),
		// The same server, at what looks like another address.
		request("first-alias", func(c *rest.Config) { c.Host += "/" }),
	}, func(outcome Outcome) {
		_, inCluster := errors.AsType[*ClusterError](outcome.Err)
		switch name := strings.TrimSuffix(outcome.Shoot.Name, "-alias"); {
		case outcome.Err == nil:
			t.Cleanup(func() { check(t, platform.Delete(context.Background(), outcome.Result.Shoot)) })
			got = append(got, name+" registered")
		case outcome.Skipped():
			got = append(got, name+" skipped")
		case inCluster:
			got = append(got, name+" failed")
		}
	})
	slices.Sort(got)
	if diff := cmp.Diff([]string{"expired failed", "first registered", "first skipped", "second skipped"}, got); diff != "" {
		t.Error(diff)
	}
}
