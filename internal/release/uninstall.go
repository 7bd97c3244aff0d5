package release

import (
	"context"
	"errors"
	"slices"

	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/kube"
	"helm.sh/helm/v4/pkg/release/common"
)

// Uninstall removes a release and its records. It can be repeated after any interruption.
func (s *Shoot) Uninstall(ctx context.Context, slot Slot, history History) error {
	o, err := s.begin(ctx, slot, history)
	if err != nil {
		return err
	}
	defer o.leave()
	if last := history.Last(); last != nil && last.Status != common.StatusUninstalled {
		if err := o.removeObjects(); err != nil {
			return o.explain(err, ApplyFailed)
		}
	}
	for _, record := range slices.Clone(o.history.Records) {
		if _, err := o.records.Delete(record.secret); err != nil {
			return o.explain(err, ApplyFailed)
		}
	}
	return nil
}

func (o *operation) removeObjects() error {
	if o.retrying {
		if err := o.loadEarlier(); err != nil {
			return err
		}
	}
	o.writing = true
	uninstall := action.NewUninstall(o.configuration())
	uninstall.WaitStrategy, uninstall.Timeout = kube.HookOnlyStrategy, o.hookTimeout()
	// The records go last, so that they can lead a second try.
	uninstall.KeepHistory = true
	_, err := uninstall.Run(o.release.Name)
	if err != nil && o.history.Last().Status != common.StatusUninstalled {
		return errors.Join(o.deletionErr, err)
	}
	// Helm counts a release as uninstalled even if a post-delete hook fails, so no later try comes here.
	return errors.Join(err, o.prune(nil))
}
