package release

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
)

// errRehearsed stops a Helm action just before its first write.
var errRehearsed = errors.New("stopped before the first write")

// rehearsal is what an operation notes when it is only a preview.
type rehearsal struct {
	PreviewOptions
	// served is the catalog without the chart's own kinds.
	served  *catalog
	release *releasev1.Release
	// anew keeps no generated value of an earlier try, since comparing two renderings is what finds and hides them.
	anew bool
	// secrets are those that the chart has looked up.
	secrets []*unstructured.Unstructured
}

// Previewer is a shoot that cannot be changed.
type Previewer struct {
	shoot *Shoot
}

// Previewer returns a view of a cluster whose requests all end with ctx. It makes no request.
func (e *Engine) Previewer(ctx context.Context, config *rest.Config) (*Previewer, error) {
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	c, err := newClients(config, dryRunTransport{ctx: ctx, next: transport})
	return &Previewer{shoot: &Shoot{clients: c, engine: e}}, err
}

// dryRunTransport makes every write a dry run, so that the code of the real run can be used as it is.
type dryRunTransport struct {
	ctx  context.Context
	next http.RoundTripper
}

func (t dryRunTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(t.ctx)
	switch request.Method {
	case http.MethodGet:
	case http.MethodPatch, http.MethodPut, http.MethodPost:
		query := request.URL.Query()
		query.Set("dryRun", metav1.DryRunAll)
		request.URL.RawQuery = query.Encode()
	default:
		// A deletion takes its options from the body, and would ignore the query.
		return nil, fmt.Errorf("a preview sends no %s", request.Method)
	}
	return t.next.RoundTrip(request)
}

// rehearse starts an operation that stops before its first write. The caller calls leave.
func (p *Previewer) rehearse(ctx context.Context, slot Slot, history History, options PreviewOptions) (*operation, error) {
	o, err := p.shoot.begin(ctx, slot, history)
	if err == nil {
		o.rehearsal = &rehearsal{PreviewOptions: options, served: o.catalog}
	}
	return o, err
}

// rehearseLookup notes the Secrets that a chart reads, since it may put their data anywhere.
func (o *operation) rehearseLookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	if o.rehearsal.WithoutRights {
		return map[string]any{}, nil
	}
	found, err := o.lookup(apiVersion, kind, namespace, name)
	if apiVersion != "v1" || kind != "Secret" {
		return found, err
	}
	items, isList := found["items"].([]any)
	if !isList {
		items = []any{found}
	}
	for _, item := range items {
		if secret, ok := item.(map[string]any); ok {
			o.rehearsal.secrets = append(o.rehearsal.secrets, &unstructured.Unstructured{Object: runtime.DeepCopyJSON(secret)})
		}
	}
	return found, err
}
