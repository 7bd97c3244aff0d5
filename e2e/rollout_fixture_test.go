//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/retry"
	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

// stagedChart has a workload that fails on the shoots named in brokenOn, and stays in mid-move on those in heldOn.
var stagedChart = chartTree{
	"values.yaml": `{message: hello, image: "app:1", brokenOn: "", heldOn: ""}`,
	"templates/workload.yaml": `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
  annotations: {` + workloads.HoldAnnotation + `: "{{ or (eq .Values.heldOn "all") (contains .Values.shoot .Values.heldOn) }}"}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      containers: [{name: app, image: "{{ .Values.image }}{{ if contains .Values.shoot .Values.brokenOn }}-broken{{ end }}"}]
`,
}

const (
	untouched    = "1 deployed"
	changedOnce  = "1 superseded, 2 deployed"
	thereAndBack = "1 superseded, 2 superseded, 3 deployed"
)

// stage is an addon of stagedChart on a fleet's first shoots. Its methods number them from 1, as their names do.
type stage struct {
	*addon
	members []*harness.Cluster
}

func stageOn(t *testing.T, f *harness.Fleet, name string, shoots int) *stage {
	s := &stage{addon: addonOn(t, f, "ro-"+name), members: f.Shoots[:shoots]}
	var names []string
	for _, member := range s.members {
		names = append(names, member.Name)
	}
	s.selector = "name in (" + strings.Join(names, ",") + ")"
	return s
}

// sharedStage also makes the test parallel.
func sharedStage(t *testing.T, name string, shoots int) *stage {
	t.Helper()
	t.Parallel()
	return stageOn(t, harness.Shared(t), name, shoots)
}

func (s *stage) member(number int) *harness.Cluster { return s.Shoots[number-1] }

func (s *stage) shootObject(number int) *fleet.Shoot {
	return harness.Named[fleet.Shoot](harness.Namespace, s.member(number).Name)
}

// apply runs `trellis install --wait` with values, each written as KEY=VALUE.
func (s *stage) apply(values ...string) harness.Result {
	s.t.Helper()
	return s.try(s.chart("1.0.0", stagedChart), "--set", strings.Join(append(values, "shoot=${shoot.name}"), ","))
}

// start makes run 1, and then merges YAML into the registration's spec.
func (s *stage) start(spec string) {
	s.t.Helper()
	s.apply().Must(s.t)
	if spec != "" {
		s.patchRegistration(spec)
		s.awaitRun(1, "RolledOut")
	}
}

func (s *stage) patchRegistration(spec string) {
	s.t.Helper()
	s.Platform.Kubectl(s.t, "patch", "controllerregistration", s.name, "--type=merge", "-p", s.expand("spec: {"+spec+"}")).Must(s.t)
}

// change merges the entries of a YAML map into the values.
func (s *stage) change(values string) {
	s.t.Helper()
	s.patchDeployment("{helm: {values: {" + values + "}}}")
}

func (s *stage) steer(verb string, flags ...string) harness.Result {
	s.t.Helper()
	return s.MustTrellis(s.t, append([]string{"rollout", verb, s.name}, flags...)...)
}

// label gives shoots a label whose key is the addon's name, or takes it away if the value is empty.
func (s *stage) label(value string, numbers ...int) {
	s.t.Helper()
	for _, number := range numbers {
		shoot := s.shootObject(number)
		s.Platform.Edit(s.t, shoot, func() {
			if shoot.Labels[s.name] = value; value == "" {
				delete(shoot.Labels, s.name)
			}
		})
	}
}

// awaitStatus waits until the registration has a current Ready with a reason, and a status that fits. It returns both.
func (s *stage) awaitStatus(reason, what string, fits func(install.ControllerRegistrationStatus) bool) (install.ControllerRegistrationStatus, string) {
	s.t.Helper()
	registration, message := s.registration(), ""
	harness.Eventually(s.t, func() error {
		if err := s.Platform.Refresh(s.t, registration); err != nil {
			return err
		}
		status := registration.Status
		ready := status.Current(common.ConditionReady, registration.Generation)
		if ready == nil || ready.Reason != reason || status.Rollout == nil || !fits(status) {
			return fmt.Errorf("want %s with %s; have %+v, %+v, %+v and %+v", reason, what, ready, status.Shoots, status.Rollout, status.Removals)
		}
		message = ready.Message
		return nil
	})
	return registration.Status, message
}

// awaitRun returns the message of Ready.
func (s *stage) awaitRun(run int32, reason string) string {
	s.t.Helper()
	_, message := s.awaitStatus(reason, fmt.Sprint("run ", run), func(status install.ControllerRegistrationStatus) bool { return status.Rollout.Run == run })
	return message
}

