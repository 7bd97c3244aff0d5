package inputs

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

var (
	servers  *clusters.Set
	resolver *Resolver
)

func TestMain(m *testing.M) {
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true}, &servers, setUp))
}

// setUp stores one Secret for each state that a test needs, so that none has to wait for a cache.
func setUp(ctx context.Context, set *clusters.Set) error {
	live, err := client.New(set.Platform.Config(), client.Options{})
	if err != nil {
		return err
	}
	secret := func(name, token, key, unused string) client.Object {
		return &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: common.HubNamespace, Name: name},
			Data:       map[string][]byte{"token": []byte(token), "key": []byte(key), "unused": []byte(unused)},
		}
	}
	for _, object := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: common.HubNamespace}},
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: common.HubNamespace, Name: "site"}, Data: map[string]string{"domain": "example.org"}},
		secret("api", "hunter2", "\xff", "\xff"),
		secret("other-token", "hunter3", "\xff", "\xff"),
		secret("other-key", "hunter2", "\xfe", "\xff"),
		secret("other-unused", "hunter2", "\xff", "\xfe"),
	} {
		if err := live.Create(ctx, object); err != nil {
			return err
		}
	}
	informers, err := cache.New(set.Platform.Config(), cache.Options{})
	if err != nil {
		return err
	}
	reader, err := referenced.NewReader(ctx, informers, live)
	resolver = NewResolver(reader)
	go func() { _ = informers.Start(ctx) }()
	return err
}

func raw(text string) *apiextensionsv1.JSON { return &apiextensionsv1.JSON{Raw: []byte(text)} }

// scene is all that values are completed from.
type scene struct {
	revision install.DeploymentRevision
	shoot    fleet.Shoot
}

func newScene(values string) *scene {
	s := &scene{}
	s.shoot.ObjectMeta = metav1.ObjectMeta{Namespace: "default", Name: "eu-1", Labels: map[string]string{"env": "prod", "region": "eu"}}
	s.shoot.Spec.Vars = raw(`{"zones":["a","b"],"size":3}`)
	s.shoot.Spec.Provider = &fleet.Component{Type: "aws"}
	s.shoot.Spec.Extensions = []fleet.Extension{{Type: "dns", ProviderConfig: raw(`{"zone":"eu.example.org"}`)}, {Type: "other", ProviderConfig: raw(`{}`)}}
	s.revision.Spec.Helm.Values = raw(values)
	s.revision.Spec.Resources = []install.NamedResource{
		{Name: "api", ResourceRef: install.ResourceReference{Kind: install.KindSecret, Reference: common.Reference{Name: "api"}}},
		{Name: "site", ResourceRef: install.ResourceReference{Kind: install.KindConfigMap, Reference: common.Reference{Name: "site"}}},
		{Name: "gone", ResourceRef: install.ResourceReference{Kind: install.KindSecret, Reference: common.Reference{Name: "gone"}}},
	}
	return s
}

func (s *scene) override(env, values string) *scene {
	helm := &s.revision.Spec.Helm
	helm.Overrides = append(helm.Overrides, install.Override{ShootSelector: metav1.LabelSelector{MatchLabels: map[string]string{"env": env}}, Values: *raw(values)})
	return s
}

func (s *scene) useSecret(name string) { s.revision.Spec.Resources[0].ResourceRef.Name = name }

