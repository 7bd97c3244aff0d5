package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// UploadKind tells releases from stemcells.
// +kubebuilder:validation:Enum=Release;Stemcell
type UploadKind string

// The kinds of archive.
const (
	UploadRelease  UploadKind = "Release"
	UploadStemcell UploadKind = "Stemcell"
)

// UploadFailure says why a task failed.
type UploadFailure struct {
	// reason as in a condition.
	Reason string `json:"reason"`

	// message names the cause.
	Message string `json:"message"`

	// count is the number of failures in a row.
	Count int32 `json:"count"`

	// retryAt is absent if another try would fail too.
	// +optional
	RetryAt *metav1.Time `json:"retryAt,omitempty"`
}

// UploadClaim is a tenant's Release or BaseImage.
type UploadClaim struct {
	// namespace on the onboarding cluster.
	Namespace string `json:"namespace"`

	// name of the object.
	Name string `json:"name"`

	// url of its archive.
	URL string `json:"url"`

	// sha1 of its archive.
	SHA1 string `json:"sha1"`

	// failure of the last upload from that URL.
	// +optional
	Failure *UploadFailure `json:"failure,omitempty"`
}

// UploadTask is stored before a task is posted. The Director records no context id for these.
type UploadTask struct {
	// action of the task.
	Action TaskAction `json:"action"`

	// postedAt is when it was posted.
	PostedAt metav1.Time `json:"postedAt"`

	// afterID is the highest task id from before then.
	AfterID int64 `json:"afterID"`

	// id is absent until the Director has told it.
	// +optional
	ID int64 `json:"id,omitempty"`

	// queuedSince is set once it has been queued for too long.
	// +optional
	QueuedSince *metav1.Time `json:"queuedSince,omitempty"`

	// url of an upload.
	// +optional
	URL string `json:"url,omitempty"`

	// sha1 of an upload.
	// +optional
	SHA1 string `json:"sha1,omitempty"`

	// before holds short digests of what the Director had before an upload.
	// +optional
	Before string `json:"before,omitempty"`
}

// UploadSpec is written by the hub.
type UploadSpec struct {
	// director names a Director.
	Director string `json:"director"`

	// kind of the archive.
	Kind UploadKind `json:"kind"`

	// name inside the archive.
	Name string `json:"name"`

	// version inside the archive.
	Version string `json:"version"`

	// claims in the order in which they came.
	// +listType=atomic
	// +optional
	Claims []UploadClaim `json:"claims,omitempty"`

	// sha1 is the checksum that claims must have.
	// +optional
	SHA1 string `json:"sha1,omitempty"`

	// verified is true if an upload has shown that checksum to have this name and version.
	// +optional
	Verified bool `json:"verified,omitempty"`

	// present is true while the Director has it.
	// +optional
	Present bool `json:"present,omitempty"`

	// partial is true if what it has is from an upload of the hub's that failed midway.
	// +optional
	Partial bool `json:"partial,omitempty"`

	// fingerprint is the Director's commit hash or image id, by which a replacement shows.
	// +optional
	Fingerprint string `json:"fingerprint,omitempty"`

	// uploadedByHub is true if the hub has put it there, and so may delete it.
	// +optional
	UploadedByHub bool `json:"uploadedByHub,omitempty"`

	// task is the one that has not ended.
	// +optional
	Task *UploadTask `json:"task,omitempty"`

	// undeleted says why it is still there without a claim.
	// +optional
	Undeleted *UploadFailure `json:"undeleted,omitempty"`
}

// Upload is the hub's record of one release or stemcell on one Director, and of who claims it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,path=uploads,shortName=bupload,categories=trellis
// +kubebuilder:printcolumn:name=Director,type=string,JSONPath=`.spec.director`
// +kubebuilder:printcolumn:name=Kind,type=string,JSONPath=`.spec.kind`
// +kubebuilder:printcolumn:name=Archive,type=string,JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.spec.version`
// +kubebuilder:printcolumn:name=Present,type=boolean,JSONPath=`.spec.present`
// +kubebuilder:printcolumn:name=ByHub,type=boolean,JSONPath=`.spec.uploadedByHub`
// +kubebuilder:printcolumn:name=Task,type=integer,JSONPath=`.spec.task.id`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Upload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec UploadSpec `json:"spec"`
}

// UploadList is a list of Uploads.
//
// +kubebuilder:object:root=true
type UploadList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Upload `json:"items"`
}
