package kubeadm

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Node is how a kubelet registers.
type Node struct {
	Name, ProviderID, Version string
	Labels                    map[string]string
	Taints                    []corev1.Taint
	ControlPlane              bool
}

func (n Node) object() *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: n.Name, Labels: n.Labels},
		Spec:       corev1.NodeSpec{ProviderID: n.ProviderID, Taints: n.Taints},
		Status:     corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{KubeletVersion: n.Version}},
	}
}

// staticPods are those by which KubeadmControlPlane judges a machine. The workload simulator makes them ready.
func (n Node) staticPods() []*corev1.Pod {
	if !n.ControlPlane {
		return nil
	}
	var pods []*corev1.Pod
	for _, component := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		pods = append(pods, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: metav1.NamespaceSystem, Name: component + "-" + n.Name,
				Labels:      map[string]string{"tier": "control-plane", "component": component},
				Annotations: map[string]string{corev1.MirrorPodAnnotationKey: n.Name},
			},
			Spec: corev1.PodSpec{NodeName: n.Name, HostNetwork: true, Containers: []corev1.Container{{Name: component, Image: "registry.k8s.io/" + component}}},
		})
	}
	return pods
}

func readiness(on, network bool) corev1.NodeCondition {
	switch {
	case !on:
		return corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, Reason: "NodeStatusUnknown", Message: "Kubelet stopped posting node status."}
	case !network:
		return corev1.NodeCondition{
			Type: corev1.NodeReady, Status: corev1.ConditionFalse, Reason: "KubeletNotReady",
			Message: "no network plugin: the sandbox takes any DaemonSet with hostNetwork for one",
		}
	}
	return corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", Message: "kubelet is posting ready status"}
}

// report gives a Node its conditions, and says whether that changed it.
func report(node *corev1.Node, ready corev1.NodeCondition) bool {
	if slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == ready.Type && c.Status == ready.Status }) {
		return false
	}
	ready.LastHeartbeatTime, ready.LastTransitionTime = metav1.Now(), metav1.Now()
	node.Status.Conditions = []corev1.NodeCondition{ready}
	// Cluster API takes a Node that is silent on these for unhealthy.
	for _, pressure := range []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure} {
		node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: pressure, Status: corev1.ConditionFalse})
	}
	return true
}

// untaint removes what admission has put on a new Node, and says whether that was there.
func untaint(node *corev1.Node) bool {
	before := len(node.Spec.Taints)
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeNotReady })
	return len(node.Spec.Taints) != before
}
