package release

import (
	"errors"
	"io"
	"net/http"

	"helm.sh/helm/v4/pkg/kube"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/rest"
)

// adapter is the Kubernetes client of Helm's actions. It always applies on the server, which also validates.
type adapter struct{ *operation }

var _ kube.Interface = adapter{}

var unstructuredContent = resource.UnstructuredPlusDefaultContentConfig()

// IsReachable is the registry's concern.
func (adapter) IsReachable() error { return nil }

// Build parses a manifest. Helm asks for validation only of what it is going to apply.
func (a adapter) Build(reader io.Reader, toApply bool) (kube.ResourceList, error) {
	manifest, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	parse := a.parseExisting
	if toApply {
		parse = a.parseNew
	}
	objects, err := parse(string(manifest))
	if err != nil {
		return nil, err
	}

	infos := make(kube.ResourceList, 0, len(objects))
	for _, object := range objects {
		client, err := a.restClient(object)
		if err != nil {
			return nil, err
		}
		infos = append(infos, &resource.Info{
			Client: client, Mapping: object.mapping,
			Namespace: object.GetNamespace(), Name: object.GetName(), Object: object.Unstructured,
		})
	}
	return infos, nil
}

func (o *operation) parseNew(manifest string) ([]Object, error) {
	if objects, known := o.built[manifest]; known {
		return objects, nil
	}
	parsed, err := parse(manifest)
	if err != nil {
		return nil, err
	}
	// A chart may use the kinds that it defines.
	o.catalog = o.catalog.with(kindsDefinedBy(parsed))
	objects, err := o.catalog.placeAll(parsed, o.release.Namespace)
	if err == nil {
		o.built[manifest] = objects
	}
	return objects, err
}

func (o *operation) parseExisting(manifest string) ([]Object, error) {
	if objects, known := o.existing[manifest]; known {
		return objects, nil
	}
	objects, err := o.catalog.placeExisting(manifest, o.release.Namespace)
	if err == nil {
		o.existing[manifest] = objects
	}
	return objects, err
}

// restClient serves only Helm's check of who owns an object.
func (o *operation) restClient(object Object) (*rest.RESTClient, error) {
	config, groupVersion, client := *o.config, object.mapping.Resource.GroupVersion(), o.http
	if o.lacksNamespace && object.GetNamespace() == o.release.Namespace {
		client = &http.Client{Transport: nothingThere{}}
	}
	config.ContentConfig = unstructuredContent
	config.GroupVersion, config.APIPath = &groupVersion, "/apis"
	if groupVersion.Group == "" {
		config.APIPath = "/api"
	}
	return rest.RESTClientForConfigAndClient(&config, client)
}

func objectsOf(infos kube.ResourceList) []Object {
	objects := make([]Object, len(infos))
	for i, info := range infos {
		objects[i].Unstructured, _ = info.Object.(*unstructured.Unstructured)
		objects[i].mapping = info.Mapping
	}
	return objects
}

// Create gets hooks, and the objects of a release if none exists yet.
func (a adapter) Create(infos kube.ResourceList, _ ...kube.ClientCreateOption) (*kube.Result, error) {
	return &kube.Result{Created: infos}, a.applyAll(objectsOf(infos), a.create)
}

// Update leaves the removal of old objects to Wait, which an install calls too.
func (a adapter) Update(_, target kube.ResourceList, _ ...kube.ClientUpdateOption) (*kube.Result, error) {
	a.untouched = false
	return &kube.Result{Updated: target}, a.applyAll(objectsOf(target), a.update)
}

func (a adapter) Delete(infos kube.ResourceList, _ metav1.DeletionPropagation) (*kube.Result, []error) {
	if a.deletionErr = inBatches(objectsOf(infos), a.remove); a.deletionErr != nil {
		return nil, []error{a.deletionErr}
	}
	return &kube.Result{Deleted: infos}, nil
}

func (a adapter) GetWaiter(kube.WaitStrategy) (kube.Waiter, error) { return waiter(a), nil }

// GetPodList finds no pods, so that hooks' logs, which may hold secrets, stay in the shoot.
func (adapter) GetPodList(string, metav1.ListOptions) (*corev1.PodList, error) {
	return &corev1.PodList{}, nil
}

func (adapter) OutputContainerLogsForPodList(*corev1.PodList, string, func(namespace, pod, container string) io.Writer) error {
	return nil
}

// Get serves only `helm status`.
func (adapter) Get(kube.ResourceList, bool) (map[string][]runtime.Object, error) {
	return nil, errors.ErrUnsupported
}

// BuildTable serves only `helm status`.
func (adapter) BuildTable(io.Reader, bool) (kube.ResourceList, error) {
	return nil, errors.ErrUnsupported
}
