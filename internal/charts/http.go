package charts

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const (
	userAgent    = "trellis"
	stepTimeout  = 30 * time.Second
	maxRedirects = 10
)

func newHTTPClient(ca []byte) (*http.Client, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(ca) > 0 {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if !roots.AppendCertsFromPEM(ca) {
			return nil, errors.New("the CA holds no PEM certificate")
		}
		config.RootCAs = roots
	}
	proxy := httpproxy.FromEnvironment().ProxyFunc()
	return &http.Client{
		CheckRedirect: checkRedirect,
		Transport: &http.Transport{
			Proxy:                  func(req *http.Request) (*url.URL, error) { return proxy(req.URL) },
			DialContext:            (&net.Dialer{Timeout: stepTimeout}).DialContext,
			TLSClientConfig:        config,
			TLSHandshakeTimeout:    stepTimeout,
			ResponseHeaderTimeout:  stepTimeout,
			MaxResponseHeaderBytes: 1 << 20,
			ForceAttemptHTTP2:      true,
		},
	}, nil
}

// checkRedirect keeps credentials at their origin. On its own, net/http would
// pass them to a subdomain, another port or plain HTTP.
func checkRedirect(req *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return fmt.Errorf("stopped after %d redirects", maxRedirects)
	}
	req.Header.Del("Referer")
	if sameOrigin(req.URL, via[0].URL) {
		return nil
	}
	req.Header.Del("Authorization")
	if req.Method == http.MethodPost {
		return errors.New("the token service redirects the login to another host")
	}
	return nil
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "http":
		return "80"
	default:
		return "443"
	}
}

func readAtMost(in io.Reader, limit int64, tooLarge error) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(in, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, nil
}

// statusError leaves out the response's body, which may echo credentials.
func statusError(code int) error {
	hint := ""
	if code == http.StatusUnauthorized || code == http.StatusForbidden {
		hint = ": check the credentials"
	}
	return fmt.Errorf("the server answered %d %s%s", code, http.StatusText(code), hint)
}

// transportError drops the request's URL, which after a redirect may be a
// signed one, and adds the next step where there is one.
func transportError(err error) error {
	if request := (*url.Error)(nil); errors.As(err, &request) {
		err = request.Err
	}
	switch {
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return fmt.Errorf("%w: give the server's CA", err)
	case errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%w: the server needs plain HTTP", err)
	default:
		return err
	}
}
