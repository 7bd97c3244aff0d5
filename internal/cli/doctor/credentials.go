package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/gateway"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/pki"
)

const (
	// longestLogin is the life of a credential that people and Pods get anew as a matter of course.
	longestLogin = 24 * time.Hour
	// joinWindow takes the place of the expiry window, which is longer than most join tokens last.
	joinWindow = 6 * time.Hour
	// rotationGrace covers the hour between the gateway's looks at its CA.
	rotationGrace = 2 * time.Hour
)

func (e *exam) checkCredentials(ctx context.Context, c *Check) {
	for _, given := range []*cluster{e.platform, e.given} {
		if given != nil {
			e.checkOwnKubeconfig(c, given)
		}
	}
	c.looked("yours")
	shoots, ok := e.listShoots(c, "the credentials that the platform stores")
	if !ok {
		return
	}
	e.checkStored(ctx, c, shoots)
	e.checkJoinTokens(c, shoots)
	e.checkRenewals(ctx, c)
	e.checkGatewayCA(ctx, c)
	e.checkHubsKubeconfig(ctx, c)
	e.checkDirectors(ctx, c)
}

// checkLifetime reports one that has ended, or ends within the window.
func (e *exam) checkLifetime(c *Check, lifetime kubeconfig.Lifetime, subject, fix string, item Item) {
	item.Detail = "its " + lifetime.Part + " " + e.ends(lifetime.End)
	switch left := lifetime.End.Sub(e.now); {
	case left <= 0:
		c.found(Finding{Severity: Failed, Reason: "Expired", Message: "Expired: " + subject + ".", Fix: fix}, item)
	case left <= e.ExpiryWindow:
		c.found(Finding{Severity: Warning, Reason: "ExpiresSoon", Message: "Near expiry: " + subject + ".", Fix: fix}, item)
	}
}

func (e *exam) ends(end time.Time) string {
	stamp := end.UTC().Format(time.RFC3339)
	if end.After(e.now) {
		return fmt.Sprintf("ends in %s, at %s", duration.HumanDuration(end.Sub(e.now)), stamp)
	}
	return fmt.Sprintf("ended %s ago, at %s", duration.HumanDuration(e.now.Sub(end)), stamp)
}

func (e *exam) checkOwnKubeconfig(c *Check, given *cluster) {
	config := rest.CopyConfig(given.From.Config)
	if err := rest.LoadTLSFiles(config); err != nil {
		c.failedTo("your kubeconfig for the "+given.role+" cluster", err)
		return
	}
	for _, lifetime := range (kubeconfig.Credential{Token: config.BearerToken, Certificate: config.CertData, Authority: config.CAData}).Lifetimes() {
		if isLogin := lifetime.End.Sub(lifetime.Start) <= longestLogin; !isLogin || !lifetime.End.After(e.now) {
			e.checkLifetime(c, lifetime, "the kubeconfig that you gave", "Get a new one from the cluster's administrator. A hub that runs with the same file needs it too.",
				Item{Name: fmt.Sprintf("context %q of %s", given.From.Name, given.From.File)})
		}
	}
}

// stored is what was found of a shoot's credential.
type stored struct {
	shoot     *fleet.Shoot
	lifetimes []kubeconfig.Lifetime
	// unusable is the Secret's fault, and unreadable that of the request.
	unusable, unreadable error
}

func (e *exam) checkStored(ctx context.Context, c *Check, shoots []fleet.Shoot) {
	var all []stored
	for i := range shoots {
		if _, has := credentialOf(&shoots[i]); has && shoots[i].DeletionTimestamp == nil {
			all = append(all, stored{shoot: &shoots[i]})
		}
	}
	inParallel(len(all), func(i int) { all[i].read(ctx, e.platform) })
	// The first to end come first, since only a few are printed.
	slices.SortStableFunc(all, func(a, b stored) int { return a.end().Compare(b.end()) })

	var unreadable []error
	for _, s := range all {
		fix, commands := e.replaceCredential(s.shoot)
		item := Item{Name: client.ObjectKeyFromObject(s.shoot).String(), Commands: commands}
		if s.unreadable != nil {
			unreadable = append(unreadable, s.unreadable)
		} else if s.unusable != nil {
			item.Detail = s.unusable.Error()
			c.found(Finding{Severity: Failed, Reason: "Unusable", Message: "Missing or damaged: the hub's credentials for some shoots.", Fix: fix}, item)
		}
		for _, lifetime := range s.lifetimes {
			e.checkLifetime(c, lifetime, "the hub's credentials for some shoots", fix, item)
		}
	}
	if read := len(all) - len(unreadable); read > 0 {
		c.looked("%d stored for shoots", read)
	}
	if len(unreadable) > 0 {
		c.failedTo("the stored credentials of "+display.Count(len(unreadable), "shoot"), unreadable[0])
	}
}

func (s *stored) end() (first time.Time) {
	for _, lifetime := range s.lifetimes {
		if first.IsZero() || lifetime.End.Before(first) {
			first = lifetime.End
		}
	}
	return first
}

