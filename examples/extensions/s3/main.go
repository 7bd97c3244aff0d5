// Command s3 is a Trellis extension controller. It runs in a shoot, and looks after
// the BackupBuckets and BackupEntries of the type s3 on an S3-compatible server.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
)

func main() {
	flag.Parse() // controller-runtime adds --kubeconfig.
	ctrl.SetLogger(zap.New())
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "s3:", err)
		os.Exit(1)
	}
}

func run() error {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), extensions.AddToScheme(scheme)); err != nil {
		return err
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	manager, err := ctrl.NewManager(config, ctrl.Options{Scheme: scheme, Metrics: metrics.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	// Without a cache, no data goes on the word of an outdated policy, and Secrets need no right to list.
	live, err := client.New(config, client.Options{Scheme: scheme, HTTPClient: manager.GetHTTPClient(), Mapper: manager.GetRESTMapper()})
	if err != nil {
		return err
	}
	if err := errors.Join(
		register(manager, live, &extensions.BackupBucket{}, buckets{live}),
		register(manager, live, &extensions.BackupEntry{}, entries{live}),
	); err != nil {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}
