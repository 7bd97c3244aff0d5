package release

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"text/template"
	"time"

	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

const (
	maxHistory         = 10
	defaultHookTimeout = 5 * time.Minute
	// An operation gives up its slot when one request takes this long, so that slow shoots delay no others.
	slowRequest = 2 * time.Second
	// It also does so when it has held it this long, since a template cannot be interrupted.
	longestSlot = time.Minute
)

// Slot is a release that belongs to an installation.
type Slot struct {
	Release install.Release
	// Installation is a label value that is unique to the installation.
	Installation string
	// Settings are read for the ignore rules, the CRD policy and the hook timeout.
	Settings install.HelmSettings
	// KeepCRDs is for a rollback: a CRD that exists is neither changed nor deleted.
	KeepCRDs bool
	// Adopt takes over a release or objects that are there, unless they are another release's.
	Adopt bool
}

// operation is one run of a Helm action. Helm changes its configuration as it goes, so nothing of it is reused.
type operation struct {
	clients
	engine   *Engine
	ctx      context.Context
	release  install.Release
	settings install.HelmSettings
	keepCRDs bool
	history  History
	catalog  *catalog
	records  *records
	leave    func()
	// interrupted is set by a request that got no proper answer. Helm does not always keep that error.
	interrupted atomic.Bool

	// built holds the parsed manifests of the new release and its hooks, and existing those of earlier ones.
	built, existing map[string][]Object
	// crds are those of the chart's crds folders.
	crds []Object
	// earlier holds the objects of earlier records, which go unless the new release has them.
	earlier []Object
	// running holds those of the release that an upgrade starts from.
	running []Object
	// previous holds those of History.Running, which Helm may no longer count as deployed.
	previous map[ObjectID]Object
	writing  bool
	// untouched means that the release's objects are still those of the running record.
	untouched bool
	// retrying means that the last attempt failed or was cut off.
	retrying bool
	// lacksNamespace means that the release's namespace was seen not to exist, and has not been made yet.
	lacksNamespace bool
	// deletionErr is the cause that Helm's uninstall drops.
	deletionErr error
	// rehearsal is nil unless this is a preview.
	rehearsal *rehearsal
	// adoption is nil unless the operation may take something over.
	adoption *adoption

	mu      sync.Mutex
	applied map[ObjectID]Live
}

// begin waits for a free slot. The caller calls leave when it is done.
func (s *Shoot) begin(ctx context.Context, slot Slot, history History) (*operation, error) {
	catalog, err := s.currentCatalog(ctx)
	if err != nil {
		return nil, err
	}
	history.Records = slices.Clone(history.Records)
	o := &operation{
		engine: s.engine, ctx: ctx, release: slot.Release, settings: slot.Settings, keepCRDs: slot.KeepCRDs, history: history, catalog: catalog,
		built: map[string][]Object{}, existing: map[string][]Object{}, applied: map[ObjectID]Live{},
		previous: map[ObjectID]Object{},
	}
	o.noteHistory()
	o.records = &records{operation: o, loaded: map[int]*releasev1.Release{}}
	if o.clients, err = newClients(s.config, &observer{operation: o, next: s.http.Transport}); err != nil {
		return nil, err
	}
	select {
	case s.engine.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	free := sync.OnceFunc(func() { <-s.engine.slots })
	overdue := time.AfterFunc(longestSlot, free)
	o.leave = func() { overdue.Stop(); free() }
	return o, nil
}

func (o *operation) noteHistory() {
	last := o.history.Last()
	o.untouched, o.retrying = o.history.Intact() != nil, last != nil && last.Status != common.StatusDeployed
}

func (o *operation) configuration() *action.Configuration {
	// Helm's log would repeat errors before secrets are taken out of them.
	configuration := action.NewConfiguration(action.ConfigurationSetLogger(slog.DiscardHandler))
	configuration.KubeClient = adapter{o}
	configuration.Capabilities = o.catalog.capabilities
	configuration.CustomTemplateFuncs = template.FuncMap{"lookup": o.lookup}
	if o.rehearsal != nil {
		configuration.CustomTemplateFuncs["lookup"] = o.rehearseLookup
	}
	configuration.Releases = storage.Init(o.records)
	configuration.Releases.SetLogger(slog.DiscardHandler)
	return configuration
}

func (o *operation) hookTimeout() time.Duration {
	if o.settings.HookTimeout != nil {
		return o.settings.HookTimeout.Duration
	}
	return defaultHookTimeout
}

// explain gives an error its cause, if it has none yet.
func (o *operation) explain(err error, cause Cause) error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Error](err); ok {
		cause = known.Cause
	} else if o.interrupted.Load() || o.ctx.Err() != nil || apierrors.ReasonForError(err) == metav1.StatusReasonInternalError {
		cause = Interrupted
	}
	return &Error{Cause: cause, Err: err, wrote: o.writing}
}

// observer sees all of an operation's requests, also those that Helm makes without a context.
type observer struct {
	*operation
	next http.RoundTripper
}

func (o *observer) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := o.ctx.Err(); err != nil {
		return nil, err
	}
	slow := time.AfterFunc(slowRequest, o.leave)
	defer slow.Stop()
	response, err := o.next.RoundTrip(request)
	if err != nil || isOutage(request.Method, response.StatusCode) {
		o.interrupted.Store(true)
	}
	return response, err
}

func isOutage(method string, code int) bool {
	if method == http.MethodPatch && code == http.StatusInternalServerError {
		// This is also the answer to an apply with an unknown field. Only the error's reason tells them apart.
		return false
	}
	return code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || code == http.StatusUnauthorized
}
