package release

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	helmrelease "helm.sh/helm/v4/pkg/release"
	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const recordKey = "release"

// records is Helm's storage for one operation on one release. It starts from
// the listed history, and reads only the records whose content matters.
type records struct {
	*operation
	loaded map[int]*releasev1.Release
}

var _ driver.Driver = (*records)(nil)

func (*records) Name() string { return driver.SecretsDriverName }

func (r *records) load(record Record) (*releasev1.Release, error) {
	if release := r.loaded[record.Version]; release != nil {
		return release, nil
	}
	release, err := r.readRecord(r.ctx, record)
	if err == nil {
		r.loaded[record.Version] = release
	}
	return release, err
}

// open gives Helm a mere outline of a record that it will only count or delete.
func (r *records) open(record Record) (*releasev1.Release, error) {
	if record.Status == common.StatusDeployed || record.Version == r.history.Last().Version {
		return r.load(record)
	}
	return &releasev1.Release{Name: r.release.Name, Namespace: r.release.Namespace, Version: record.Version, Info: &releasev1.Info{Status: record.Status}}, nil
}

func (r *records) find(key string) int {
	return slices.IndexFunc(r.history.Records, func(record Record) bool { return record.secret == key })
}

func (r *records) Get(key string) (helmrelease.Releaser, error) {
	if i := r.find(key); i >= 0 {
		return r.load(r.history.Records[i])
	}
	return nil, driver.ErrReleaseNotFound
}

func (r *records) List(filter func(helmrelease.Releaser) bool) ([]helmrelease.Releaser, error) {
	var found []helmrelease.Releaser
	for _, record := range r.history.Records {
		release, err := r.open(record)
		if err != nil {
			return nil, err
		}
		if filter(release) {
			found = append(found, release)
		}
	}
	return found, nil
}

func (r *records) Query(labels map[string]string) ([]helmrelease.Releaser, error) {
	status, byStatus := labels[recordStatusLabel]
	found, err := r.List(func(listed helmrelease.Releaser) bool {
		release, _ := listed.(*releasev1.Release)
		return !byStatus || release.Info.Status.String() == status
	})
	if err == nil && len(found) == 0 {
		return nil, driver.ErrReleaseNotFound
	}
	return found, err
}

func (r *records) Create(key string, created helmrelease.Releaser) error {
	release, _ := created.(*releasev1.Release)
	release.Labels[appliedVersionLabel] = strconv.Itoa(release.Version)
	release.Labels[createdAtLabel] = strconv.FormatInt(time.Now().Unix(), 10)
	delete(release.Labels, modifiedAtLabel)
	if r.adoption != nil {
		if err := r.survey(release); err != nil {
			return err
		}
	}
	secret, err := r.secret(key, release, recordHeadroom)
	if err != nil {
		return err
	}
	if err := r.startWriting(release); err != nil {
		return err
	}
	create := func() error {
		_, err := r.core.Secrets(r.release.Namespace).Create(r.ctx, secret, metav1.CreateOptions{FieldManager: fieldManager})
		return err
	}
	if !r.lacksNamespace {
		err = create()
	}
	if r.lacksNamespace || apierrors.IsNotFound(err) {
		r.lacksNamespace, err = false, errors.Join(r.createNamespace(release), create())
	}
	if err != nil {
		return fmt.Errorf("storing the release record: %w", err)
	}
	r.history.Records = append(r.history.Records, recordOf(secret))
	r.loaded[release.Version] = release
	return r.trim()
}

// trim bounds the history. Helm would do so before it knows that the new record fits.
func (r *records) trim() error {
	for len(r.history.Records) > maxHistory {
		oldest := r.history.Records[0]
		if running := r.history.Running(); running != nil && running.Version == oldest.Version {
			oldest = r.history.Records[1]
		}
		if _, err := r.Delete(oldest.secret); err != nil {
			return err
		}
	}
	return nil
}

func (r *records) Update(key string, updated helmrelease.Releaser) error {
	release, _ := updated.(*releasev1.Release)
	i := r.find(key)
	if i < 0 {
		return driver.ErrReleaseNotFound
	}
	if r.history.Records[i].Status == common.StatusUninstalled {
		// An install would mark it superseded, and so make it look like a release that still runs.
		return nil
	}
	release.Labels[modifiedAtLabel] = strconv.FormatInt(time.Now().Unix(), 10)
	if status := release.Info.Status; status == common.StatusUninstalling {
		release.Labels[uninstallLabel] = strconv.Itoa(release.Version)
	} else if status == common.StatusFailed && r.untouched {
		release.Labels[untouchedLabel] = strconv.Itoa(release.Version)
	}
	// A failure's description can be as long as the error.
	release.Info.Description = release.Info.Description[:min(len(release.Info.Description), recordHeadroom/4)]
	secret, err := r.secret(key, release, 0)
	if err == nil && r.rehearsal == nil {
		_, err = r.core.Secrets(r.release.Namespace).Update(r.ctx, secret, metav1.UpdateOptions{FieldManager: fieldManager})
	}
	if err != nil {
		return fmt.Errorf("updating the release record: %w", err)
	}
	r.history.Records[i] = recordOf(secret)
	return nil
}

func (r *records) Delete(key string) (helmrelease.Releaser, error) {
	if err := r.core.Secrets(r.release.Namespace).Delete(r.ctx, key, metav1.DeleteOptions{}); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("deleting a release record: %w", err)
	}
	r.history.Records = slices.DeleteFunc(r.history.Records, func(record Record) bool { return record.secret == key })
	return nil, nil
}

func (r *records) secret(key string, release *releasev1.Release, headroom int) (*corev1.Secret, error) {
	data, err := r.engine.codec.encode(release, headroom)
	if err != nil {
		return nil, err
	}
	labels := maps.Clone(release.Labels)
	labels[recordNameLabel] = release.Name
	labels[recordOwnerLabel] = "helm"
	labels[recordStatusLabel] = release.Info.Status.String()
	labels[recordVersionLabel] = strconv.Itoa(release.Version)
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: key, Namespace: r.release.Namespace, Labels: labels},
		Type:       "helm.sh/release.v1",
		Data:       map[string][]byte{recordKey: data},
	}, nil
}

// createNamespace makes it as `helm --create-namespace` does, unless the chart has it: a plain one would be foreign to a second try.
func (r *records) createNamespace(release *releasev1.Release) error {
	for _, object := range r.built[release.Manifest] {
		if isNamespaceOf(r.release, object.Unstructured) {
			_, err := r.force(r.ctx, object.ID(), object.Unstructured)
			return err
		}
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.release.Namespace, Labels: map[string]string{"name": r.release.Namespace}}}
	_, err := r.core.Namespaces().Create(r.ctx, namespace, metav1.CreateOptions{FieldManager: fieldManager})
	return client.IgnoreAlreadyExists(err)
}
