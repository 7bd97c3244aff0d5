// Package why is what `trellis why` shows: the hub's decision about one shoot, made again from the same objects.
package why

import (
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Explanation is the JSON of `trellis why`. Scripts rely on it: add fields, but
// never rename or remove one. Lists are never null.
type Explanation struct {
	// Shoot is namespace/name.
	Shoot string `json:"shoot"`
	state.Verdict
	Unserved      []install.Pair `json:"unserved"`
	Installations []Installation `json:"installations"`
	Absent        []Absent       `json:"absent"`
	Extensions    []Extension    `json:"extensions"`
	Tenants       []Tenant       `json:"tenants"`
	// Exceptions are holds, pins and unrepaired drift.
	Exceptions []state.Exception `json:"exceptions"`
	// Released names the claim that the shoot has had, until an operator offers it again.
	Released *string `json:"released,omitempty"`
	// ReservedFor is the one tenant namespace that may get it.
	ReservedFor string `json:"reservedFor,omitempty"`
}

// Tenant is a claim that has the shoot, or a part of it.
type Tenant struct {
	// Binding names the ShootBinding.
	Binding string        `json:"binding"`
	Tenancy fleet.Tenancy `json:"tenancy"`
}

// Installation is a release that the shoot has.
type Installation struct {
	Name    string          `json:"name"`
	Source  install.Source  `json:"source"`
	Release install.Release `json:"release"`
	state.Verdict
	RunningVersion string `json:"runningVersion,omitempty"`
	// Reasons are those that the installation records.
	Reasons []Reason `json:"reasons"`
	// Hold keeps an installation that is not wanted.
	Hold *Cause `json:"hold,omitempty"`
	// Fault is wrong with one that is.
	Fault *Cause `json:"fault,omitempty"`
	// Rollout says why a wanted one lacks the deployment's revision, or that its rollout has stopped or is paused.
	Rollout *Cause `json:"rollout,omitempty"`
	// Required is the condition of that name, while it is true.
	Required *Cause `json:"required,omitempty"`
}

// Reason is a recorded reason, also in words.
type Reason struct {
	install.Reason
	Message string `json:"message"`
}

// Cause is a reason and a message, as in a condition.
type Cause struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// Absent is a registration that has no installation on the shoot.
type Absent struct {
	Name string `json:"name"`
	// Wanted is true if the shoot should have it.
	Wanted bool `json:"wanted"`
	Cause
}

// Extension is the result of an extension's controller.
type Extension struct {
	Type  string `json:"type"`
	Ready bool   `json:"ready"`
	Cause
}
