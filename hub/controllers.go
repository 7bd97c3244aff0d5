package hub

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/controllers/accessrequest"
	auditcontroller "github.com/trellis-hub/trellis/controllers/audit"
	"github.com/trellis-hub/trellis/controllers/backup"
	"github.com/trellis-hub/trellis/controllers/binding"
	"github.com/trellis-hub/trellis/controllers/demand"
	"github.com/trellis-hub/trellis/controllers/deployment"
	"github.com/trellis-hub/trellis/controllers/extension"
	"github.com/trellis-hub/trellis/controllers/installation"
	"github.com/trellis-hub/trellis/controllers/plan"
	"github.com/trellis-hub/trellis/controllers/rollout"
	"github.com/trellis-hub/trellis/controllers/shoot"
	"github.com/trellis-hub/trellis/controllers/shootclass"
	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/delivery"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/metrics"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// shared is what the hub has one of, for its optional parts.
type shared struct {
	config     Config
	references *referenced.Reader
	charts     *chartstore.Store
	resolver   *inputs.Resolver
}

func (m *managers) addControllers(ctx context.Context, config Config) error {
	platform := m.shoot.GetLocalManager()
	references, err := referenced.NewReader(ctx, platform.GetCache(), platform.GetAPIReader())
	if err != nil {
		return err
	}
	courier, err := delivery.NewCourier(platform.GetClient(), m.registry, references)
	if err != nil {
		return err
	}
	spokes, err := m.addGateway(ctx, config)
	if err != nil {
		return err
	}
	profiles, err := m.addInventories(ctx, config, references)
	if err != nil {
		return err
	}
	charts := chartstore.New(platform.GetClient(), common.HubNamespace)
	resolver := inputs.NewResolver(references)
	workers, stream := config.Workers, audit.NewStream(metrics.AuditLog(config.AuditLog))
	tenants := &onboarding{config: config, kinds: platform.GetScheme(), references: references, platform: tenancy.Platform{
		Client: client.WithFieldOwner(platform.GetClient(), "trellis-onboarding"), Live: platform.GetAPIReader(), Cache: platform.GetCache(),
	}}
	parts := shared{config: config, references: references, charts: charts, resolver: resolver}
	clusterAPI, err := m.addClusterAPI(ctx, parts)
	if err != nil {
		return err
	}
	if config.enabled(featureCrossplane) {
		service, err := m.addCrossplane(parts)
		if err != nil {
			return err
		}
		tenants.services = append(tenants.services, service)
	}
	if config.enabled(featureBOSH) {
		service, err := m.addBOSH(parts)
		if err != nil {
			return err
		}
		tenants.services = append(tenants.services, service)
	}

	return errors.Join(
		shoot.Setup(m.shoot, shoot.Options{
			Registry: m.registry, Referenced: references, Spokes: spokes, ClusterAPI: clusterAPI, ClusterProfiles: profiles,
			AllowedExecCommands: config.AllowedExecCommands, Workers: workers["registry"],
		}),
		accessrequest.Setup(m.shoot, accessrequest.Options{Registry: m.registry, Referenced: references, Audit: stream, Workers: workers["access"]}),
		installation.Setup(m.shoot, installation.Options{Registry: m.registry, Inputs: resolver, Charts: charts, Courier: courier, Workers: workers["installer"]}),
		extension.Setup(m.shoot, extension.Options{Registry: m.registry, Courier: courier, Workers: workers["extension"]}),
		backup.Setup(m.shoot, backup.Options{Registry: m.registry, Courier: courier, BucketWorkers: workers["backupbucket"], EntryWorkers: workers["backupentry"]}),
		plan.Setup(m.shoot, plan.Options{Registry: m.registry, Peers: m.peers, Inputs: resolver, Charts: charts, Referenced: references, Workers: workers["plan"]}),
		binding.Setup(m.shoot, binding.Options{Registry: m.registry, HasClusterAPI: config.enabled(featureClusterAPI), Workers: workers["binding"]}),

		auditcontroller.Setup(m.fleet, auditcontroller.Options{Stream: stream, HasCrossplane: config.enabled(featureCrossplane)}),
		shootclass.Setup(m.fleet, shootclass.Options{HasGateway: config.hasGateway(), HasClusterAPI: config.enabled(featureClusterAPI)}),
		deployment.Setup(m.fleet, deployment.Options{Charts: charts, Referenced: references, Workers: workers["deployment"]}),
		demand.Setup(m.fleet, demand.Options{Workers: workers["demand"]}),
		rollout.Setup(m.fleet, rollout.Options{Inputs: resolver, Workers: workers["rollout"]}),
		m.fleet.GetLocalManager().Add(tenants),
		m.addMetrics(config),
	)
}
