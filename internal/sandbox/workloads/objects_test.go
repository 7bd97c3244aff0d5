package workloads_test

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, GenerateName: "test-"}
}

func selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": "test"}}
}

func template(image string, restart corev1.RestartPolicy) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: selector().MatchLabels},
		Spec: corev1.PodSpec{
			RestartPolicy:  restart,
			InitContainers: []corev1.Container{{Name: "init", Image: "init:v1"}},
			Containers:     []corev1.Container{{Name: "app", Image: image}},
		},
	}
}

// workload makes an object that runs an image, and returns its pod spec for later edits.
type workload func(image string) (client.Object, *corev1.PodSpec)

func deployment(image string) (client.Object, *corev1.PodSpec) {
	o := &appsv1.Deployment{ObjectMeta: meta(), Spec: appsv1.DeploymentSpec{Replicas: new(int32(3)), Selector: selector(), Template: template(image, "")}}
	return o, &o.Spec.Template.Spec
}

func statefulSet(image string) (client.Object, *corev1.PodSpec) {
	o := &appsv1.StatefulSet{ObjectMeta: meta(), Spec: appsv1.StatefulSetSpec{Replicas: new(int32(2)), Selector: selector(), Template: template(image, "")}}
	return o, &o.Spec.Template.Spec
}

func daemonSet(image string) (client.Object, *corev1.PodSpec) {
	o := &appsv1.DaemonSet{ObjectMeta: meta(), Spec: appsv1.DaemonSetSpec{Selector: selector(), Template: template(image, "")}}
	return o, &o.Spec.Template.Spec
}

func replicaSet(image string) (client.Object, *corev1.PodSpec) {
	o := &appsv1.ReplicaSet{ObjectMeta: meta(), Spec: appsv1.ReplicaSetSpec{Selector: selector(), Template: template(image, "")}}
	return o, &o.Spec.Template.Spec
}

func pod(restart corev1.RestartPolicy) workload {
	return func(image string) (client.Object, *corev1.PodSpec) {
		o := &corev1.Pod{ObjectMeta: meta(), Spec: template(image, restart).Spec}
		return o, &o.Spec
	}
}

func job(spec batchv1.JobSpec) workload {
	return func(image string) (client.Object, *corev1.PodSpec) {
		o := &batchv1.Job{ObjectMeta: meta(), Spec: *spec.DeepCopy()}
		o.Spec.Template = template(image, corev1.RestartPolicyNever)
		return o, &o.Spec.Template.Spec
	}
}
