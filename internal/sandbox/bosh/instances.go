package bosh

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"time"
)

type instance struct {
	Group, ID, AZ string
	Index         int
	// Addresses is keyed by network.
	Addresses map[string]netip.Addr
	VM        vm
	Disk      int
	Running   bool
	Processes []process
	// Applied is the digest of what the last update installed.
	Applied string
}

type process struct {
	Name  string `json:"name"`
	State string `json:"state"`
}

type vm struct{ CID, AgentID, Created string }

func newVM() vm {
	return vm{CID: "vm-" + newUUID(), AgentID: newUUID(), Created: time.Now().UTC().Format(time.RFC3339)}
}

func (i *instance) String() string { return fmt.Sprintf("%s/%s (%d)", i.Group, i.ID, i.Index) }

func (i *instance) ips() []string {
	ips := []string{}
	for _, address := range sortedValues(i.Addresses) {
		ips = append(ips, address.String())
	}
	return ips
}

// find returns nil if no instance has the id.
func find(instances []*instance, id string) *instance {
	if at := slices.IndexFunc(instances, func(i *instance) bool { return i.ID == id }); at >= 0 {
		return instances[at]
	}
	return nil
}

// vmBody is what the short and the full listing share.
type vmBody struct {
	AgentID string   `json:"agent_id"`
	Index   int      `json:"index"`
	ID      string   `json:"id"`
	AZ      *string  `json:"az"`
	IPs     []string `json:"ips"`
	Created string   `json:"vm_created_at"`
}

type instanceBody struct {
	vmBody
	CID       string `json:"cid"`
	Job       string `json:"job"`
	ExpectsVM bool   `json:"expects_vm"`
}

type healthBody struct {
	vmBody
	CID       string    `json:"vm_cid"`
	Job       string    `json:"job_name"`
	JobState  string    `json:"job_state"`
	State     string    `json:"state"`
	Active    bool      `json:"active"`
	Bootstrap bool      `json:"bootstrap"`
	DiskCIDs  []string  `json:"disk_cids"`
	Processes []process `json:"processes"`
}

func (i *instance) vmBody() vmBody {
	return vmBody{AgentID: i.VM.AgentID, Index: i.Index, ID: i.ID, AZ: orNull(i.AZ), IPs: i.ips(), Created: i.VM.Created}
}

func (s *Server) listInstances(c *call, d *deployment) (reply, error) {
	if c.URL.Query().Get("format") == "full" {
		return s.enqueue(c, d.task(vmState, "retrieve vm-stats", ""))
	}
	bodies := []instanceBody{}
	for _, i := range d.Instances {
		bodies = append(bodies, instanceBody{vmBody: i.vmBody(), CID: i.VM.CID, Job: i.Group, ExpectsVM: true})
	}
	return unlabelledJSON(http.StatusOK, bodies), nil
}

func (r *run) reportInstances() (string, error) {
	if err := r.pause(); err != nil {
		return "", err
	}
	d, exists := r.state.Deployments[r.Deployment]
	if !exists {
		return "", nil
	}
	for _, i := range d.Instances {
		body := healthBody{
			vmBody: i.vmBody(), CID: i.VM.CID, Job: i.Group, JobState: "failing",
			State: "started", Active: true, Bootstrap: i.Index == 0, DiskCIDs: []string{}, Processes: orEmpty(i.Processes),
		}
		if i.Running {
			body.JobState = "running"
		}
		if i.Disk > 0 {
			body.DiskCIDs = []string{"disk-" + i.ID}
		}
		r.Output += string(encode(body)) + "\n"
	}
	return "", nil
}
