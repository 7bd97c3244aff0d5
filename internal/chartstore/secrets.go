package chartstore

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/internal/charts"
)

const (
	// SecretType is the type of the Secrets that hold charts.
	SecretType corev1.SecretType = "install.trellis.dev/chart"
	// Label is on each of those Secrets. Its value is the start of the chart's digest.
	Label = "install.trellis.dev/chart"

	// chartAnnotation tells people which chart a Secret is part of.
	chartAnnotation = "install.trellis.dev/chart-name"
	// storedAnnotation is the time of the last Put that found the Secret in place.
	storedAnnotation = "install.trellis.dev/stored-at"

	dataKey = "chunk"
	// chunkBytes is far below a Secret's 1 MiB, because kubectl apply copies
	// the object, in base64, into an annotation that may take 256 KiB.
	chunkBytes = 160 << 10
)

var namePattern = regexp.MustCompile(`^chart-([0-9a-f]{64})-\d+$`)

// Secrets returns the objects that store a chart. Applying them does what Put does.
func Secrets(a *charts.Archive, namespace string) []*corev1.Secret {
	var secrets []*corev1.Secret
	for chunk := range slices.Chunk(a.Data, chunkBytes) {
		secrets = append(secrets, &corev1.Secret{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
			ObjectMeta: metav1.ObjectMeta{
				Namespace:   namespace,
				Name:        secretName(a.Digest, len(secrets)),
				Labels:      map[string]string{Label: labelValue(a.Digest)},
				Annotations: map[string]string{chartAnnotation: a.Name + "-" + a.Version},
			},
			Type:      SecretType,
			Immutable: new(true),
			Data:      map[string][]byte{dataKey: slices.Clone(chunk)},
		})
	}
	return secrets
}

func secretName(digest string, index int) string {
	return fmt.Sprintf("chart-%s-%d", strings.TrimPrefix(digest, "sha256:"), index)
}

// digestOf is the reverse of secretName.
func digestOf(name string) (string, bool) {
	match := namePattern.FindStringSubmatch(name)
	if match == nil {
		return "", false
	}
	return "sha256:" + match[1], true
}

// labelValue shortens a digest, which is one character too long for a label.
func labelValue(digest string) string {
	return fmt.Sprintf("%.32s", strings.TrimPrefix(digest, "sha256:"))
}