func (s *stage) awaitWaves(run int32, reason string, waves ...install.WaveProgress) {
	s.t.Helper()
	s.awaitStatus(reason, fmt.Sprintf("run %d and %+v", run, waves), func(status install.ControllerRegistrationStatus) bool {
		return status.Rollout.Run == run && slices.Equal(status.Rollout.Waves, waves)
	})
}

// awaitPace is awaitWaves for a policy without waves.
func (s *stage) awaitPace(run int32, reason string, healthy, moving int32) {
	s.t.Helper()
	s.awaitWaves(run, reason, install.WaveProgress{Name: "(all)", Shoots: int32(len(s.members)), Healthy: healthy, Moving: moving})
}

// awaitRolloutPass returns once the rollout has looked at everything again, which a harmless edit of the registration proves.
func (s *stage) awaitRolloutPass() {
	s.t.Helper()
	registration := s.registration()
	s.Platform.Edit(s.t, registration, func() {
		deployment := &registration.Spec.Deployment
		if deployment.Trust = append(deployment.Trust, fleet.TrustTenant); len(deployment.Trust) > 2 {
			deployment.Trust = []fleet.Trust{fleet.TrustOperator}
		}
	})
	harness.Eventually(s.t, func() error {
		if harness.Check(s.t, s.Platform.Refresh(s.t, registration)); registration.Status.Current(common.ConditionReady, registration.Generation) == nil {
			return fmt.Errorf("generation %d has not been observed", registration.Generation)
		}
		return nil
	})
}

func (s *stage) record() install.RolloutSpec {
	s.t.Helper()
	record := harness.Named[install.Rollout]("", s.name)
	harness.Check(s.t, s.Platform.Refresh(s.t, record))
	return record.Spec
}

func (s *stage) wantPhases(want ...install.Phase) {
	s.t.Helper()
	var got []install.Phase
	for _, run := range s.record().Runs {
		got = append(got, run.Phase)
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("the runs are %v, want %v", got, want)
	}
}

// wantMoved checks which shoots got their assignment from a run. The hub writes that before status, so it is never late.
func (s *stage) wantMoved(run int32, want ...int) {
	s.t.Helper()
	var got []int
	for i, member := range s.members {
		installation := s.installation(member)
		if err := s.Platform.Refresh(s.t, installation); err == nil && installation.Spec.Move != nil && installation.Spec.Move.Run == run {
			got = append(got, i+1)
		}
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("run %d has moved the shoots %v, want %v", run, got, want)
	}
}

// wantHistories checks each member's Helm history. The last one given goes for all that are left.
func (s *stage) wantHistories(want ...string) {
	s.t.Helper()
	for i, member := range s.members {
		s.wantHistory(member, want[min(i, len(want)-1)])
	}
}

func (s *stage) workload(number int) *appsv1.Deployment {
	s.t.Helper()
	workload := harness.Named[appsv1.Deployment](s.name, "app")
	harness.Check(s.t, s.member(number).Refresh(s.t, workload))
	return workload
}

// wantImages is like wantHistories.
func (s *stage) wantImages(want ...string) {
	s.t.Helper()
	for i, member := range s.members {
		if got, want := s.workload(i + 1).Spec.Template.Spec.Containers[0].Image, want[min(i, len(want)-1)]; got != want {
			s.t.Fatalf("%s runs %s, want %s", member.Name, got, want)
		}
	}
}

func (s *stage) setWorkloadStatus(number int, ready int32, conditions ...appsv1.DeploymentCondition) {
	s.t.Helper()
	harness.Check(s.t, retry.OnConflict(func() error {
		workload := s.workload(number)
		workload.Status = appsv1.DeploymentStatus{
			ObservedGeneration: workload.Generation, Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: ready, AvailableReplicas: ready, Conditions: conditions,
		}
		return s.member(number).Status().Update(s.t.Context(), workload)
	}))
}

// finish lets held shoots become healthy. It writes their status, since taking the annotation away would be drift.
func (s *stage) finish(numbers ...int) {
	s.t.Helper()
	for _, number := range numbers {
		harness.Eventually(s.t, func() error {
			if s.workload(number).Annotations[workloads.HoldAnnotation] != "true" {
				return fmt.Errorf("shoot-%d is not held yet", number)
			}
			return nil
		})
		s.setWorkloadStatus(number, 1,
			appsv1.DeploymentCondition{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue},
			appsv1.DeploymentCondition{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable"})
	}
}
