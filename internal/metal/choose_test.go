package metal

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
)

func TestChoose(t *testing.T) {
	wish := Wish{Machine: types.NamespacedName{Namespace: "site", Name: "m"}, Selector: labels.SelectorFromSet(labels.Set{"size": "large"}), FailureDomain: "rack-1"}
	host := func(name string, change func(*BareMetalHost)) BareMetalHost {
		h := BareMetalHost{ObjectMeta: metav1.ObjectMeta{Namespace: "site", Name: name, Labels: map[string]string{"size": "large", LabelFailureDomain: "rack-1"}}}
		h.Status.Provisioning.State = StateAvailable
		change(&h)
		return h
	}
	annotated := func(key string) func(*BareMetalHost) {
		return func(h *BareMetalHost) { h.Annotations = map[string]string{key: ""} }
	}
	unfit := []BareMetalHost{
		host("small", func(h *BareMetalHost) { h.Labels["size"] = "small" }),
		host("elsewhere", func(h *BareMetalHost) { h.Labels[LabelFailureDomain] = "rack-2" }),
		host("of a namesake in another provider", func(h *BareMetalHost) {
			h.Spec.ConsumerRef = &corev1.ObjectReference{APIVersion: "infrastructure.cluster.x-k8s.io/v1alpha2", Kind: infrastructure.KindBareMetalMachine, Namespace: "site", Name: "m"}
		}),
		host("imaged by hand", func(h *BareMetalHost) { h.Spec.Image = &infrastructure.Image{} }),
		host("leaving", func(h *BareMetalHost) { h.DeletionTimestamp = new(metav1.Now()) }),
		host("paused", annotated(AnnotationPaused)),
		host("marked", annotated(AnnotationUnhealthy)),
		host("failing", func(h *BareMetalHost) { h.Status.ErrorMessage = "no answer" }),
		host("new", func(h *BareMetalHost) { h.Status.Provisioning.State = StateInspecting }),
	}
	free := host("free", func(*BareMetalHost) {})
	own := host("own", func(h *BareMetalHost) { h.Spec.ConsumerRef, h.Labels = ConsumerRef(wish.Machine), nil })

	const census = "1 being deleted, 1 in another failure domain, 2 in use, 1 not available yet, 1 not selected, 1 paused, 2 unhealthy"
	for _, row := range []struct {
		why    string
		hosts  []BareMetalHost
		wanted map[string]bool
		want   string
	}{
		{"each unfit host is counted once", unfit, nil, census},
		{"no hosts", nil, nil, "there is none"},
		{"the one that fits", append(unfit, free), nil, "free"},
		{"another machine is about to have it", []BareMetalHost{free}, map[string]bool{"free": true}, "1 in use"},
		{"one that names the machine wins, so that it never has two", []BareMetalHost{free, own}, nil, "own"},
	} {
		if name, census := wish.Choose(row.hosts, row.wanted); name+census != row.want {
			t.Errorf("%s: got %q, want %q", row.why, name+census, row.want)
		}
	}
}
