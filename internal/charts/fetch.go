package charts

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"time"
)

// fetchTimeout bounds all the requests of one Fetch together.
const fetchTimeout = 3 * time.Minute

// Source says where a remote chart is, and how to get in.
type Source struct {
	// URL is one of:
	//
	//	oci://host/path/name, perhaps with :tag or @sha256:digest
	//	http(s)://host/path/name, for a repository with /path/index.yaml
	//	http(s)://host/path/file.tgz
	URL string
	// Version is a version, an OCI tag or a semver range. Empty means the
	// highest version that is not a pre-release.
	Version string

	// Username and Password go to the host of URL, and to the token service
	// that a registry names.
	Username, Password string
	// DockerConfigJSON is searched for the host of URL if there is no Username
	// or Password. Only its "auths" count.
	DockerConfigJSON []byte
	// CA holds PEM certificates to trust beside the system's.
	CA []byte
	// PlainHTTP reaches an OCI registry without TLS.
	PlainHTTP bool
}

// Fetch downloads a chart and checks it as Open does. It keeps nothing on disk,
// and takes nothing from the environment but the proxy and the system's CAs.
func Fetch(ctx context.Context, src Source) (*Archive, error) {
	u, err := parseURL(src.URL)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	a, err := fetch(ctx, u, src)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", display(u), err)
	}
	return a, nil
}

func fetch(ctx context.Context, u *url.URL, src Source) (*Archive, error) {
	client, err := newHTTPClient(src.CA)
	if err != nil {
		return nil, err
	}
	defer client.CloseIdleConnections()
	credential, err := src.credential(ctx, u.Host)
	if err != nil {
		return nil, err
	}
	version := strings.TrimSpace(src.Version)
	if u.Scheme == ociScheme {
		r, err := newRegistry(u, client, credential, src.PlainHTTP)
		if err != nil {
			return nil, err
		}
		return r.fetch(ctx, version)
	}
	r := repository{url: u, client: client, credential: credential}
	if IsArchiveName(u.Path) {
		return r.fetchArchive(ctx, version)
	}
	return r.fetchListed(ctx, version)
}

// openFetched is Open for a download, which Fetch names itself.
func openFetched(data []byte) (*Archive, error) {
	loaded, err := load(data)
	if err != nil {
		return nil, invalidError{err}
	}
	return newArchive(loaded, data), nil
}

// ValidateURL checks, without the network, that Fetch understands a URL.
func ValidateURL(url string) error {
	_, err := parseURL(url)
	return err
}

// parseURL quotes a URL in its errors only once it is known to hold no password.
func parseURL(raw string) (*url.URL, error) {
	const forms = "expected oci://host/path/name, https://host/path/name or https://host/path/file.tgz"
	u, err := url.Parse(raw)
	switch {
	case err != nil:
		return nil, invalidf("the chart URL is malformed: %s", forms)
	case u.User != nil:
		return nil, invalidf("the chart URL must not hold a user name or password: give credentials in a Secret")
	case u.Scheme != ociScheme && u.Scheme != "https" && u.Scheme != "http":
		return nil, invalidf("the chart URL does not start with a supported scheme: %s", forms)
	case u.Hostname() == "":
		return nil, invalidf("the chart URL has no host: %s", forms)
	}
	u.Path, u.RawPath = strings.TrimRight(u.Path, "/"), strings.TrimRight(u.RawPath, "/")
	switch {
	case u.Path == "" || path.Base(u.Path) == indexFile:
		err = errors.New("the URL must end with the chart's name")
	case u.Fragment != "":
		err = errors.New("the URL must not have a #fragment")
	case u.Scheme == ociScheme:
		_, err = parseReference(u)
	}
	if err != nil {
		return nil, invalidf("%s: %w", display(u), err)
	}
	return u, nil
}

// display leaves out the query, where signed URLs keep their token.
func display(u *url.URL) string {
	return u.Scheme + "://" + u.Host + u.EscapedPath()
}
