package main

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
)

type buckets struct{ client client.Client }

func (b buckets) ensure(ctx context.Context, bucket *extensions.BackupBucket) error {
	s, err := open(ctx, b.client, bucket.Spec.Request, bucket.Spec.Storage)
	if err != nil {
		return err
	}
	if err := s.createBucket(ctx); err != nil {
		return err
	}
	// The hub gives this Secret to the bucket's entries. S3 has no common way to mint narrower keys, so these are the bucket's own.
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: extensions.Namespace, Name: "s3-" + string(bucket.UID)}}
	if _, err := controllerutil.CreateOrUpdate(ctx, b.client, secret, func() error {
		secret.Data = map[string][]byte{
			keyID: []byte(s.keyID), keySecret: []byte(s.keySecret), "url": []byte(s.url("")),
		}
		return controllerutil.SetOwnerReference(bucket, secret, b.client.Scheme())
	}); err != nil {
		return fmt.Errorf("writing the generated Secret: %w", err)
	}
	bucket.Status.GeneratedSecretRef = &common.Reference{Name: secret.Name}
	return setURL(&bucket.Status, s.url(""))
}

func (b buckets) finalize(ctx context.Context, bucket *extensions.BackupBucket) error {
	if bucket.Spec.DeletionPolicy != extensions.DataDelete {
		return nil
	}
	s, err := open(ctx, b.client, bucket.Spec.Request, bucket.Spec.Storage)
	if err != nil {
		return err
	}
	return s.removeBucket(ctx)
}

type entries struct{ client client.Client }

// ensure has nothing to make, since a prefix exists once a key has it.
func (e entries) ensure(ctx context.Context, entry *extensions.BackupEntry) error {
	s, err := open(ctx, e.client, entry.Spec.Request, entry.Spec.Storage)
	if err != nil {
		return err
	}
	if exists, err := s.bucketExists(ctx); err != nil {
		return err
	} else if !exists {
		return fmt.Errorf("the server has no bucket %s", s.bucket)
	}
	return setURL(&entry.Status, s.url(entry.Spec.Prefix))
}

func (e entries) finalize(ctx context.Context, entry *extensions.BackupEntry) error {
	if entry.Spec.DeletionPolicy != extensions.DataDelete {
		return nil
	}
	s, err := open(ctx, e.client, entry.Spec.Request, entry.Spec.Storage)
	if err != nil {
		return err
	}
	// The API server sees to it that the prefix ends with a slash, so a/ does not take ab/.
	return s.removePrefix(ctx, entry.Spec.Prefix)
}

func setURL(result *extensions.Result, url string) error {
	raw, err := json.Marshal(map[string]string{"url": url})
	result.ProviderStatus = &apiextensionsv1.JSON{Raw: raw}
	return err
}
