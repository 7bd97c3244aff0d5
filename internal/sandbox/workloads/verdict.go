package workloads

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const (
	// kstatus reports this condition's message for any kind. Its own rules
	// never fail a StatefulSet or DaemonSet, and drop the cause for the others.
	conditionStalled = "Stalled"
	reasonBroken     = "ImagePullBackOff"
)

// failure says why pods of this spec cannot run, and whether that is so.
func failure(spec *corev1.PodSpec) (message string, failed bool) {
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		if IsBroken(c.Image) {
			return fmt.Sprintf("cannot pull image %s: the sandbox fails every tag that contains \"broken\"", c.Image), true
		}
	}
	return "", false
}

// IsBroken reports whether an image is one that fails in every simulator.
func IsBroken(image string) bool { return strings.Contains(imageTag(image), "broken") }

// imageTag accepts any text, as the API server does. A colon before the last
// slash belongs to the registry's port.
func imageTag(image string) string {
	image, _, _ = strings.Cut(image, "@")
	_, tag, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
	return tag
}