func (s *stored) read(ctx context.Context, platform client.Reader) {
	key, _ := credentialOf(s.shoot)
	connection, secret := s.shoot.Spec.Connection, &corev1.Secret{}
	switch err := platform.Get(ctx, key, secret); {
	case apierrors.IsNotFound(err) && connection.ClusterAPI != nil:
		// The hub makes it once the control plane is up.
	case apierrors.IsNotFound(err):
		s.unusable = fmt.Errorf("there is no Secret %s", key)
	case err != nil:
		s.unreadable = err
	case connection.ClusterProfile != nil:
		s.lifetimes = kubeconfig.Credential{Token: string(secret.Data[corev1.ServiceAccountTokenKey]), Certificate: secret.Data[corev1.TLSCertKey]}.Lifetimes()
	default:
		field := fleet.KubeconfigKey
		if connection.Kubeconfig != nil {
			field = cmp.Or(connection.Kubeconfig.SecretRef.Key, field)
		}
		credential, err := kubeconfig.CredentialOf(secret.Data[field])
		if s.lifetimes = credential.Lifetimes(); err != nil {
			// The parser's message could quote the content.
			s.unusable = fmt.Errorf("the Secret %s has no usable kubeconfig under the key %q", key, field)
		}
	}
}

func (e *exam) checkJoinTokens(c *Check, shoots []fleet.Shoot) {
	unused := 0
	for i := range shoots {
		shoot := &shoots[i]
		if shoot.Spec.Connection.Spoke == nil || shoot.Annotations[fleet.AnnotationJoinToken] == "" || shoot.AcceptedSpokeKey() != "" ||
			join.IsSpent(shoot) || isImported(shoot) || shoot.DeletionTimestamp != nil {
			continue
		}
		unused++
		if end := join.Expiry(shoot); end.Sub(e.now) <= joinWindow {
			e.checkLifetime(c, kubeconfig.Lifetime{Part: "join token", End: end}, "join tokens that no spoke has used", fixJoinToken,
				Item{Name: client.ObjectKeyFromObject(shoot).String(), Commands: e.joinToken(shoot)})
		}
	}
	if unused > 0 {
		c.looked("%s", display.Count(unused, "join token"))
	}
}

// checkGatewayCA reads the copy that the hub publishes, and so needs no right to the key.
func (e *exam) checkGatewayCA(ctx context.Context, c *Check) {
	const what = "the gateway's CA"
	if e.hub.deployment != nil && !e.hub.runs(partGateway) {
		return
	}
	notice, err := join.ReadNotice(ctx, e.platform)
	if errors.Is(err, join.ErrNoGateway) {
		return
	} else if err != nil {
		c.failedTo(what, err)
		return
	}
	c.looked(what)
	chain, err := cert.ParseCertsPEM([]byte(notice.CA))
	if err != nil {
		c.found(Finding{Severity: Failed, Reason: "Unusable", Message: "Damaged: the gateway's CA in the ConfigMap " + join.NoticeKey.String() + ", so no join token can be made.",
			Fix: "Delete the ConfigMap, and the hub writes it again.", Commands: []string{e.platform.kubectl("delete", "configmap", join.NoticeKey)}})
		return
	}
	const fix = "Have the running hub make a new one, which spokes trust through the old. Back up the Secret afterwards."
	item := Item{Name: "Secret " + gateway.AuthorityKey.String(),
		Commands: []string{e.platform.kubectl("annotate", "secret", gateway.AuthorityKey, gateway.AnnotationRotate+"=true", "--overwrite")}}
	switch due := pki.Issued(chain[0]).Add(pki.RotationAge); {
	case chain[0].NotAfter.Sub(e.now) <= e.ExpiryWindow:
		e.checkLifetime(c, kubeconfig.Lifetime{Part: kubeconfig.PartAuthority, End: chain[0].NotAfter}, what, fix, item)
	case e.now.After(due.Add(rotationGrace)):
		item.Detail = "its year " + e.ends(due)
		c.found(Finding{Severity: Warning, Reason: "RotationOverdue", Message: "The hub has not replaced the gateway's CA when it should have.", Fix: fix}, item)
	}
}

func (e *exam) checkHubsKubeconfig(ctx context.Context, c *Check) {
	const what = "the hub's kubeconfig for the onboarding cluster"
	secret, err := e.hubsKubeconfig(ctx)
	if err != nil {
		c.failedTo("the expiry of "+what, err)
	}
	if secret == nil {
		return
	}
	c.looked(what)
	const fix = "Prepare the onboarding cluster again, which stores its CA and a token that does not expire, and restart the hub."
	item := Item{Name: nameOf("Secret", secret), Commands: append([]string{e.initCommand()}, e.restartHub()...)}
	credential, err := kubeconfig.CredentialOf(secret.Data[fleet.KubeconfigKey])
	if err != nil {
		c.found(Finding{Severity: Failed, Reason: "Unusable", Message: "Damaged: " + what + ".", Fix: fix}, item)
	}
	for _, lifetime := range credential.Lifetimes() {
		e.checkLifetime(c, lifetime, what, fix, item)
	}
}

func (e *exam) checkDirectors(ctx context.Context, c *Check) {
	if !e.hub.runs("bosh") || !e.platform.has(func(k kind) bool { return k.crd.Name == resourceDirectors }) {
		return
	}
	var directors bosh.DirectorList
	if err := e.platform.List(ctx, &directors); err != nil {
		c.failedTo("the CAs of BOSH Directors", err)
		return
	}
	for i := range directors.Items {
		director := &directors.Items[i]
		for _, authority := range slices.Compact([]string{director.Spec.CACert, director.Spec.UAACACert}) {
			for _, lifetime := range (kubeconfig.Credential{Authority: []byte(authority)}).Lifetimes() {
				e.checkLifetime(c, lifetime, "the CAs of some BOSH Directors", "Rotate the CA on the Director, and put the new one into spec.caCert or spec.uaaCACert.",
					Item{Name: nameOf("Director", director), Commands: []string{e.platform.kubectl("edit", resourceDirectors, client.ObjectKeyFromObject(director))}})
			}
		}
	}
	if count := len(directors.Items); count > 0 {
		c.looked("the CAs of %s", display.Count(count, "Director"))
	}
}
