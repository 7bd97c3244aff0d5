// Package kubeconfig reads kubeconfigs that are stored in Secrets. It rebuilds
// them from allowed fields, so that none can make the hub read a file or run a program.
package kubeconfig

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const entryName = "shoot"

// Parse returns the configuration of a kubeconfig's current context, or of its only one.
func Parse(data []byte, allowedExecCommands []string) (*rest.Config, error) {
	stored, err := decodeFile(data)
	if err != nil {
		return nil, err
	}
	context, err := currentContext(stored)
	if err != nil {
		return nil, err
	}
	cluster, err := allowedCluster(stored.Clusters[context.Cluster])
	if err != nil {
		return nil, fmt.Errorf("clusters[%s]: %w", context.Cluster, err)
	}
	user, err := allowedUser(stored.AuthInfos[context.AuthInfo], allowedExecCommands)
	if err != nil {
		return nil, fmt.Errorf("users[%s]: %w", context.AuthInfo, err)
	}
	return build(cluster, user)
}

func build(cluster *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) (*rest.Config, error) {
	config, err := clientcmd.NewDefaultClientConfig(single(entryName, cluster, user), nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	if _, err := rest.TLSConfigFor(config); err != nil {
		return nil, fmt.Errorf("certificate-authority-data, client-certificate-data or client-key-data: %w", err)
	}
	return config, nil
}

func single(name string, cluster *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) clientcmdapi.Config {
	return clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: user},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}
}

func currentContext(config *clientcmdapi.Config) (*clientcmdapi.Context, error) {
	names := slices.Sorted(maps.Keys(config.Contexts))
	switch {
	case len(names) == 0:
		return nil, errors.New("contexts: there is none")
	case config.CurrentContext == "" && len(names) == 1:
		return config.Contexts[names[0]], nil
	case config.Contexts[config.CurrentContext] == nil:
		return nil, fmt.Errorf("current-context: %q is none of %s", config.CurrentContext, strings.Join(names, ", "))
	}
	return config.Contexts[config.CurrentContext], nil
}

// currentEntries returns what a kubeconfig's current context names, and refuses no field.
func currentEntries(data []byte) (*clientcmdapi.Cluster, *clientcmdapi.AuthInfo, error) {
	stored, err := decodeFile(data)
	if err != nil {
		return nil, nil, err
	}
	context, err := currentContext(stored)
	if err != nil {
		return nil, nil, err
	}
	cluster, user := stored.Clusters[context.Cluster], stored.AuthInfos[context.AuthInfo]
	if cluster == nil || user == nil {
		return nil, nil, errNoEntry
	}
	return cluster, user, nil
}

var errNoEntry = errors.New("the context names it, but there is no such entry")

func allowedCluster(stored *clientcmdapi.Cluster) (*clientcmdapi.Cluster, error) {
	if stored == nil {
		return nil, errNoEntry
	}
	if stored.CertificateAuthority != "" {
		return nil, filePathError("certificate-authority", "certificate-authority-data")
	}
	if server, err := url.Parse(stored.Server); err != nil || server.Scheme != "https" || server.Host == "" || server.User != nil {
		return nil, errors.New("server: want https://HOST[:PORT], without a user or password")
	}
	if proxy, err := url.Parse(stored.ProxyURL); stored.ProxyURL != "" && (err != nil || !slices.Contains([]string{"http", "https", "socks5"}, proxy.Scheme)) {
		// The library's own message would quote the URL, and any password in it.
		return nil, errors.New("proxy-url: want an http, https or socks5 URL")
	}
	return &clientcmdapi.Cluster{
		Server:                   stored.Server,
		TLSServerName:            stored.TLSServerName,
		CertificateAuthorityData: stored.CertificateAuthorityData,
		InsecureSkipTLSVerify:    stored.InsecureSkipTLSVerify,
		ProxyURL:                 stored.ProxyURL,
	}, nil
}

func allowedUser(stored *clientcmdapi.AuthInfo, allowedExecCommands []string) (*clientcmdapi.AuthInfo, error) {
	switch {
	case stored == nil:
		return nil, errNoEntry
	case stored.ClientCertificate != "":
		return nil, filePathError("client-certificate", "client-certificate-data")
	case stored.ClientKey != "":
		return nil, filePathError("client-key", "client-key-data")
	case stored.TokenFile != "":
		return nil, filePathError("tokenFile", "token")
	case stored.AuthProvider != nil:
		return nil, errors.New("auth-provider: not allowed; use `trellis register`")
	case stored.Impersonate != "":
		return nil, errors.New("as: not allowed, because the hub's controllers impersonate their own accounts")
	case strings.ContainsFunc(strings.TrimSpace(stored.Token), unicode.IsControl):
		return nil, errors.New("token: it holds a line break or another control character")
	case strings.TrimSpace(stored.Token) == "" && len(stored.ClientCertificateData) == 0 && stored.Exec == nil:
		return nil, errors.New("it has no token, client-certificate-data or exec")
	}
	exec, err := allowedExec(stored.Exec, allowedExecCommands)
	if err != nil {
		return nil, err
	}
	return &clientcmdapi.AuthInfo{
		Token:                 strings.TrimSpace(stored.Token),
		ClientCertificateData: stored.ClientCertificateData,
		ClientKeyData:         stored.ClientKeyData,
		Exec:                  exec,
	}, nil
}

func allowedExec(stored *clientcmdapi.ExecConfig, allowedCommands []string) (*clientcmdapi.ExecConfig, error) {
	if stored == nil {
		return nil, nil
	}
	if !slices.Contains(allowedCommands, stored.Command) {
		return nil, fmt.Errorf("exec.command: %q is not allowed; use `trellis register`, or start the hub with --allow-exec-plugin for it", stored.Command)
	}
	for _, variable := range stored.Env {
		if ChangesWhatRuns(variable.Name) {
			return nil, errors.New("exec.env: PATH, LD_* and DYLD_* are not allowed, because they change what runs")
		}
	}
	return &clientcmdapi.ExecConfig{
		APIVersion:         stored.APIVersion,
		Command:            stored.Command,
		Args:               stored.Args,
		Env:                stored.Env,
		ProvideClusterInfo: stored.ProvideClusterInfo,
		InteractiveMode:    clientcmdapi.NeverExecInteractiveMode,
	}, nil
}

// ChangesWhatRuns reports whether an environment variable could turn a plugin into another program.
func ChangesWhatRuns(variable string) bool {
	return variable == "PATH" || strings.HasPrefix(variable, "LD_") || strings.HasPrefix(variable, "DYLD_") || strings.Contains(variable, "=")
}

func filePathError(field, instead string) error {
	return fmt.Errorf("%s: file paths are not allowed; use %s, or `trellis register`", field, instead)
}
