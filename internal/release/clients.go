package release

import (
	"context"
	"fmt"
	"maps"
	"net/http"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type clients struct {
	config   *rest.Config
	http     *http.Client
	core     corev1client.CoreV1Interface
	dynamic  dynamic.Interface
	metadata metadata.Interface
}

func newClients(config *rest.Config, transport http.RoundTripper) (c clients, err error) {
	c.config, c.http = config, &http.Client{Transport: transport}
	binary := rest.CopyConfig(config)
	binary.ContentType = runtime.ContentTypeProtobuf
	if c.core, err = corev1client.NewForConfigAndClient(binary, c.http); err != nil {
		return c, err
	}
	if c.dynamic, err = dynamic.NewForConfigAndClient(config, c.http); err != nil {
		return c, err
	}
	c.metadata, err = metadata.NewForConfigAndClient(config, c.http)
	return c, err
}

func (c clients) resource(id ObjectID) dynamic.ResourceInterface {
	return c.dynamic.Resource(id.Resource).Namespace(id.Namespace)
}

func (c clients) readRecord(ctx context.Context, record Record) (*releasev1.Release, error) {
	secret, err := c.core.Secrets(record.namespace).Get(ctx, record.secret, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("reading a release record: %w", err)
	}
	release, err := decodeRecord(secret.Data[recordKey])
	if err != nil {
		return nil, fmt.Errorf("the release record in Secret %s/%s is damaged (%w); delete that Secret", record.namespace, record.secret, err)
	}
	release.Labels = map[string]string{}
	maps.Copy(release.Labels, secret.Labels)
	return release, nil
}

// get returns nil for an object that does not exist.
func (c clients) get(ctx context.Context, id ObjectID) (*unstructured.Unstructured, error) {
	live, err := c.resource(id).Get(ctx, id.Name, metav1.GetOptions{})
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return live, nil
}

// listRecords lists those of the releases with a name, without their content. No namespace means all.
func (c clients) listRecords(ctx context.Context, namespace, name string) (*metav1.PartialObjectMetadataList, error) {
	selector := labels.Set{recordOwnerLabel: "helm", recordNameLabel: name}
	return c.metadata.Resource(RecordResource).Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector.String()})
}
