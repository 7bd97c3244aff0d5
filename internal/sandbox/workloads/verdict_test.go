package workloads

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestOnlyTheTagBreaksAnImage(t *testing.T) {
	for image, want := range map[string]bool{
		"app:broken":                         true,
		"example.org:5000/app:1.2-broken-rc": true,
		"app:broken@sha256:abc":              true,
		"app:v1":                             false,
		"broken":                             false,
		"example.org/broken/app:v1":          false,
		"example.org:5000/broken":            false,
		"broken@sha256:abc":                  false,
		"":                                   false,
	} {
		containers := []corev1.Container{{Image: "sidecar:v1"}, {Image: image}}
		for _, spec := range []corev1.PodSpec{{Containers: containers}, {InitContainers: containers}} {
			if _, got := failure(&spec); got != want {
				t.Errorf("image %q fails: %t, want %t", image, got, want)
			}
		}
	}
}
