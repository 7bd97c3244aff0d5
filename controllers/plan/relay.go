package plan

import (
	"context"
	"errors"
	"fmt"
	"io"
	stdlog "log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

// One replica answers a Plan, and asks each shoot over the connection of the replica that has it.
const peerService = "plan"

// relay serves another replica's request, whose path starts with the Shoot's namespace and name. It lets nothing be changed.
func (c *controller) relay(w http.ResponseWriter, r *http.Request) {
	namespace, path, _ := strings.Cut(strings.TrimPrefix(r.URL.EscapedPath(), "/"), "/")
	name, path, _ := strings.Cut(path, "/")
	// A deletion's body overrules its query.
	if r.Method != http.MethodGet && (r.Method == http.MethodDelete || r.URL.Query().Get("dryRun") != metav1.DryRunAll) {
		http.Error(w, "only reads and dry runs are relayed", http.StatusMethodNotAllowed)
		return
	}
	failed := func(w http.ResponseWriter, _ *http.Request, err error) {
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
	connection, err := c.Registry.Connection(types.NamespacedName{Namespace: namespace, Name: name})
	if err != nil {
		failed(w, r, err)
		return
	}
	config := connection.GetConfig()
	target, err := url.Parse(strings.TrimSuffix(config.Host, "/") + "/" + path)
	if err != nil {
		failed(w, r, err)
		return
	}
	target.RawQuery = r.URL.RawQuery
	(&httputil.ReverseProxy{
		Transport: config.Transport, ErrorHandler: failed, ErrorLog: stdlog.New(io.Discard, "", 0),
		Rewrite: func(proxied *httputil.ProxyRequest) { proxied.Out.URL, proxied.Out.Host = target, "" },
	}).ServeHTTP(w, r)
}

// relayed returns the root account's configuration for another replica's shoot, if that has it connected.
func (c *controller) relayed(ctx context.Context, shoot types.NamespacedName) (*rest.Config, error) {
	if c.Peers == nil {
		return nil, errors.New("this hub does not have the shoot")
	}
	config := &rest.Config{Host: "https://peer/" + shoot.String(), Transport: c.Peers.To(peerService, shoot), QPS: -1, WarningHandler: rest.NoWarnings{}}
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err == nil {
		err = client.RESTClient().Get().AbsPath("/version").Do(ctx).Error()
	}
	if err != nil {
		return nil, fmt.Errorf("asking the replica that has the shoot: %w", err)
	}
	return config, nil
}
