package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// AnnotationRecord holds a Deployment's Record as JSON, so that it survives a restore without status. The hub writes it.
const AnnotationRecord = "bosh.trellis.dev/record"

// TaskAction is what a task is for.
type TaskAction string

// The actions of the hub's tasks.
const (
	ActionDeploy TaskAction = "Deploy"
	ActionUpload TaskAction = "Upload"
	ActionDelete TaskAction = "Delete"
)

// TaskResult is what the hub makes of a task's end.
type TaskResult string

const (
	// ResultDone is success.
	ResultDone TaskResult = "Done"
	// ResultFailed is not tried again until something changes.
	ResultFailed TaskResult = "Failed"
	// ResultRetry is a failure that may pass.
	ResultRetry TaskResult = "Retry"
)

// Record is the hub's memory of the last task that it has posted for a Deployment. It is stored before the task is posted.
type Record struct {
	// deploymentName is the name on the Director.
	DeploymentName string `json:"deploymentName"`

	// serial rises with each task's beginning and end.
	// +optional
	Serial int64 `json:"serial,omitempty"`

	// action of the task.
	Action TaskAction `json:"action"`

	// contextID finds the task on the Director.
	ContextID string `json:"contextID"`

	// at is when the task was posted or, once it has a result, when that was seen.
	At metav1.Time `json:"at"`

	// digest covers the manifest, its configs, and the manifests that it imports from.
	// +optional
	Digest string `json:"digest,omitempty"`

	// manifestDigest covers the manifest alone.
	// +optional
	ManifestDigest string `json:"manifestDigest,omitempty"`

	// deployedManifestDigest is that of the last deploy that was done.
	// +optional
	DeployedManifestDigest string `json:"deployedManifestDigest,omitempty"`

	// request is a digest of the last redeploy annotation that was served.
	// +optional
	Request string `json:"request,omitempty"`

	// result is empty until the task has ended.
	// +optional
	Result TaskResult `json:"result,omitempty"`

	// error says why it failed.
	// +optional
	Error string `json:"error,omitempty"`

	// task is how it has ended.
	// +optional
	Task *Task `json:"task,omitempty"`

	// retries counts the earlier tasks with the same purpose.
	// +optional
	Retries int32 `json:"retries,omitempty"`

	// uses lists, as KIND/NAME, what the manifests since the last one that was done refer to.
	// +listType=atomic
	// +optional
	Uses []string `json:"uses,omitempty"`
}

// Task is a task of the Director.
type Task struct {
	// id is what `bosh task` takes.
	ID int64 `json:"id"`

	// action of the task.
	Action TaskAction `json:"action"`

	// state is queued, processing, cancelling, done, error, cancelled or timeout.
	// +kubebuilder:validation:MaxLength=32
	State string `json:"state"`

	// stage is the latest of a task that runs or has failed.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Stage string `json:"stage,omitempty"`

	// error says why it failed.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Error string `json:"error,omitempty"`
}

// Instance is one VM of a deployment.
type Instance struct {
	// id of the instance.
	ID string `json:"id"`

	// az names its AZ.
	// +optional
	AZ string `json:"az,omitempty"`

	// ips are its addresses.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	// +optional
	IPs []string `json:"ips,omitempty"`
}

// DeploymentStatus says what runs.
type DeploymentStatus struct {
	common.Status `json:",inline"`

	// deploymentName is the name on the Director.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	DeploymentName string `json:"deploymentName,omitempty"`

	// task is the last that the hub has posted.
	// +optional
	Task *Task `json:"task,omitempty"`

	// instances are those that the Director lists.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	// +optional
	Instances []Instance `json:"instances,omitempty"`

	// record repeats the annotation, for when that is dropped, or an older one is applied over it.
	// +optional
	Record *Record `json:"record,omitempty"`
}
