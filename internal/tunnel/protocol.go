// Package tunnel is what gateway and spoke agree on: the requests that open a tunnel, and the streams in it.
package tunnel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Route is the start of a path at the gateway. The Shoot's namespace and name follow.
type Route string

const (
	// RouteCertificate takes an Application, and answers with a Grant.
	RouteCertificate Route = "/spoke/v1/certificate/"
	// RouteTunnel is upgraded to a WebSocket, for a client with the Shoot's certificate.
	RouteTunnel Route = "/spoke/v1/tunnel/"
	// RouteShoots leads people to a shoot's API server.
	RouteShoots Route = "/shoots/"
)

// URL returns a route's address for one Shoot.
func (r Route) URL(gateway string, shoot types.NamespacedName) string {
	return strings.TrimSuffix(gateway, "/") + string(r) + shoot.String()
}

// MaxMessageBytes bounds an Application, a Grant and a Refusal.
const MaxMessageBytes = 16 << 10

// Application asks for a certificate. Without a Secret, the connection's client certificate vouches for it.
type Application struct {
	// Secret is that of a join token.
	Secret string `json:"secret,omitempty"`
	// Request is a certificate request in DER.
	Request []byte `json:"request"`
}

// Grant holds a certificate in DER.
type Grant struct {
	Certificate []byte `json:"certificate"`
}

// ReasonCertificateOutdated refuses a spoke that has the right key, and need only ask for a new certificate.
const ReasonCertificateOutdated metav1.StatusReason = "CertificateOutdated"

// ReasonHandover refuses a caller whose shoot is between two replicas of the hub, which takes seconds.
const ReasonHandover metav1.StatusReason = "Handover"

// Refusal is an answer other than success. It travels as a Kubernetes Status, which kubectl prints.
type Refusal struct {
	Code    int
	Reason  metav1.StatusReason
	Message string
}

// Refuse returns a refusal whose reason follows from its code.
func Refuse(code int, format string, args ...any) *Refusal {
	return &Refusal{Code: code, Reason: metav1.StatusReason(strings.ReplaceAll(http.StatusText(code), " ", "")), Message: fmt.Sprintf(format, args...)}
}

func (r *Refusal) Error() string { return r.Message }

// Final reports whether the same request would be refused again.
func (r *Refusal) Final() bool {
	return r.Code < http.StatusInternalServerError && r.Code != http.StatusTooManyRequests
}

// Send answers a request with the refusal.
func (r *Refusal) Send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	// Or the server would wait for the rest of the request's body.
	w.Header().Set("Connection", "close")
	if r.Code == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(r.Code)
	_ = json.NewEncoder(w).Encode(metav1.Status{ // The caller has gone if this fails.
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: int32(r.Code), Reason: r.Reason, Message: r.Message,
	})
}

// RefusalIn reads what Send wrote.
func RefusalIn(response *http.Response) *Refusal {
	var status metav1.Status
	if err := json.NewDecoder(io.LimitReader(response.Body, MaxMessageBytes)).Decode(&status); err != nil || status.Message == "" {
		status.Message = "the gateway answered " + response.Status
	}
	return &Refusal{Code: response.StatusCode, Reason: status.Reason, Message: status.Message}
}
