// Package overview is what `trellis status` shows.
package overview

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Overview is the JSON of `trellis status`. Scripts rely on it: add fields, but
// never rename or remove one. Lists and maps are never null.
type Overview struct {
	// Ready is true if everything shown is Ready.
	Ready    bool      `json:"ready"`
	Shoots   []Shoot   `json:"shoots"`
	Installs []Install `json:"installs"`
	Services []Service `json:"services"`
	Problems []Problem `json:"problems"`
	// Exceptions are holds, pins and unrepaired drift. They have no part in Ready.
	Exceptions []state.Exception `json:"exceptions"`
}

// Service is a release that a tenant has ordered.
type Service struct {
	Source install.Source `json:"source"`
	Release
}

// Shoot is one cluster.
type Shoot struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Ready     bool   `json:"ready"`
	state.Verdict
	KubernetesVersion string            `json:"kubernetesVersion,omitempty"`
	Labels            map[string]string `json:"labels"`
	// Tenancy is absent unless tenants have the shoot, and then says how, or is Released once one has had it.
	Tenancy string `json:"tenancy,omitempty"`
	// ReadOnly is absent unless the hub may only look at the shoot.
	ReadOnly bool `json:"readOnly,omitempty"`

	DeletedAt *metav1.Time `json:"-"`
}

// Install is a ControllerRegistration with its ControllerDeployment.
type Install struct {
	Name  string `json:"name"`
	Ready bool   `json:"ready"`
	state.Verdict
	// Chart is absent until the hub has accepted one.
	Chart *install.Chart `json:"chart,omitempty"`
	// Policy says whether all of the selected shoots get it, or those that need it.
	Policy install.DeploymentPolicy `json:"policy"`
	// Selector is in kubectl's syntax, and empty for every shoot.
	Selector string `json:"selector"`
	// Shoots counts over the whole fleet.
	Shoots install.ShootCounts `json:"shoots"`
	// Rollout is absent before the first run.
	Rollout *install.RolloutProgress `json:"rollout,omitempty"`
	// RolloutPaused is true between `trellis rollout pause` and `resume`.
	RolloutPaused bool `json:"rolloutPaused"`
	// Releases are those on the shoots shown.
	Releases []Release `json:"releases"`
}

// Release is an install on one shoot.
type Release struct {
	// Shoot is namespace/name.
	Shoot string `json:"shoot"`
	// Namespace and Name are the Helm release's.
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Ready     bool   `json:"ready"`
	state.Verdict
	WantedVersion  string `json:"wantedVersion,omitempty"`
	RunningVersion string `json:"runningVersion,omitempty"`
	HelmRevision   int32  `json:"helmRevision,omitempty"`
}

// Problem is something that is not Ready: a shoot, an install, a blueprint's cluster, or an install, bucket or entry on a shoot.
type Problem struct {
	Install string `json:"install,omitempty"`
	// Shoot is namespace/name.
	Shoot string `json:"shoot,omitempty"`
	// Condition is the Shoot's condition that is false, unless that is Ready.
	Condition string `json:"condition,omitempty"`
	// Object is kind/name of a bucket, an entry, a BlueprintInstance or the source of a service.
	Object string `json:"object,omitempty"`
	state.Verdict
	WantedVersion  string `json:"wantedVersion,omitempty"`
	RunningVersion string `json:"runningVersion,omitempty"`
}
