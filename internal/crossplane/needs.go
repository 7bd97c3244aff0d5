package crossplane

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/referenced"
)

// Need is one key of a Secret or ConfigMap in the hub's namespace, which a shoot gets a copy of.
type Need struct{ Kind, Name, Key string }

// Needs returns what assignments need, each once.
func Needs(assignments ...services.Assignment) []Need {
	var needs []Need
	add := func(need Need) {
		if !slices.Contains(needs, need) {
			needs = append(needs, need)
		}
	}
	for _, assignment := range assignments {
		for _, ref := range assignment.PullSecretRefs {
			add(Need{install.KindSecret, ref.Name, corev1.DockerConfigJsonKey})
		}
		if ref := assignment.CABundleRef; ref != nil {
			add(Need{install.KindConfigMap, ref.Name, ref.Key})
		}
	}
	return needs
}

// Read returns the content, or an error that wraps referenced.ErrMissing.
func (n Need) Read(ctx context.Context, reader *referenced.Reader) ([]byte, error) {
	key := types.NamespacedName{Namespace: common.HubNamespace, Name: n.Name}
	content, err := reader.Get(ctx, n.Kind, key)
	if err != nil {
		return nil, err
	}
	if len(content.Data[n.Key]) == 0 {
		return nil, fmt.Errorf("the key %s of %s %s %w", n.Key, n.Kind, key, referenced.ErrMissing)
	}
	return content.Data[n.Key], nil
}
