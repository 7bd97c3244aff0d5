package charts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	orasregistry "oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

const (
	ociScheme = "oci"

	chartLayerType       = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	legacyChartLayerType = "application/tar+gzip"

	maxManifestBytes = 4 << 20
	maxTagListBytes  = 8 << 20
)

// A tag cannot hold the + of a version, so Helm writes _ for it.
func toTag(version string) string { return strings.ReplaceAll(version, "+", "_") }
func toVersion(tag string) string { return strings.ReplaceAll(tag, "_", "+") }

func parseReference(u *url.URL) (orasregistry.Reference, error) {
	if u.RawQuery != "" {
		return orasregistry.Reference{}, errors.New("an oci:// URL cannot have a query")
	}
	name, tag, tagged := strings.Cut(u.Path, ":")
	if tagged {
		name += ":" + toTag(tag)
	}
	ref, err := orasregistry.ParseReference(u.Host + name)
	if err == nil && ref.Reference == "" && strings.ContainsAny(name, ":@") {
		err = errors.New("the tag or digest is empty")
	}
	return ref, err
}

// registry fetches one chart from an OCI registry.
type registry struct {
	repo *remote.Repository
}

func newRegistry(u *url.URL, client *http.Client, credential auth.Credential, plainHTTP bool) (*registry, error) {
	ref, err := parseReference(u)
	if err != nil {
		return nil, invalidError{err}
	}
	return &registry{repo: &remote.Repository{
		Reference:        ref,
		PlainHTTP:        plainHTTP,
		MaxMetadataBytes: maxManifestBytes,
		Client: &auth.Client{
			Client:     client,
			Header:     http.Header{"User-Agent": {userAgent}},
			Credential: auth.StaticCredential(ref.Registry, credential),
			Cache:      auth.NewCache(),
		},
	}}, nil
}

func (r *registry) fetch(ctx context.Context, version string) (*Archive, error) {
	ref := r.repo.Reference
	if ref.ValidateReferenceAsDigest() == nil {
		a, err := r.pull(ctx, ref.Reference)
		if err != nil {
			return nil, err
		}
		if err := requireVersion(a, toVersion(version)); err != nil {
			return nil, err
		}
		return a, nil
	}
	tag, err := r.chooseTag(ctx, version)
	if err != nil {
		return nil, err
	}
	a, err := r.pull(ctx, tag)
	if errors.Is(err, errNoManifest) {
		// The list only improves the message.
		if versions, listErr := r.versions(ctx, tag); listErr == nil {
			return nil, unknownVersion(versions, toVersion(tag))
		}
	}
	return a, err
}

// chooseTag lists tags only for a range: a login may be allowed to pull but not to list.
func (r *registry) chooseTag(ctx context.Context, version string) (string, error) {
	ref := r.repo.Reference
	if ref.Reference != "" {
		if version != "" && toTag(version) != ref.Reference {
			return "", invalidf("the URL's tag differs from the version %q: give only one", version)
		}
		return ref.Reference, nil
	}
	if _, err := parseRange(version); err != nil || isFullVersion(version) {
		ref.Reference = toTag(version)
		if ref.ValidateReferenceAsTag() != nil {
			return "", invalidf("version %q is neither a tag nor a semver range", version)
		}
		return ref.Reference, nil
	}
	versions, err := r.versions(ctx, version)
	if err != nil {
		return "", err
	}
	picked, err := pickVersion(versions, version)
	return toTag(picked), err
}

// versions returns, as versions, the tags that are full versions or equal want.
func (r *registry) versions(ctx context.Context, want string) ([]string, error) {
	var versions []string
	size := 0
	err := r.repo.Tags(ctx, "", func(page []string) error {
		for _, tag := range page {
			if size += len(tag) + 1; size > maxTagListBytes {
				return fmt.Errorf("the list is larger than the limit of %d MiB: name an exact version", maxTagListBytes>>20)
			}
			if isFullVersion(toVersion(tag)) || tag == want {
				versions = append(versions, toVersion(tag))
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("listing tags: %w", registryError(err))
	}
	return versions, nil
}

var errNoManifest = errors.New("the registry has no such chart, tag or digest")

func (r *registry) pull(ctx context.Context, reference string) (*Archive, error) {
	layer, err := r.chartLayer(ctx, reference)
	if err != nil {
		return nil, err
	}
	if layer.Size > MaxPackedBytes {
		return nil, errPackedSize
	}
	data, err := content.FetchAll(ctx, r.repo.Blobs(), layer)
	if err != nil {
		return nil, fmt.Errorf("downloading the chart: %w", registryError(err))
	}
	return openFetched(data)
}

func (r *registry) chartLayer(ctx context.Context, reference string) (ocispec.Descriptor, error) {
	data, err := r.manifest(ctx, reference)
	if errors.Is(err, errdef.ErrNotFound) {
		return ocispec.Descriptor{}, fmt.Errorf("%s: %w", reference, errNoManifest)
	} else if err != nil {
		return ocispec.Descriptor{}, fmt.Errorf("reading the manifest of %s: %w", reference, registryError(err))
	}
	var manifest ocispec.Manifest
	if err := json.Unmarshal(data, &manifest); err != nil {
		return ocispec.Descriptor{}, fmt.Errorf("the manifest of %s is malformed: %w", reference, err)
	}
	i := slices.IndexFunc(manifest.Layers, func(layer ocispec.Descriptor) bool {
		return layer.MediaType == chartLayerType || layer.MediaType == legacyChartLayerType
	})
	if i < 0 {
		return ocispec.Descriptor{}, invalidf("%s is not a Helm chart: it has no layer of type %s", reference, chartLayerType)
	}
	// The digest becomes part of a URL, and picks the hash that verifies the layer.
	if err := manifest.Layers[i].Digest.Validate(); err != nil {
		return ocispec.Descriptor{}, invalidf("the manifest of %s has a bad layer digest: %w", reference, err)
	}
	return manifest.Layers[i], nil
}

func (r *registry) manifest(ctx context.Context, reference string) ([]byte, error) {
	desc, body, err := r.repo.FetchReference(ctx, reference)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	if desc.Size > maxManifestBytes {
		return nil, invalidf("larger than the limit of %d MiB", maxManifestBytes>>20)
	}
	return content.ReadAll(body, desc)
}

func registryError(err error) error {
	var response *errcode.ErrorResponse
	switch {
	case errors.As(err, &response):
		return statusError(response.StatusCode)
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return statusError(http.StatusUnauthorized)
	default:
		return transportError(err)
	}
}
