package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	eventsLife         = 5 * time.Second
	eventsPerRequest   = 1000
	maxEvents          = 20_000
	maxEventNamespaces = 8
)

// eventLog reads a namespace's events while somebody looks. To watch them would cost every hub their memory, and
// to ask by object costs the server a scan of the namespace each time.
type eventLog struct {
	platform   client.Reader
	namespaces *memo[namespaceEvents]
}

type namespaceEvents struct {
	bySubject map[subject][]event
	isPartial bool
}

type subject struct{ kind, name string }

type event struct {
	At                     time.Time
	About, Reason, Message string
	Count                  int32
	IsWarning              bool
}

func newEventLog(platform client.Reader) *eventLog {
	return &eventLog{platform: platform, namespaces: newMemo[namespaceEvents](maxEventNamespaces, eventsLife)}
}

// about has the latest first. It can return some events with an error.
func (l *eventLog) about(ctx context.Context, namespace string, subjects map[subject]string) (events []event, err error) {
	all, err := l.namespaces.get(ctx, namespace, func(ctx context.Context) (namespaceEvents, error) { return l.read(ctx, namespace) })
	if err != nil {
		return nil, fmt.Errorf("the hub cannot read them: %w", err)
	}
	for subject, name := range subjects {
		for _, e := range all.bySubject[subject] {
			e.About = name
			events = append(events, e)
		}
	}
	slices.SortFunc(events, func(a, b event) int {
		return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.About, b.About), cmp.Compare(a.Message, b.Message))
	})
	if all.isPartial {
		err = fmt.Errorf("the namespace has more than %d events, and only those were read", maxEvents)
	}
	return events, err
}

func (l *eventLog) read(ctx context.Context, namespace string) (namespaceEvents, error) {
	all, next := namespaceEvents{bySubject: map[subject][]event{}}, ""
	for range maxEvents / eventsPerRequest {
		var list corev1.EventList
		if err := l.platform.List(ctx, &list, client.InNamespace(namespace), client.Limit(eventsPerRequest), client.Continue(next)); err != nil {
			return all, err
		}
		for i := range list.Items {
			if about := list.Items[i].InvolvedObject; strings.Contains(about.APIVersion, ".trellis.dev/") {
				key := subject{about.Kind, about.Name}
				all.bySubject[key] = append(all.bySubject[key], newEvent(&list.Items[i]))
			}
		}
		if next = list.Continue; next == "" {
			break
		}
	}
	all.isPartial = next != ""
	return all, nil
}

// newEvent reads the times and counts of both generations of the API.
func newEvent(e *corev1.Event) event {
	read := event{
		At:     cmp.Or(e.LastTimestamp.Time, e.EventTime.Time, e.CreationTimestamp.Time),
		Reason: e.Reason, Message: e.Message, Count: e.Count, IsWarning: e.Type == corev1.EventTypeWarning,
	}
	if e.Series != nil {
		read.At, read.Count = e.Series.LastObservedTime.Time, e.Series.Count
	}
	return read
}
