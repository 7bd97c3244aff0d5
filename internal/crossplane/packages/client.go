package packages

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
)

const (
	apiVersion   = Group + "/v1"
	fieldManager = "trellis"
)

// Client reads from the shoot itself. It needs no discovery, since its few kinds are known.
type Client struct{ rest rest.Interface }

// NewClient takes any REST client of the shoot.
func NewClient(shoot rest.Interface) Client { return Client{rest: shoot} }

// List returns the packages of all kinds that the shoot serves, and whether that is all three.
func (c Client) List(ctx context.Context) (all []*Package, served bool, err error) {
	served = true
	for _, kind := range Kinds {
		items, err := list[Package](ctx, c, Resource(kind))
		if client.IgnoreNotFound(err) != nil {
			return nil, false, err
		}
		for _, p := range items {
			p.Kind = string(kind)
		}
		all, served = append(all, items...), served && err == nil
	}
	return all, served, nil
}

// Revisions returns those of one kind of package.
func (c Client) Revisions(ctx context.Context, kind services.Kind) ([]*Revision, error) {
	revisions, err := list[Revision](ctx, c, RevisionResource(kind))
	return revisions, client.IgnoreNotFound(err)
}

// Create makes a package, and updates it from the answer.
func (c Client) Create(ctx context.Context, p *Package) error {
	p.APIVersion = apiVersion
	return send(ctx, at(c.rest.Post(), p).SetHeader("Content-Type", runtime.ContentTypeJSON), p, p)
}

// Update writes the fields of Spec and the hub's label, unless the package has changed meanwhile.
func (c Client) Update(ctx context.Context, p *Package) error {
	var patch struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     struct {
			Spec
			// An empty list must be sent, as null, to clear the field.
			PullSecrets []corev1.LocalObjectReference `json:"packagePullSecrets"`
		} `json:"spec"`
	}
	patch.Metadata = metav1.ObjectMeta{ResourceVersion: p.ResourceVersion, Labels: map[string]string{services.LabelPackage: p.Labels[services.LabelPackage]}}
	patch.Spec.Spec, patch.Spec.PullSecrets = p.Spec, p.Spec.PullSecrets
	return send(ctx, at(c.rest.Patch(types.MergePatchType), p, p.Name), &patch, p)
}

// Delete deletes a package, and leaves its revisions to the garbage collector.
func (c Client) Delete(ctx context.Context, p *Package) error {
	if !p.DeletionTimestamp.IsZero() {
		return nil
	}
	return client.IgnoreNotFound(at(c.rest.Delete(), p, p.Name).Do(ctx).Error())
}

// IsRefusal reports whether the shoot has turned down one package, rather than failed.
func IsRefusal(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err)
}

func at(request *rest.Request, p *Package, name ...string) *rest.Request {
	return request.AbsPath(append([]string{"/apis", apiVersion, Resource(services.Kind(p.Kind))}, name...)...)
}

func list[T Package | Revision](ctx context.Context, c Client, resource string) ([]*T, error) {
	var page struct {
		Items []*T `json:"items"`
	}
	if err := receive(ctx, c.rest.Get().AbsPath("/apis", apiVersion, resource), &page); err != nil {
		return nil, fmt.Errorf("listing %s: %w", resource, err)
	}
	for _, item := range page.Items {
		if item == nil {
			return nil, errors.New("listing " + resource + ": the answer has an empty item")
		}
	}
	return page.Items, nil
}

func send[B, T any](ctx context.Context, request *rest.Request, body *B, into *T) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return receive(ctx, request.Param("fieldManager", fieldManager).Body(encoded), into)
}

func receive[T any](ctx context.Context, request *rest.Request, into *T) error {
	result := request.SetHeader("Accept", runtime.ContentTypeJSON).Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	body, _ := result.Raw()
	var fresh T
	err := json.Unmarshal(body, &fresh)
	*into = fresh
	return err
}
