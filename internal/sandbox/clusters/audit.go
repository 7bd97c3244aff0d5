package clusters

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
)

// auditPolicy records no object's content. It keeps the body of a deletion,
// which holds only options, because that is where a dry run is asked for.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
rules:
- level: None
  users: [system:apiserver]
- level: None
  resources: [{group: authentication.k8s.io}, {group: authorization.k8s.io}]
- level: Request
  verbs: [delete, deletecollection]
- level: Metadata
  verbs: [create, update, patch]
`

// Write is a request with a mutating verb, whether or not it changed anything.
type Write struct {
	User string
	// ImpersonatedUser is empty unless User acted as someone else.
	ImpersonatedUser string
	// Verb is create, update, patch, delete or deletecollection.
	Verb        string
	Group       string
	Resource    string
	Subresource string
	Namespace   string
	Name        string
	// Code is the HTTP status of the response.
	Code   int
	DryRun bool
}

func (w Write) String() string {
	text := w.User
	if w.ImpersonatedUser != "" {
		text += " as " + w.ImpersonatedUser
	}
	text += fmt.Sprintf(": %s %s %s (%d)", w.Verb, path.Join(w.Resource, w.Subresource), path.Join(w.Namespace, w.Name), w.Code)
	if w.DryRun {
		text += " dry run"
	}
	return text
}

// Writes lists the write requests that the cluster has served, oldest first,
// including all that were answered before the call. The list only grows, also
// across restarts, so later[len(earlier):] is what happened between two calls.
//
// It needs Options.Audit. It leaves out the API server's own requests, and
// token and access reviews, which store nothing.
func (c *Cluster) Writes(ctx context.Context) ([]Write, error) {
	if !c.host.opts.Audit {
		return nil, fmt.Errorf("cluster %s records no writes; start it with Options.Audit", c.Name)
	}
	// A request is logged when it arrives and again after its answer has left, so
	// a caller can hold an answer that the log still lacks. Wait for those.
	var log auditLog
	var awaited sets.Set[types.UID]
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(context.Context) (done bool, err error) {
		if log, err = c.readAudit(); err != nil {
			return false, err
		}
		if awaited == nil {
			awaited = log.inFlight
		}
		return awaited.Intersection(log.inFlight).Len() == 0, nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the audit log of %s: %w", c.Name, err)
	}
	return log.writes, nil
}

func (c *Cluster) auditPath() string { return c.host.dir.log(c.Name + "-audit") }

// prepareAudit returns the flags for an API server that is about to start.
func (c *Cluster) prepareAudit() ([]string, error) {
	if !c.host.opts.Audit {
		return nil, nil
	}
	if info, err := os.Stat(c.auditPath()); err == nil {
		c.auditStart = info.Size()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return []string{
		"--audit-policy-file=" + c.file(auditPolicyFile),
		"--audit-log-path=" + c.auditPath(),
		"--audit-log-mode=blocking",
		"--audit-log-maxsize=1000000", // In MiB: rotation would shorten the list.
	}, writeFile(c.file(auditPolicyFile), []byte(auditPolicy))
}

type auditLog struct {
	writes []Write
	// inFlight are the requests that the running API server has yet to finish.
	inFlight sets.Set[types.UID]
}

func (c *Cluster) readAudit() (auditLog, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	log := auditLog{inFlight: sets.New[types.UID]()}
	file, err := os.Open(c.auditPath())
	if err != nil {
		return log, err
	}
	defer func() { _ = file.Close() }()

	reader := bufio.NewReader(file)
	for offset := int64(0); ; {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return log, nil // A line without its end is still being written.
		}
		if err != nil {
			return log, err
		}
		var event auditv1.Event
		if err := json.Unmarshal(line, &event); err != nil {
			return log, fmt.Errorf("%s at byte %d: %w", file.Name(), offset, err)
		}
		if event.Stage != auditv1.StageRequestReceived {
			log.inFlight.Delete(event.AuditID)
			log.writes = append(log.writes, writeOf(&event))
		} else if c.apiServer != nil && offset >= c.auditStart {
			log.inFlight.Insert(event.AuditID)
		}
		offset += int64(len(line))
	}
}

func writeOf(event *auditv1.Event) Write {
	w := Write{User: event.User.Username, Verb: event.Verb, DryRun: isDryRun(event)}
	if user := event.ImpersonatedUser; user != nil {
		w.ImpersonatedUser = user.Username
	}
	if ref := event.ObjectRef; ref != nil {
		w.Group, w.Resource, w.Subresource, w.Namespace, w.Name = ref.APIGroup, ref.Resource, ref.Subresource, ref.Namespace, ref.Name
	}
	if status := event.ResponseStatus; status != nil {
		w.Code = int(status.Code)
	}
	return w
}

func isDryRun(event *auditv1.Event) bool {
	if event.RequestObject != nil {
		var options metav1.DeleteOptions
		return json.Unmarshal(event.RequestObject.Raw, &options) == nil && len(options.DryRun) > 0
	}
	uri, err := url.ParseRequestURI(event.RequestURI)
	return err == nil && uri.Query().Has("dryRun")
}
