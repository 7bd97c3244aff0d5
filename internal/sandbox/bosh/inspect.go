package bosh

import "slices"

// Deployment is a snapshot of a deployment.
type Deployment struct {
	Name  string
	Teams []string
	// Manifest is empty until a deploy has updated all instances.
	Manifest  string
	Instances []Instance
}

// Instance is a snapshot of an instance.
type Instance struct {
	Group, ID, AZ string
	Index         int
	IPs           []string
	// PersistentDisk is in MB, and 0 without a disk.
	PersistentDisk int
	// Running is false before the first update, and after one that failed.
	Running bool
}

// Client is a snapshot of a UAA client.
type Client struct {
	ID, Secret  string
	Authorities []string
}

// Tasks returns all tasks, oldest first.
func (s *Server) Tasks() []Task {
	s.mu.Lock()
	defer s.mu.Unlock()
	var tasks []Task
	for _, t := range s.state.Tasks {
		tasks = append(tasks, t.Task)
	}
	return tasks
}

// Deployments returns all deployments, by name.
func (s *Server) Deployments() []Deployment {
	s.mu.Lock()
	defer s.mu.Unlock()
	var deployments []Deployment
	for _, d := range sortedValues(s.state.Deployments) {
		snapshot := Deployment{Name: d.Name, Teams: slices.Clone(d.Teams), Manifest: d.Manifest}
		for _, i := range d.Instances {
			snapshot.Instances = append(snapshot.Instances, Instance{
				Group: i.Group, ID: i.ID, AZ: i.AZ, Index: i.Index, IPs: i.ips(), PersistentDisk: i.Disk, Running: i.Running,
			})
		}
		deployments = append(deployments, snapshot)
	}
	return deployments
}

// Configs returns the latest version of each config, by type and name.
func (s *Server) Configs() []Config {
	s.mu.Lock()
	defer s.mu.Unlock()
	return newestVersions(s.state.Configs, 1)
}

// Releases returns each release as name/version, sorted.
func (s *Server) Releases() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return sortedKeys(s.state.Releases)
}

// Stemcells returns each stemcell as name/version, sorted.
func (s *Server) Stemcells() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return sortedKeys(s.state.Stemcells)
}

// Clients returns all UAA clients, by id.
func (s *Server) Clients() []Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	var clients []Client
	for _, c := range sortedValues(s.state.Clients) {
		clients = append(clients, Client{ID: c.ID, Secret: c.Secret, Authorities: slices.Clone(c.Authorities)})
	}
	return clients
}

// Requests returns the latest 10,000 requests, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Leftovers names every deployment, config, release, stemcell and client other than the admin, as in "release nats/56".
func (s *Server) Leftovers() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var leftovers []string
	add := func(kind string, names ...string) {
		for _, name := range names {
			leftovers = append(leftovers, kind+" "+name)
		}
	}
	add("deployment", sortedKeys(s.state.Deployments)...)
	for _, config := range newestVersions(s.state.Configs, 1) {
		add("config", config.Type+"/"+config.Name)
	}
	add("release", sortedKeys(s.state.Releases)...)
	add("stemcell", sortedKeys(s.state.Stemcells)...)
	add("client", slices.DeleteFunc(sortedKeys(s.state.Clients), func(id string) bool { return id == adminClient })...)
	return leftovers
}
