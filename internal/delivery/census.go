package delivery

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// Census lists extension objects straight from a shoot, whoever made them.
type Census struct{ client client.Reader }

// NewCensus makes no request.
func NewCensus(config *rest.Config, scheme *runtime.Scheme) (Census, error) {
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return Census{}, err
	}
	reader, err := newClient(config, httpClient, scheme)
	return Census{client: reader}, err
}

// Objects returns the kind and name of every object that the duties cover. A kind without a CRD has none; any other failure is an error.
func (c Census) Objects(ctx context.Context, duties []install.Duty) ([]string, error) {
	var found []string
	for kind, list := range map[string]client.ObjectList{
		extensions.KindExtension:    &extensions.ExtensionList{},
		extensions.KindBackupBucket: &extensions.BackupBucketList{},
		extensions.KindBackupEntry:  &extensions.BackupEntryList{},
	} {
		if !slices.ContainsFunc(duties, func(duty install.Duty) bool { return duty.Kind == kind }) {
			continue
		}
		err := c.client.List(ctx, list)
		if err == nil {
			err = meta.EachListItem(list, func(item runtime.Object) error {
				object, _ := item.(extensions.Object)
				if slices.ContainsFunc(duties, func(duty install.Duty) bool { return duty.Kind == kind && duty.Type == object.Request().Type }) {
					found = append(found, kind+" "+object.GetName())
				}
				return nil
			})
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("listing the shoot's %s: %w", resources[kind], err)
		}
	}
	slices.Sort(found)
	return found, nil
}
