package spoke

import (
	"bufio"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"

	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// withKubelet returns a way to the API server that answers exec and port-forward itself, with an echo, since no kubelet runs.
func withKubelet(t *testing.T) *rest.Config {
	target, err := url.Parse(servers.Platform.Config().Host)
	check(t, err)
	apiServer := httputil.NewSingleHostReverseProxy(target)
	apiServer.Transport, err = rest.TransportFor(servers.Platform.Config())
	check(t, err)
	front := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if action := path.Base(r.URL.Path); action == "exec" || action == "portforward" {
			echo(w, r)
		} else {
			apiServer.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	return &rest.Config{Host: front.URL, TLSClientConfig: rest.TLSClientConfig{CAData: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})}}
}

func echo(w http.ResponseWriter, r *http.Request) {
	if _, err := httpstream.Handshake(r, w, []string{"v4.channel.k8s.io", "portforward.k8s.io"}); err != nil {
		return
	}
	reader, writer := io.Pipe()
	conn := spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, replied <-chan struct{}) error {
		go func() {
			<-replied
			defer func() { _ = stream.Close() }()
			switch stream.Headers().Get(corev1.StreamType) {
			case corev1.StreamTypeData:
				_, _ = io.Copy(stream, stream)
			case corev1.StreamTypeStdin:
				_, _ = io.Copy(writer, stream)
				_ = writer.Close()
			case corev1.StreamTypeStdout:
				_, _ = io.Copy(stream, reader)
			}
		}()
		return nil
	})
	if conn != nil {
		<-conn.CloseChan()
	}
}

func TestKubectlExecAndPortForwardPassThrough(t *testing.T) {
	w := newWorld(t)
	token := w.invite("edge", false)
	config := w.config("edge", &token)
	config.Cluster = withKubelet(t)
	defer w.run(config).stop()
	w.awaitTunnel("edge")

	pod := named(&corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app"}}}}, w.key("pod"))
	check(t, admin.Create(t.Context(), pod))
	pod.Status.Phase = corev1.PodRunning
	check(t, admin.Status().Update(t.Context(), pod))
	person, dir := w.person("edge", "ada"), t.TempDir()
	data, err := kubeconfig.WithToken("edge", person, person.BearerToken)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "config"), data, 0o600))
	kubectl := func(args ...string) *exec.Cmd {
		return exec.CommandContext(t.Context(), sandboxtest.Kubectl(t), append([]string{"--kubeconfig", filepath.Join(dir, "config"), "--cache-dir", dir}, args...)...)
	}

	// This is several times a stream's window.
	input, cat := strings.Repeat("0123456789abcdef", 1<<17), kubectl("exec", "-i", pod.Name, "--", "cat")
	cat.Stdin = strings.NewReader(input)
	if output, err := cat.CombinedOutput(); err != nil || string(output) != input {
		t.Errorf("exec gave %d of %d bytes, error %v: %.200s", len(output), len(input), err, output)
	}

	forward := kubectl("port-forward", "--address", "127.0.0.1", pod.Name, ":80")
	messages, err := forward.StdoutPipe()
	check(t, err)
	check(t, forward.Start())
	defer func() { _, _ = forward.Process.Kill(), forward.Wait() }()
	announced, err := bufio.NewReader(messages).ReadString('\n')
	check(t, err)
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.Fields(announced)[2])
	check(t, err)
	defer func() { _ = conn.Close() }()
	_, err = io.WriteString(conn, "ping\n")
	check(t, err)
	if answer, err := bufio.NewReader(conn).ReadString('\n'); err != nil || answer != "ping\n" {
		t.Errorf("port-forward gave %q, error %v", answer, err)
	}
}
