package hub

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/controllers/claim"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/metrics"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/requeue"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

var onboardingRetry = requeue.Pace{First: time.Second, Longest: 15 * time.Second}

const onboardingProbeInterval = 5 * time.Second

// onboarding runs the manager of the tenants' cluster, and starts it again whenever it fails.
// It never returns an error, so an outage there stops no work on the platform.
type onboarding struct {
	config     Config
	kinds      *runtime.Scheme
	platform   tenancy.Platform
	services   []tenancy.Service
	references *referenced.Reader
}

func (o *onboarding) Start(ctx context.Context) error {
	logger := o.config.Logger.WithName("onboarding")
	for failures := 0; ; failures++ {
		err := o.run(ctx, func() {
			logger.Info("The onboarding cluster is up", "host", o.config.Onboarding.Host)
			metrics.OnboardingUp.Set(1)
			failures = 0
		})
		metrics.OnboardingUp.Set(0)
		if ctx.Err() == nil && failures == 0 {
			logger.Error(err, "The onboarding cluster is down; platform work goes on", "host", o.config.Onboarding.Host)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(onboardingRetry.Wait(failures)):
		}
	}
}

// run returns when the cluster stops answering. It calls up once the cache has synced.
func (o *onboarding) run(ctx context.Context, up func()) error {
	probe, err := discovery.NewDiscoveryClientForConfig(o.config.Onboarding)
	if err != nil {
		return err
	}
	answers := func() error {
		return probe.RESTClient().Get().AbsPath("/api/v1/namespaces", metav1.NamespaceSystem).Timeout(requestTimeout).Do(ctx).Error()
	}
	if err := answers(); err != nil {
		return err
	}
	if err := o.applyCRDs(ctx); err != nil {
		return err
	}
	options := baseOptions(o.config, o.kinds, "onboarding")
	options.Cache.ByObject = map[client.Object]cache.ByObject{&corev1.Secret{}: {Label: claim.OwnSecrets}}
	controllers, err := mcmanager.New(o.config.Onboarding, nil, options)
	if err != nil {
		return err
	}
	if err := o.addControllers(ctx, controllers); err != nil {
		return err
	}
	tenants := controllers.GetLocalManager()
	// Each tenant is a namespace.
	if _, err := tenants.GetCache().GetInformer(ctx, referenced.Metadata("Namespace")); err != nil {
		return err
	}
	err = tenants.Add(manager.RunnableFunc(func(running context.Context) error {
		up()
		for {
			select {
			case <-running.Done():
				return nil
			case <-time.After(onboardingProbeInterval):
			}
			if err := answers(); err != nil && ctx.Err() == nil {
				return err
			}
		}
	}))
	if err != nil {
		return err
	}
	return controllers.Start(ctx)
}

func (o *onboarding) applyCRDs(ctx context.Context) error {
	if o.config.SkipCRDs {
		return nil
	}
	bounded := rest.CopyConfig(o.config.Onboarding)
	bounded.Timeout = requestTimeout
	c, err := client.New(bounded, client.Options{Scheme: o.kinds})
	if err != nil {
		return err
	}
	return crds.Onboarding.Apply(ctx, c, o.config.Enable)
}

func (o *onboarding) addControllers(ctx context.Context, controllers mcmanager.Manager) error {
	errs := []error{claim.Setup(ctx, controllers, claim.Options{Platform: o.platform, Referenced: o.references, Services: o.services, Workers: o.config.Workers["claim"]})}
	for _, service := range o.services {
		errs = append(errs, service.Setup(controllers, o.platform))
	}
	return errors.Join(errs...)
}
