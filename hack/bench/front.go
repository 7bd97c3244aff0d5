package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

// private in the name of a release makes it, its namespace and its objects each shoot's own.
const private = "-xxxx"

// front makes many shoots of a few API servers. A token picks the shoot, whose words are swapped for words of
// its own on the way in, and back on the way out. That gives it namespaces, an identity, and watches that show
// no other's objects. The words keep their lengths, so protobuf stays valid.
type front struct {
	server *httptest.Server
	shoots []*virtual
	// requests leaves out watches and probes.
	requests, writes atomic.Int64
}

type virtual struct {
	host      string
	transport http.RoundTripper
	in, out   *strings.Replacer
	// lost shoots take requests, and never answer.
	lost atomic.Bool
}

func startFront(ctx context.Context, servers []*clusters.Cluster, count int) (*front, error) {
	f := &front{shoots: make([]*virtual, count)}
	err := inParallel(count, func(i int) error {
		config := servers[i%len(servers)].Config()
		config.DisableCompression = true
		transport, err := rest.TransportFor(config)
		if err != nil {
			return err
		}
		// Each new word has a dash, which base64 lacks.
		tag := strconv.FormatInt(int64(36*36+i/len(servers)), 36)[1:]
		words := map[string]string{private: "-zq" + tag, "Helm": "H-" + tag, "helm": "h-" + tag, "trellis-access": "trellis-qzqz" + tag, "kube-system": "kube-qzqz" + tag}
		var in, out []string
		for common, own := range words {
			in, out = append(in, common, own), append(out, own, common)
		}
		f.shoots[i] = &virtual{host: config.Host, transport: transport, in: strings.NewReplacer(in...), out: strings.NewReplacer(out...)}
		_, err = kubernetes.NewForConfigOrDie(config).CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: words["kube-system"]}}, metav1.CreateOptions{})
		return err
	})
	if err != nil {
		return nil, err
	}
	f.server = httptest.NewUnstartedServer(f)
	f.server.EnableHTTP2, f.server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	f.server.StartTLS()
	return f, nil
}

// close does not wait for watches.
func (f *front) close() { _ = f.server.Config.Close() }

func (f *front) kubeconfig(shoot int) []byte {
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.server.Certificate().Raw})
	// A configuration of plain fields always encodes.
	data, _ := clientcmd.Write(clientcmdapi.Config{
		Clusters:  map[string]*clientcmdapi.Cluster{"only": {Server: f.server.URL, CertificateAuthorityData: ca}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{"only": {Token: strconv.Itoa(shoot)}},
		Contexts:  map[string]*clientcmdapi.Context{"only": {Cluster: "only", AuthInfo: "only"}}, CurrentContext: "only",
	})
	return data
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	number, err := strconv.Atoi(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	if err != nil || number < 0 || number >= len(f.shoots) {
		http.Error(w, "no such shoot", http.StatusUnauthorized)
		return
	}
	shoot, watching := f.shoots[number], r.URL.Query().Has("watch")
	if shoot.lost.Load() {
		<-r.Context().Done()
		return
	}
	if r.Method != http.MethodGet {
		f.writes.Add(1)
	}
	if !watching && r.URL.Path != "/version" && !strings.HasSuffix(r.URL.Path, "/kube-system") {
		f.requests.Add(1)
	}
	response, err := shoot.forward(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer response.Body.Close()
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	if watching && response.StatusCode == http.StatusOK {
		shoot.stream(w, response)
	} else if body, err := io.ReadAll(response.Body); err == nil {
		_, _ = io.WriteString(w, shoot.out.Replace(string(body)))
	}
}

func (v *virtual) forward(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(r.Context(), r.Method, v.host+v.in.Replace(r.RequestURI), strings.NewReader(v.in.Replace(string(body))))
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"Accept", "Content-Type", "If-None-Match", "Impersonate-User", "User-Agent"} {
		if value := r.Header.Get(name); value != "" {
			request.Header.Set(name, v.in.Replace(value))
		}
	}
	return v.transport.RoundTrip(request)
}

// stream passes a watch on by whole events, so that no word is cut in two.
func (v *virtual) stream(w http.ResponseWriter, response *http.Response) {
	events, protobuf := bufio.NewReaderSize(response.Body, 512), strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeProtobuf)
	for http.NewResponseController(w).Flush() == nil {
		event, err := nextEvent(events, protobuf)
		if err != nil {
			return
		}
		fmt.Fprint(w, v.out.Replace(string(event)))
	}
}

func nextEvent(events *bufio.Reader, protobuf bool) ([]byte, error) {
	if !protobuf {
		return events.ReadBytes('\n')
	}
	length, err := events.Peek(4)
	if err != nil {
		return nil, err
	}
	var event bytes.Buffer
	_, err = io.CopyN(&event, events, 4+int64(binary.BigEndian.Uint32(length)))
	return event.Bytes(), err
}
