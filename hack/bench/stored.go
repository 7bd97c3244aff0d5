package main

import (
	"context"
	"encoding/json"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// weighObjects measures what grows with the fleet in the platform's etcd, which stores our kinds as JSON.
func (t *trial) weighObjects(ctx context.Context) error {
	var objects, size int
	for _, list := range []client.ObjectList{&fleet.ShootList{}, &fleet.AccessRequestList{}, &install.ControllerInstallationList{}, &corev1.SecretList{}} {
		listErr := t.platform.List(ctx, list)
		encoded, err := json.Marshal(list)
		if err = errors.Join(err, listErr); err != nil {
			return err
		}
		objects, size = objects+meta.LenList(list), size+len(encoded)
	}
	t.report.figure("on the platform, for each shoot", "%.1f objects, %.1f KB as JSON", float64(objects)/float64(t.size), float64(size)/1000/float64(t.size))
	return nil
}
