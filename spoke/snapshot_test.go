package spoke

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/compat"
	"github.com/trellis-hub/trellis/internal/gateway"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/pki"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

const (
	snapshots       = "../internal/compat/testdata"
	credentialsFile = "spoke.yaml"
	joinTokenFile   = "join-token.txt"
)

// Snapshots are written and read at this time, so long ago that a use of the real clock fails now and not in some years.
var snapshotTime = time.Date(2001, time.January, 1, 0, 0, 0, 0, time.UTC)

// Each names a Shoot and its spoke's Secret. The first was cut off in its second renewal, and the other in its join.
var (
	renewingSpoke = types.NamespacedName{Namespace: "default", Name: "snapshot-renewing"}
	joiningSpoke  = types.NamespacedName{Namespace: "default", Name: "snapshot-joining"}
)

func TestSnapshotCredentialsStillConnect(t *testing.T) {
	compat.Each(t, snapshots, writeCredentials, func(t *testing.T, s compat.Snapshot) {
		w := pastWorld(t, s.Objects(t, credentialsFile))
		text := string(s.Read(t, joinTokenFile))
		for key, token := range map[types.NamespacedName]string{renewingSpoke: "", joiningSpoke: text} {
			config := w.storedConfig(key, token)
			check(t, w.opensWhole(config))
			w.run(config)
			sandboxtest.Eventually(t, func() error { return w.reaches(key) })
		}
	})
}

// Each row stands for a release that stored its credentials in another way than the present code expects.
func TestTheCredentialCheckNoticesAnotherFormat(t *testing.T) {
	s := compat.Newest(t, snapshots)
	w := pastWorld(t, s.Objects(t, credentialsFile))
	stored := &corev1.Secret{}
	check(t, admin.Get(t.Context(), renewingSpoke, stored))
	for key, want := range map[string]string{pinKey: "is damaged", earlierKey: "loses a part"} {
		secret := stored.DeepCopy()
		secret.ResourceVersion, secret.Data["other"] = "", secret.Data[key]
		delete(secret.Data, key)
		check(t, admin.Update(t.Context(), secret))
		wantError(t, w.opensWhole(w.storedConfig(renewingSpoke, "")), want)
	}
	wantError(t, w.opensWhole(w.storedConfig(joiningSpoke, "trellis0"+string(s.Read(t, joinTokenFile))[len("trellis0"):])), "does not start with")
}

// pastWorld starts a gateway at snapshotTime, on a platform with the given objects.
func pastWorld(t *testing.T, objects []*unstructured.Unstructured) *world {
	w := newWorld(t)
	w.stopGateway()
	stale := []client.Object{named(&corev1.Secret{}, gateway.AuthorityKey)}
	for _, key := range []types.NamespacedName{renewingSpoke, joiningSpoke} {
		stale = append(stale, named(&corev1.Secret{}, key), named(&fleet.Shoot{}, key))
	}
	for _, object := range stale {
		check(t, client.IgnoreNotFound(admin.Delete(t.Context(), object)))
	}
	compat.Restore(t, admin, objects...)
	w.ahead.Store(int64(time.Until(snapshotTime)))
	w.startGateway()
	return w
}

// storedConfig names this world's gateway, since the stored address is that of an earlier one.
func (w *world) storedConfig(key types.NamespacedName, token string) Config {
	return Config{Cluster: servers.Platform.Config(), Namespace: key.Namespace, SecretName: key.Name, JoinToken: token, GatewayURL: "https://" + w.address}
}

func writeCredentials(t *testing.T, s compat.Snapshot) {
	w := pastWorld(t, nil)
	invited := func(key types.NamespacedName) *agent {
		notice := w.notice()
		notice.URL = "https://gateway.invalid"
		_, token, err := join.Issue(t.Context(), admin, notice, join.Request{Shoot: key, Expires: w.now().Add(24 * time.Hour)})
		check(t, err)
		a, err := newAgent(w.storedConfig(key, token.Encode()), w.now)
		check(t, err)
		check(t, a.recall(t.Context()))
		return a
	}
	nextKey, err := pki.NewKey()
	check(t, err)
	renewing := invited(renewingSpoke)
	check(t, renewing.enrol(t.Context()))
	check(t, renewing.renew(t.Context()))
	renewing.state.renewing = nextKey
	check(t, renewing.remember(t.Context(), renewing.state))

	firstKey, err := pki.NewKey()
	check(t, err)
	joining := invited(joiningSpoke)
	check(t, joining.remember(t.Context(), state{joining: firstKey, joiningHash: joining.token.Hash()}))

	objects := []client.Object{
		named(&corev1.Secret{}, gateway.AuthorityKey),
		named(&fleet.Shoot{}, renewingSpoke), named(&corev1.Secret{}, renewingSpoke), named(&fleet.Shoot{}, joiningSpoke), named(&corev1.Secret{}, joiningSpoke),
	}
	for _, object := range objects {
		check(t, admin.Get(t.Context(), client.ObjectKeyFromObject(object), object))
	}
	s.WriteObjects(t, credentialsFile, objects...)
	s.Write(t, joinTokenFile, []byte(joining.token.Encode()+"\n"))
}

// opensWhole checks that a spoke would write back all that it has read.
func (w *world) opensWhole(config Config) error {
	a, err := newAgent(config, w.now)
	if err != nil {
		return err
	}
	read, err := a.store.load(w.Context())
	if err != nil {
		return err
	}
	again, err := encode(read)
	if stored := a.store.secret.Data; err == nil && (len(stored) == 0 || !maps.EqualFunc(stored, again, slices.Equal)) {
		return fmt.Errorf("the spoke loses a part of %q, and keeps %q", slices.Sorted(maps.Keys(stored)), slices.Sorted(maps.Keys(again)))
	}
	return err
}

func (w *world) reaches(key types.NamespacedName) error {
	shoot := &fleet.Shoot{}
	check(w.T, admin.Get(w.Context(), key, shoot))
	endpoint, outcome := w.gateway.Endpoint(w.Context(), shoot)
	if !outcome.IsDone() {
		return fmt.Errorf("%s: %s: %s", key, outcome.Reason, outcome.Message)
	}
	_, err := w.asHub(endpoint)
	return err
}
