package charts

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"oras.land/oras-go/v2/registry/remote/auth"
)

// repository fetches one chart over HTTP.
type repository struct {
	url        *url.URL
	client     *http.Client
	credential auth.Credential
}

// fetchArchive gets the archive that the URL names.
func (r repository) fetchArchive(ctx context.Context, version string) (*Archive, error) {
	data, err := r.download(ctx, r.url)
	if err != nil {
		return nil, err
	}
	a, err := openFetched(data)
	if err != nil {
		return nil, err
	}
	if err := requireVersion(a, version); err != nil {
		return nil, err
	}
	return a, nil
}

// fetchListed looks the chart up in the index beside it.
func (r repository) fetchListed(ctx context.Context, version string) (*Archive, error) {
	if _, err := parseRange(version); err != nil {
		return nil, err
	}
	indexURL := r.url.ResolveReference(&url.URL{Path: indexFile, RawQuery: r.url.RawQuery})
	index, err := r.get(ctx, indexURL, nil, maxIndexBytes, errIndexSize)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", display(indexURL), err)
	}
	entry, err := findEntry(index, path.Base(r.url.Path), version)
	if err != nil {
		return nil, err
	}
	archiveURL, err := entry.archiveURL(indexURL)
	if err != nil {
		return nil, err
	}
	data, err := r.download(ctx, archiveURL)
	if err != nil {
		return nil, fmt.Errorf("downloading %s: %w", display(archiveURL), err)
	}
	// A mismatch may heal: caches serve index and archive at different ages.
	listed := "sha256:" + strings.TrimPrefix(strings.ToLower(entry.Digest), "sha256:")
	if got := Digest(data); entry.Digest != "" && got != listed {
		return nil, fmt.Errorf("%s has the digest %s, but the index lists %.71s", display(archiveURL), got, listed)
	}
	return openFetched(data)
}

func (r repository) download(ctx context.Context, u *url.URL) ([]byte, error) {
	// Some servers label a .tgz as gzip-encoded, and net/http would then unzip it.
	return r.get(ctx, u, http.Header{"Accept-Encoding": {"identity"}}, MaxPackedBytes, errPackedSize)
}

func (r repository) get(ctx context.Context, u *url.URL, header http.Header, limit int64, tooLarge error) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), http.NoBody)
	if err != nil {
		return nil, errors.New("the URL is malformed")
	}
	if header != nil {
		req.Header = header
	}
	req.Header.Set("User-Agent", userAgent)
	hasLogin := r.credential.Username != "" || r.credential.Password != ""
	if hasLogin && sameOrigin(u, r.url) {
		req.SetBasicAuth(r.credential.Username, r.credential.Password)
	}
	resp, err := r.client.Do(req)
	if err != nil {
		return nil, transportError(err)
	}
	defer func() { _ = resp.Body.Close() }()
	switch {
	case resp.StatusCode == http.StatusUnauthorized && hasLogin && !sameOrigin(resp.Request.URL, r.url):
		return nil, fmt.Errorf("%s answered 401 Unauthorized; credentials go only to %s://%s", resp.Request.URL.Host, r.url.Scheme, r.url.Host)
	case resp.StatusCode != http.StatusOK:
		return nil, statusError(resp.StatusCode)
	case resp.ContentLength > limit:
		return nil, tooLarge
	}
	return readAtMost(resp.Body, limit, tooLarge)
}
