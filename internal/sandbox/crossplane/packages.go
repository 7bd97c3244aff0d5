package crossplane

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// settlePackage pulls a package, moves its revisions on and reports the result.
func (s *simulator) settlePackage(ctx context.Context, k kind, p *pkg, revisions []*revision) error {
	failure, err := s.pull(ctx, p)
	if err != nil {
		return err
	}
	if failure != "" {
		// The revision that ran before keeps running.
		if err := s.settleRevisions(ctx, k, revisions); err != nil {
			return err
		}
		return s.writeStatus(ctx, k, p, s.running.unpackingStatus(p, failure))
	}
	current, others, err := s.advanceRevisions(ctx, k, p, revisions)
	if err != nil || current == nil {
		return err
	}
	// The others let go of their objects before the current one takes them.
	if err := s.settleRevisions(ctx, k, append(slices.Clone(others), current)); err != nil {
		return err
	}
	if err := s.pruneHistory(ctx, k, p, others); err != nil {
		return err
	}
	return s.writeStatus(ctx, k, p, s.running.installedStatus(p, current))
}

// pull says why the package's image cannot be had, or nothing if it can.
func (s *simulator) pull(ctx context.Context, p *pkg) (failure string, err error) {
	if p.Status.CurrentIdentifier == p.Spec.Package && p.Spec.PackagePullPolicy != corev1.PullAlways {
		return "", nil
	}
	ref := parseReference(p.Spec.Package)
	if strings.Contains(ref.tag, "missing") {
		return fmt.Sprintf("cannot unpack package %s: the sandbox finds no tag that contains \"missing\"", p.Spec.Package), nil
	}
	if !strings.Contains(ref.repository, "private") {
		return "", nil
	}
	secrets, err := s.metadata.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return "", err
	}
	for _, secret := range secrets.Items {
		if slices.Contains(p.Spec.PackagePullSecrets, corev1.LocalObjectReference{Name: secret.Name}) {
			return "", nil
		}
	}
	return fmt.Sprintf("cannot unpack package %s: UNAUTHORIZED: it has no pull secret in %s", p.Spec.Package, Namespace), nil
}

func (s *simulator) writeStatus(ctx context.Context, k kind, p *pkg, status packageStatus) error {
	if equality.Semantic.DeepEqual(p.Status, status) {
		return nil
	}
	p.Status = status
	return update(ctx, s, k, p, "status")
}
