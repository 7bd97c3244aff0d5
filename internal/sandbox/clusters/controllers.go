package clusters

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/trellis-hub/trellis/internal/sandbox/crossplane"
	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

// enabledControllers leaves out all that deal with Pods, which would fight the
// simulator. It also leaves out the one that expires Jobs: they finish at once
// here, and could be gone before Helm has seen that its hook succeeded.
var enabledControllers = []string{
	"clusterrole-aggregation-controller",
	"garbage-collector-controller",
	"namespace-controller",
	"persistentvolume-protection-controller",
	"persistentvolumeclaim-protection-controller",
	"root-ca-certificate-publisher-controller",
	"serviceaccount-controller",
	"serviceaccount-token-controller",
}

func (c *Cluster) startControllers(ctx context.Context) error {
	kubeconfig := c.file(controllersKubeconfigFile)
	if err := c.writeKubeconfig(kubeconfig, c.credentials.controllers); err != nil {
		return err
	}
	clients, err := kubernetes.NewForConfig(c.Config())
	if err != nil {
		return err
	}
	c.controllers, err = c.host.run(c.Name+"-controller-manager", c.host.programs.ControllerManager, []string{
		"--kubeconfig=" + kubeconfig,
		"--controllers=" + strings.Join(enabledControllers, ","),
		"--root-ca-file=" + c.file(caCertFile),
		"--service-account-private-key-file=" + c.file(signingKeyFile),
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=500",
		"--kube-api-burst=1000",
	})
	if err != nil {
		return err
	}
	if c.shoot {
		if err := c.startSimulator(ctx); err != nil {
			return err
		}
	}
	ctx, cancel := whileRunning(ctx, c.apiServer)
	defer cancel()
	return await(ctx, c.controllers, func(ctx context.Context) error { return checkControllers(ctx, clients) })
}

// checkControllers passes once the built-in roles grant what they should, and Pods can be created.
func checkControllers(ctx context.Context, clients kubernetes.Interface) error {
	// Rules flow from view to edit to admin, one step at a time. Only view contributes this one.
	readsNamespaces := func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Resources, "namespaces") }
	for _, name := range []string{"view", "edit", "admin"} {
		role, err := clients.RbacV1().ClusterRoles().Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(role.Rules, readsNamespaces) {
			return errors.New("the ClusterRole " + name + " is not aggregated")
		}
	}
	_, err := clients.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
	return err
}

func (c *Cluster) startSimulator(ctx context.Context) error {
	log, err := os.OpenFile(c.host.dir.log(c.Name+"-workloads"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	ctx = logr.NewContext(context.WithoutCancel(ctx), logr.FromSlogHandler(slog.NewTextHandler(log, nil)))
	ctx, cancel := context.WithCancel(ctx)
	config := c.configFor(c.credentials.simulator)
	var running sync.WaitGroup
	running.Go(func() {
		if err := workloads.Run(ctx, config); err != nil {
			c.host.fail(fmt.Errorf("simulate the workloads of %s: %w", c.Name, err))
		}
	})
	running.Go(func() {
		if err := crossplane.Run(ctx, config); err != nil {
			c.host.fail(fmt.Errorf("simulate Crossplane in %s: %w", c.Name, err))
		}
	})
	if c.simulator != nil {
		running.Go(func() {
			if err := c.simulator(ctx, config); err != nil {
				c.host.fail(fmt.Errorf("simulate %s: %w", c.Name, err))
			}
		})
	}
	c.stopSimulator = func() {
		cancel()
		running.Wait()
		_ = log.Close()
	}
	return nil
}
