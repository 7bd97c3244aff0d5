package crds

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/discovery"
)

// neighbours are the short names, categories and plainest resource names of projects that often share a cluster with Trellis.
var neighbours = map[string]string{
	"Flux": "ks hr gitrepo helmrepo ocirepo hc ea imgpol imagepol imgrepo imagerepo iua imgupd imgauto ag rset rsip fluxcd " +
		"alert alerts bucket buckets provider providers receiver receivers",
	"Argo":        "app apps appproj appprojs appset appsets ro ar at cat exp wf wftmpl cwf cronwf cwft clusterwftmpl wfeb wfts wfat eb es sn",
	"Cluster API": "cl cc ma md ms mp mhc mhcs kcp ext cluster-api cluster clusters machine machines",
	"Metal3": "bmh bmhost bmhosts bes bmcevent hfs hfc hd ppimg m3c m3cluster m3clusters m3ct m3m m3machine m3machines m3mt m3machinetemplate m3d m3data " +
		"m3dc m3dataclaim m3dt m3datatemplate m3r m3remediation m3rt ipp ippool ipa ipaddress ipc ipclaim metal3",
	"Crossplane":   "xrd xrds comp comprev envcfg mrd mrds mrap ops cronops watchops crossplane pkg pkgrev claim composite managed provider",
	"cert-manager": "cert certs cr crs iss ciss cert-manager cert-manager-acme order orders challenge challenges",
}

// shadowed are short names that stay because they were there first. Each of their kinds has another.
var shadowed = []string{"bucket", "claim"}

func TestEveryKindHasAShortNameThatIsItsAlone(t *testing.T) {
	owners := map[string][]string{}
	for project, names := range neighbours {
		for name := range strings.FieldsSeq(names) {
			owners[name] = append(owners[name], project)
		}
	}
	// The server knows Kubernetes' names as well as ours.
	served, err := discovery.NewDiscoveryClientForConfigOrDie(servers.Platform.Config()).ServerPreferredResources()
	must(t, err)
	for _, list := range served {
		for _, resource := range list.APIResources {
			for _, name := range slices.Concat([]string{resource.Name, resource.SingularName}, resource.ShortNames, resource.Categories) {
				owners[name] = append(owners[name], resource.Name+" of "+list.GroupVersion)
			}
		}
	}
	for _, crd := range everyCRD(t) {
		names := crd.Spec.Names
		if !slices.Contains(names.Categories, "trellis") {
			t.Errorf("%s is not in the category trellis", crd.Name)
		}
		own := slices.DeleteFunc(names.ShortNames, func(name string) bool { return slices.Contains(shadowed, name) })
		if len(own) == 0 {
			t.Errorf("%s has no short name of its own", crd.Name)
		}
		for _, name := range own {
			if len(owners[name]) != 1 {
				t.Errorf("the short name %s of %s stands for %q", name, crd.Name, owners[name])
			}
		}
	}
}
