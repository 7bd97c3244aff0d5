package rollout

import (
	"fmt"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/rollout"
)

const (
	// restPerMember follows a pass that shoots alone have caused, so that such passes take the same share of a core in any fleet.
	restPerMember = time.Millisecond
	// All shoots are looked at again this often, in case something has changed that no watch reports.
	longestMemory = 30 * time.Minute
)

// memory lets a pass look only at the shoots that have changed or are not well, once a run is complete.
type memory struct {
	mu      sync.Mutex
	touched map[string]sets.Set[types.NamespacedName]
	recalls map[string]*recall
}

// recall is what one registration's last pass found. Only its own passes use it.
type recall struct {
	// premises covers all that a pass reads besides shoots, installations and the record.
	premises string
	// record is the version of the Rollout, and is empty unless its run is complete.
	record     string
	since, due time.Time
	// open are the shoots to look at, and waves has that of each settled one.
	open  sets.Set[types.NamespacedName]
	waves map[types.NamespacedName]int
	// settled counts waves' entries.
	settled []int
}

// touch notes that a shoot, or a registration's installation on it, has changed.
func (m *memory) touch(registration string, shoot types.NamespacedName) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if touched := m.touched[registration]; touched != nil {
		touched.Insert(shoot)
	}
}

// take returns the registration's recall, or nil, and forgets it, so that a pass that fails is followed by a whole one.
// Changes from now on are kept for the next pass.
func (m *memory) take(registration string) *recall {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.recalls[registration]
	if r != nil {
		maps.Copy(r.open, m.touched[registration])
	}
	delete(m.recalls, registration)
	m.touched[registration] = sets.New[types.NamespacedName]()
	return r
}

func (m *memory) keep(registration string, r *recall) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.recalls[registration] = r
}

func (m *memory) forget(registration string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.recalls, registration)
	delete(m.touched, registration)
}

func (p *pass) premises(resources string) string {
	// Maps are printed in the order of their keys.
	parts := []string{resources, fmt.Sprint(p.registration.Annotations)}
	for _, offer := range p.offers.All() {
		parts = append(parts, fmt.Sprint(offer.Registration.UID, offer.Registration.Generation, offer.IsOpen()))
		if offer.Revision != nil {
			parts = append(parts, offer.Revision.Name)
		}
	}
	return names.Digest(parts...)
}

func newRecall(premises string, policy rollout.Policy) *recall {
	return &recall{premises: premises, since: time.Now(), waves: map[types.NamespacedName]int{}, settled: make([]int, len(policy.Waves))}
}

// holdsFor reports whether the shoots that are not open are still as they were found.
func (r *recall) holdsFor(premises string, record *install.Rollout) bool {
	return r != nil && r.premises == premises && r.record != "" && r.record == record.ResourceVersion && time.Since(r.since) < longestMemory
}

func (r *recall) unsettleOpen() {
	for shoot := range r.open {
		if wave, found := r.waves[shoot]; found {
			delete(r.waves, shoot)
			r.settled[wave]--
		}
	}
}

// learn takes in a pass whose writes have all been made.
func (r *recall) learn(view fleetView, decision *rollout.Decision, record *install.Rollout) {
	r.due, r.open = time.Now().Add(time.Duration(len(view.targets))*restPerMember), sets.New[types.NamespacedName]()
	if r.record = ""; decision.Run.Phase != install.PhaseComplete {
		return
	}
	r.record = record.ResourceVersion
	for _, t := range view.targets {
		shoot := types.NamespacedName{Namespace: t.Shoot.Namespace, Name: t.Shoot.Name}
		if standing := decision.Standings[t.Name()]; standing.Settled && t.obstacle == nil {
			r.waves[shoot] = standing.Wave
			r.settled[standing.Wave]++
		} else {
			r.open.Insert(shoot)
		}
	}
	for _, d := range view.leaving {
		r.open.Insert(types.NamespacedName{Namespace: d.installation.Namespace, Name: d.installation.Spec.ShootRef.Name})
	}
}
