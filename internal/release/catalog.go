package release

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/trellis-hub/trellis/internal/names"
)

// catalog is what a shoot serves. It is not changed once made.
type catalog struct {
	kinds        map[schema.GroupVersionKind]*meta.RESTMapping
	capabilities *common.Capabilities
	// unknown holds the groups whose discovery failed, which are not therefore empty.
	unknown map[string]bool
}

// currentCatalog costs one empty response while the shoot's APIs stay the same.
func (s *Shoot) currentCatalog(ctx context.Context) (*catalog, error) {
	s.catalogMu.Lock()
	defer s.catalogMu.Unlock()
	etag, err := s.discoveryETag(ctx, s.etag)
	if err != nil {
		return nil, fmt.Errorf("discovering the shoot's APIs: %w", err)
	}
	if etag == "" || etag != s.etag {
		found, err := s.discover()
		if err != nil {
			return nil, fmt.Errorf("discovering the shoot's APIs: %w", err)
		}
		s.etag, s.catalog = etag, s.engine.share(found)
	}
	return s.catalog, nil
}

// share goes by content and not by ETag, which one shoot could choose to mislead the hub about another.
func (e *Engine) share(found *catalog) *catalog {
	var kinds []string
	for kind, mapping := range found.kinds {
		kinds = append(kinds, names.Digest(kind.Group, kind.Version, kind.Kind, mapping.Resource.Resource, string(mapping.Scope.Name())))
	}
	slices.Sort(kinds)
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %#v", kinds, found.capabilities.APIVersions, slices.Sorted(maps.Keys(found.unknown)), found.capabilities.KubeVersion))
	if cached, known := e.catalogs.Get(key); known {
		found, _ = cached.(*catalog)
	}
	e.catalogs.Add(key, found)
	return found
}

// discoveryETag is empty if the server has none.
func (s *Shoot) discoveryETag(ctx context.Context, known string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(s.config.Host, "/")+"/apis", http.NoBody)
	if err != nil {
		return "", err
	}
	request.Header.Set("Accept", discovery.AcceptV2+","+discovery.AcceptV1)
	if known != "" {
		request.Header.Set("If-None-Match", known)
	}
	response, err := s.http.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified {
		return known, nil
	}
	_, err = io.Copy(io.Discard, response.Body)
	return response.Header.Get("ETag"), err
}

func (s *Shoot) discover() (*catalog, error) {
	client, err := discovery.NewDiscoveryClientForConfigAndClient(s.config, s.http)
	if err != nil {
		return nil, err
	}
	version, err := client.ServerVersion()
	if err != nil {
		return nil, err
	}
	found := &catalog{kinds: map[schema.GroupVersionKind]*meta.RESTMapping{}, unknown: map[string]bool{}}
	groups, lists, err := client.ServerGroupsAndResources()
	if partial, ok := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); ok {
		// An aggregated API that is down must not stop charts that do not use it.
		for groupVersion := range partial.Groups {
			found.unknown[groupVersion.Group] = true
		}
	} else if err != nil {
		return nil, err
	}

	var versions []string
	for _, group := range groups {
		for _, served := range group.Versions {
			versions = append(versions, served.GroupVersion)
		}
	}
	for _, list := range lists {
		groupVersion, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return nil, err
		}
		for _, resource := range list.APIResources {
			versions = append(versions, list.GroupVersion+"/"+resource.Kind)
			if !strings.Contains(resource.Name, "/") {
				found.kinds[groupVersion.WithKind(resource.Kind)] = newMapping(groupVersion.WithKind(resource.Kind), resource.Name, resource.Namespaced)
			}
		}
	}
	slices.Sort(versions)
	found.capabilities = &common.Capabilities{
		APIVersions: slices.Compact(versions),
		KubeVersion: common.KubeVersion{Version: version.GitVersion, Major: version.Major, Minor: version.Minor},
		HelmVersion: common.DefaultCapabilities.HelmVersion,
	}
	return found, nil
}

func newMapping(kind schema.GroupVersionKind, resource string, namespaced bool) *meta.RESTMapping {
	mapping := &meta.RESTMapping{GroupVersionKind: kind, Resource: kind.GroupVersion().WithResource(resource), Scope: meta.RESTScopeRoot}
	if namespaced {
		mapping.Scope = meta.RESTScopeNamespace
	}
	return mapping
}

// with returns the catalog as it will be once the given kinds are served.
func (c *catalog) with(mappings []*meta.RESTMapping) *catalog {
	if !slices.ContainsFunc(mappings, func(mapping *meta.RESTMapping) bool { return c.kinds[mapping.GroupVersionKind] == nil }) {
		return c
	}
	capabilities := *c.capabilities
	capabilities.APIVersions = slices.Clone(capabilities.APIVersions)
	extended := &catalog{kinds: maps.Clone(c.kinds), capabilities: &capabilities, unknown: c.unknown}
	for _, mapping := range mappings {
		kind := mapping.GroupVersionKind
		extended.kinds[kind] = mapping
		capabilities.APIVersions = append(capabilities.APIVersions, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
	}
	slices.Sort(capabilities.APIVersions)
	capabilities.APIVersions = slices.Compact(capabilities.APIVersions)
	return extended
}

func (c *catalog) mapping(kind schema.GroupVersionKind) (*meta.RESTMapping, error) {
	if mapping := c.kinds[kind]; mapping != nil {
		return mapping, nil
	}
	if c.unknown[kind.Group] {
		return nil, failure(Interrupted, "the shoot's API group %s is not answering, so kind %s cannot be used", kind.Group, kind.Kind)
	}
	return nil, failure(MissingKind, "the shoot does not serve kind %s in %s; install its CRD first, or use a chart version that fits the cluster", kind.Kind, kind.GroupVersion())
}

// anyVersion is for an earlier release, whose API version the shoot may have dropped since.
func (c *catalog) anyVersion(kind schema.GroupVersionKind) (*meta.RESTMapping, error) {
	mapping, err := c.mapping(kind)
	if err != nil {
		for served, other := range c.kinds {
			if served.GroupKind() == kind.GroupKind() {
				return other, nil
			}
		}
	}
	return mapping, err
}
