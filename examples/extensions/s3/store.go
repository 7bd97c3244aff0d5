package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
)

// The keys of the credentials.
const (
	keyID     = "accessKeyID"
	keySecret = "secretAccessKey"
)

// store is one bucket on an S3-compatible server.
type store struct {
	s3               *minio.Client
	bucket, region   string
	keyID, keySecret string
}

// endpointOf reads providerConfig. It has no default, so that keys go only where they were sent.
func endpointOf(providerConfig *apiextensionsv1.JSON) (*url.URL, error) {
	var config struct {
		Endpoint string `json:"endpoint"`
	}
	if providerConfig != nil && json.Unmarshal(providerConfig.Raw, &config) == nil {
		endpoint, err := url.Parse(strings.TrimSuffix(config.Endpoint, "/"))
		if err == nil && (endpoint.Scheme == "https" || endpoint.Scheme == "http") && endpoint.Host != "" && endpoint.User == nil && endpoint.Path == "" {
			return endpoint, nil
		}
	}
	return nil, fmt.Errorf("%w: set providerConfig.endpoint to https://HOST[:PORT]", errInvalid)
}

func open(ctx context.Context, c client.Reader, request extensions.Request, storage extensions.Storage) (*store, error) {
	endpoint, err := endpointOf(request.ProviderConfig)
	if err != nil {
		return nil, err
	}
	if err := s3utils.CheckValidBucketNameStrict(storage.BucketName); err != nil {
		return nil, fmt.Errorf("%w: %w", errInvalid, err)
	}
	secret := &corev1.Secret{}
	if request.SecretRef != nil {
		if err := c.Get(ctx, client.ObjectKey{Namespace: extensions.Namespace, Name: request.SecretRef.Name}, secret); err != nil {
			return nil, fmt.Errorf("reading the credentials: %w", err)
		}
	}
	s := &store{
		bucket: storage.BucketName, region: cmp.Or(storage.Region, "us-east-1"),
		keyID: string(secret.Data[keyID]), keySecret: string(secret.Data[keySecret]),
	}
	if s.keyID == "" || s.keySecret == "" {
		return nil, fmt.Errorf("%w: set credentialsRef to a Secret with the keys %s and %s", errInvalid, keyID, keySecret)
	}
	s.s3, err = minio.New(endpoint.Host, &minio.Options{
		Creds: credentials.NewStaticV4(s.keyID, s.keySecret, ""), Secure: endpoint.Scheme == "https", Region: s.region,
		// The controller retries, and says why in between.
		MaxRetries: 1,
	})
	return s, err
}

func (s *store) url(prefix string) string {
	return s.s3.EndpointURL().String() + "/" + s.bucket + "/" + prefix
}

func (s *store) bucketExists(ctx context.Context) (bool, error) {
	exists, err := s.s3.BucketExists(ctx, s.bucket)
	if err != nil {
		return false, fmt.Errorf("looking for bucket %s: %w", s.bucket, err)
	}
	return exists, nil
}

func (s *store) createBucket(ctx context.Context) error {
	if exists, err := s.bucketExists(ctx); exists || err != nil {
		return err
	}
	if err := s.s3.MakeBucket(ctx, s.bucket, minio.MakeBucketOptions{Region: s.region}); err != nil {
		return fmt.Errorf("creating bucket %s: %w", s.bucket, err)
	}
	return nil
}

// removePrefix deletes every version of every key that starts with prefix.
func (s *store) removePrefix(ctx context.Context, prefix string) error {
	for object := range s.s3.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true, WithVersions: true}) {
		err := object.Err
		if err == nil {
			err = s.s3.RemoveObject(ctx, s.bucket, object.Key, minio.RemoveObjectOptions{VersionID: object.VersionID})
		}
		if ignoreNoBucket(err) != nil {
			return fmt.Errorf("emptying %s/%s: %w", s.bucket, prefix, err)
		}
	}
	// A listing that is cut short just ends.
	return ctx.Err()
}

func (s *store) removeBucket(ctx context.Context) error {
	if err := s.removePrefix(ctx, ""); err != nil {
		return err
	}
	if err := s.s3.RemoveBucket(ctx, s.bucket); ignoreNoBucket(err) != nil {
		return fmt.Errorf("deleting bucket %s: %w", s.bucket, err)
	}
	return nil
}

func ignoreNoBucket(err error) error {
	if minio.ToErrorResponse(err).Code == minio.NoSuchBucket {
		return nil
	}
	return err
}