func (s *scene) resolve(t *testing.T) *Resolved {
	t.Helper()
	resolved, err := resolver.Resolve(t.Context(), &s.revision, &s.shoot, "dns")
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

func TestResolve(t *testing.T) {
	resolved := newScene(`{"who":"${shoot.namespace}/${shoot.name}","cloud":"${shoot.provider.type}","zones":"${shoot.vars.zones}","m":{"a":1,"b":1,"c":1}}`).
		override("prod", `{"m":{"b":2,"c":2},"token":"${resources.api.token}","host":"${resources.site.domain}"}`).
		override("dev", `{"m":{"a":9},"needs":"${resources.gone.key}"}`).
		override("prod", `{"m":{"c":null},"zone":"${extension.providerConfig.zone}"}`).
		resolve(t)
	got, err := json.Marshal(resolved.Values)
	const want = `{"cloud":"aws","host":"example.org","m":{"a":1,"b":2,"c":null},"token":"hunter2","who":"default/eu-1","zone":"eu.example.org","zones":["a","b"]}`
	if err != nil || string(got) != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
	if !slices.Contains(resolved.Secrets, "hunter2") || slices.Contains(resolved.Secrets, "example.org") {
		t.Errorf("the secrets are %q", resolved.Secrets)
	}
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	for placeholder, want := range map[string]string{
		"${shoot.labels.zone}":             "zone",
		"${shoot.networking.type}":         "networking",
		"${resources.api.password}":        "password",
		"${resources.gone.key}":            "Secret trellis-system/gone",
		"${extension.providerConfig.none}": "none",
	} {
		s := newScene(`{"a":"` + placeholder + `"}`)
		_, err := resolver.Resolve(t.Context(), &s.revision, &s.shoot, "dns")
		if _, invalid := errors.AsType[InvalidError](err); !invalid || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want an InvalidError that names %q", placeholder, err, want)
		}
	}
}

const usedInputs = `{"region":"${shoot.labels.region}","size":"${shoot.vars.size}","token":"${resources.api.token}","keys":["${resources.api.key}"],"zone":"${extension.providerConfig.zone}"}`

func TestOnlyWhatTheValuesUseChangesTheDigest(t *testing.T) {
	base := newScene(usedInputs).resolve(t).Digest
	for _, row := range []struct {
		why     string
		edit    func(*scene)
		changes bool
	}{
		{"a used label", func(s *scene) { s.shoot.Labels["region"] = "us" }, true},
		{"a used variable's type", func(s *scene) { s.shoot.Spec.Vars = raw(`{"size":"3"}`) }, true},
		{"the extension's configuration", func(s *scene) { s.shoot.Spec.Extensions[0].ProviderConfig = raw(`{"zone":"x"}`) }, true},
		{"a used key", func(s *scene) { s.useSecret("other-token") }, true},
		{"a used binary key, which JSON cannot show", func(s *scene) { s.useSecret("other-key") }, true},
		{"an override for this shoot", func(s *scene) { s.override("prod", `{"more":1}`) }, true},

		{"an unused label", func(s *scene) { s.shoot.Labels["team"] = "a" }, false},
		{"the shoot's name, which is unused", func(s *scene) { s.shoot.Name = "eu-2" }, false},
		{"an unused variable, and a number's spelling", func(s *scene) { s.shoot.Spec.Vars = raw(`{"size":3.0}`) }, false},
		{"another extension", func(s *scene) { s.shoot.Spec.Extensions[1].ProviderConfig = raw(`{"zone":"x"}`) }, false},
		{"an unused key, and the Secret's name", func(s *scene) { s.useSecret("other-unused") }, false},
		{"an override for other shoots", func(s *scene) { s.override("dev", `{"more":1}`) }, false},
		{"a literal in place of its placeholder", func(s *scene) { s.override("prod", `{"region":"eu"}`) }, false},
		{"settings that do not reach the chart", func(s *scene) { s.revision.Spec.Helm.Ignore = []install.IgnoreRule{{Kind: "Job"}} }, false},
	} {
		t.Run(row.why, func(t *testing.T) {
			s := newScene(usedInputs)
			row.edit(s)
			if changed := s.resolve(t).Digest != base; changed != row.changes {
				t.Errorf("the digest changed: %t", changed)
			}
		})
	}
}

// A hub that computes other digests upgrades every release of its fleet. Mend the code, not this table.
func TestDigestsKeepTheirFormat(t *testing.T) {
	for values, want := range map[string]string{
		`{}`: "9d6bac5f05d5fff782bebffae88f3d74",
		`{"z":[1,0.5,1000000,9007199254740993,true,null],"a":{"text":"<é>"}}`: "1bf70de25c3ecc5f3fa55858df09bad3",
		usedInputs: "ad8719858267dfc215114574fe2d373e",
	} {
		if got := newScene(values).resolve(t).Digest; got != want {
			t.Errorf("%s: got %s, want %s", values, got, want)
		}
	}
}
