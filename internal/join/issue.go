package join

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/retry"
)

// Request asks for a token for a Shoot.
type Request struct {
	Shoot types.NamespacedName
	// Labels are added to those that the Shoot has.
	Labels  map[string]string
	Expires time.Time
	// Rejoin is for a Shoot that is connected already, and takes that connection away.
	Rejoin bool
}

// Issue creates or updates a Shoot so that it accepts a new token.
func Issue(ctx context.Context, platform client.Client, notice Notice, request Request) (shoot *fleet.Shoot, token Token, err error) {
	err = retry.OnConflict(func() error {
		shoot = &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Namespace: request.Shoot.Namespace, Name: request.Shoot.Name}}
		_, err := controllerutil.CreateOrUpdate(ctx, platform, shoot, func() (err error) {
			if err := request.check(shoot); err != nil {
				return err
			}
			for key, value := range request.Labels {
				metav1.SetMetaDataLabel(&shoot.ObjectMeta, key, value)
			}
			token, err = notice.Invite(shoot, request.Expires)
			return err
		})
		return err
	})
	return shoot, token, err
}

func (r Request) check(shoot *fleet.Shoot) error {
	switch exists := shoot.UID != ""; {
	case !exists && r.Rejoin:
		return fmt.Errorf("there is no Shoot %s to rejoin: check the name and -n, or leave out --rejoin", r.Shoot)
	case !shoot.DeletionTimestamp.IsZero():
		return fmt.Errorf("the Shoot %s is being deleted: try again once it is gone", r.Shoot)
	case !exists || r.Rejoin:
	case shoot.Spec.Connection.Spoke == nil:
		return fmt.Errorf("the Shoot %s exists, and connects without a spoke: to move it to one and keep its installations, add --rejoin", r.Shoot)
	case shoot.AcceptedSpokeKey() != "":
		return fmt.Errorf("the Shoot %s has a spoke already: to revoke that spoke's key and keep the installations, add --rejoin", r.Shoot)
	}
	return nil
}
