package rollout

import (
	"context"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/audit"
)

// approve returns copies whose removal the hub has approved. It signs them, so that the audit stream tells its approvals from people's.
func (p *pass) approve(ctx context.Context, installations []*install.ControllerInstallation) (approved []*install.ControllerInstallation, err error) {
	if len(installations) == 0 {
		return nil, nil
	}
	hub, err := clusteraccess.Caller(ctx, p.client)
	if err != nil {
		return nil, err
	}
	for _, installation := range installations {
		installation = installation.DeepCopy()
		audit.Annotate(&installation.ObjectMeta, hub, install.AnnotationApproveRemoval, installation.Spec.Removal.Token)
		approved = append(approved, installation)
	}
	return approved, nil
}
