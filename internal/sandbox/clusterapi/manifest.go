package clusterapi

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// webhookServer is a manager's process, which stands where its Service would.
type webhookServer struct {
	address string
	ca      []byte
}

func (w webhookServer) url(path *string) *string { return new("https://" + w.address + *path) }

func (w webhookServer) redirect(config *admissionv1.WebhookClientConfig) {
	*config = admissionv1.WebhookClientConfig{URL: w.url(config.Service.Path), CABundle: w.ca}
}

// readManifest returns the objects that a manager needs as a local process, and the user of its ServiceAccount.
func readManifest(path string, kinds *runtime.Scheme, server webhookServer) (objects []client.Object, user string, _ error) {
	manifest, err := os.ReadFile(path)
	if err != nil {
		return nil, "", err
	}
	decoder := serializer.NewCodecFactory(kinds).UniversalDeserializer()
	documents := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(manifest)))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, user, nil
		}
		if err != nil {
			return nil, "", err
		}
		object, _, err := decoder.Decode(document, nil, nil)
		if runtime.IsNotRegisteredError(err) {
			continue // It is cert-manager's.
		}
		if err != nil {
			return nil, "", err
		}
		if account, ok := object.(*corev1.ServiceAccount); ok {
			user = serviceaccount.MakeUsername(account.Namespace, account.Name)
		}
		if adapted := adapt(object, server); adapted != nil {
			objects = append(objects, adapted)
		}
	}
}

// adapt returns nil for what only a Pod needs.
func adapt(object runtime.Object, server webhookServer) client.Object {
	switch o := object.(type) {
	case *apiextensionsv1.CustomResourceDefinition:
		if conversion := o.Spec.Conversion; conversion != nil && conversion.Webhook != nil {
			conversion.Webhook.ClientConfig = &apiextensionsv1.WebhookClientConfig{URL: server.url(conversion.Webhook.ClientConfig.Service.Path), CABundle: server.ca}
		}
		return o
	case *admissionv1.MutatingWebhookConfiguration:
		for i := range o.Webhooks {
			server.redirect(&o.Webhooks[i].ClientConfig)
		}
		return o
	case *admissionv1.ValidatingWebhookConfiguration:
		for i := range o.Webhooks {
			server.redirect(&o.Webhooks[i].ClientConfig)
		}
		return o
	case *corev1.Namespace, *corev1.ServiceAccount, *rbacv1.ClusterRole, *rbacv1.ClusterRoleBinding:
		return o.(client.Object)
	}
	return nil
}
